#include "nbody/model/generator.h"

#include <stdlib.h>

#include "common/maths/maths.h"
#include "nbody/model/eddington.h"
#include "nbody/model/king.h"
#include "nbody/model/population.h"

/* The order of the draws is the stock client's, which is that of Aarseth, Henon & Wielen (1974). */
static Phase plummer_body(double mass, double scale, Random *random)
{
    double s, share, trial, rest;
    do
        s = 1.0 / sqrt(maths_pow(random_close_open(random), -2.0 / 3.0) - 1.0);
    while (isinf(s));
    Phase phase;
    phase.position = vec3_scale(scale * s, random_direction(random));
    do {
        share = random_open_open(random); /* of the escape speed */
        trial = random_between(random, 0.0, 0.1);
        rest = 1.0 - share * share;
    } while (trial > share * share * rest * rest * rest * sqrt(rest));
    phase.velocity = vec3_scale(share * sqrt(2.0 * mass / (scale * sqrt(1.0 + s * s))), random_direction(random));
    return phase;
}

typedef struct {
    double mass, scale;
} Plummer;

static Phase sample_plummer(const void *model, size_t component, Random *random)
{
    (void)component;
    const Plummer *plummer = model;
    return plummer_body(plummer->mass, plummer->scale, random);
}

static Phase sample_eddington(const void *model, size_t component, Random *random)
{
    return eddington_draw(model, component, random);
}

static Phase sample_king(const void *model, size_t component, Random *random)
{
    (void)component;
    return king_draw(model, random);
}

static bool draw_plummer(const Recipe *recipe, Random *random, Bodies bodies, Pulse pulse, Status *status)
{
    const Plummer model = {recipe->numbers[0], recipe->numbers[1]};
    const Population population = {sample_plummer, &model, 0, model.mass, recipe->dark, recipe->quiet};
    return population_fill(&population, bodies, random, pulse, status);
}

static void shift(Bodies bodies, Vec3 position, Vec3 velocity)
{
    for (size_t i = 0; i < bodies.count; i++) {
        bodies.items[i].position = vec3_add(bodies.items[i].position, position);
        bodies.items[i].velocity = vec3_add(bodies.items[i].velocity, velocity);
    }
}

/* Brings the centre of mass to rest at the origin. If no body has mass, they all count alike. */
static void centre(Bodies bodies)
{
    double mass = 0.0;
    for (size_t i = 0; i < bodies.count; i++)
        mass += bodies.items[i].mass;
    Phase mean = {0};
    for (size_t i = 0; i < bodies.count; i++) {
        const double share = mass > 0.0 ? bodies.items[i].mass / mass : 1.0 / (double)bodies.count;
        mean.position = vec3_add(mean.position, vec3_scale(share, bodies.items[i].position));
        mean.velocity = vec3_add(mean.velocity, vec3_scale(share, bodies.items[i].velocity));
    }
    shift(bodies, vec3_scale(-1.0, mean.position), vec3_scale(-1.0, mean.velocity));
}

/* Fills each group from its profile. Bodies of the second group are dark. */
static bool draw_groups(const Recipe *recipe, const MassProfile *profiles, const Bodies *groups, size_t count,
                        Random *random, Pulse pulse, Status *status)
{
    Eddington *model = eddington_new(profiles, count, status);
    bool ok = model != NULL;
    for (size_t group = 0; ok && group < count; group++) {
        const bool dark = count > 1 ? group > 0 : recipe->dark;
        const Population population = {sample_eddington, model, group, profiles[group].sampled_mass, dark,
                                       recipe->quiet};
        ok = population_fill(&population, groups[group], random, pulse, status);
    }
    free(model);
    return ok;
}

/* One component has all the bodies, and the other is left out. */
static bool draw_king(const Recipe *recipe, const MassProfile profiles[2], const Bodies groups[2], Random *random,
                      Pulse pulse, Status *status)
{
    const bool dark = groups[1].count > 0;
    const MassProfile *profile = &profiles[dark];
    const Bodies bodies = groups[dark];
    if (bodies.count == 0)
        return true;
    if (profile->kind != &king_profile || groups[!dark].count > 0)
        return fail(status, "a King model stands alone, so it must have all the bodies; nbody_baryon is comp1's share");
    King *model = king_new(profile, status);
    const Population population = {sample_king, model, 0, profile->sampled_mass, dark, recipe->quiet};
    const bool ok = model && population_fill(&population, bodies, random, pulse, status);
    free(model);
    return ok;
}

static bool size_components(const Recipe *recipe, const Dwarf components[2], MassProfile profiles[2], Status *status)
{
    const double lengths = components[0].value[DWARF_SCALE_LENGTH] + components[1].value[DWARF_SCALE_LENGTH];
    for (int i = 0; i < 2; i++) {
        const Sizing sizing = {recipe->rules, lengths, recipe->bounds.items[i]};
        if (!(isfinite(sizing.bound) && sizing.bound >= 0.0))
            return fail(status, "samplingBounds must be finite and not negative");
        if (!mass_profile_of_dwarf(&components[i], sizing, &profiles[i], status))
            return fail_within(status, "comp%d: Dwarf.%s", i + 1, components[i].kind->name);
    }
    return true;
}

static bool draw_light_and_dark(const Recipe *recipe, const Dwarf components[2], Random *random, Bodies bodies,
                                Bodies groups[2], Pulse pulse, Status *status)
{
    /* Real workunits ask for more light bodies than there are bodies, when they give up on a long run. */
    const double wanted = recipe->light_count;
    const size_t light = wanted < 0.0                    ? bodies.count / 2
                         : wanted < (double)bodies.count ? (size_t)wanted
                                                         : bodies.count;
    groups[0] = (Bodies){bodies.items, light};
    groups[1] = (Bodies){bodies.items + light, bodies.count - light};
    MassProfile profiles[2];
    if (!size_components(recipe, components, profiles, status))
        return false;
    if (profiles[0].kind == &king_profile || profiles[1].kind == &king_profile)
        return draw_king(recipe, profiles, groups, random, pulse, status);
    return draw_groups(recipe, profiles, groups, 2, random, pulse, status);
}

static bool draw_mixed(const Recipe *recipe, Random *random, Bodies bodies, Pulse pulse, Status *status)
{
    Bodies groups[2];
    if (!draw_light_and_dark(recipe, recipe->components, random, bodies, groups, pulse, status))
        return false;
    centre(groups[0]);
    centre(groups[1]);
    return true;
}

static bool draw_isotropic(const Recipe *recipe, Random *random, Bodies bodies, Pulse pulse, Status *status)
{
    Dwarf components[2];
    for (size_t i = 0; i < 2; i++)
        components[i] = (Dwarf){dwarf_kind_find("plummer"),
                                {[DWARF_MASS] = recipe->numbers[i], [DWARF_SCALE_LENGTH] = recipe->numbers[2 + i]}};
    Bodies groups[2];
    if (!draw_light_and_dark(recipe, components, random, bodies, groups, pulse, status))
        return false;
    centre(bodies);
    return true;
}

static bool draw_single(const Recipe *recipe, const MassProfile *profile, Random *random, Bodies bodies, Pulse pulse,
                        Status *status)
{
    if (!draw_groups(recipe, profile, &bodies, 1, random, pulse, status))
        return false;
    centre(bodies);
    return true;
}

static bool draw_hernquist(const Recipe *recipe, Random *random, Bodies bodies, Pulse pulse, Status *status)
{
    MassProfile profile = mass_profile_of(&hernquist_profile, recipe->numbers[1] * recipe->numbers[2]);
    profile.amplitude = profile.sampled_mass = recipe->numbers[0];
    profile.cut = 100.0 * profile.length;
    return draw_single(recipe, &profile, random, bodies, pulse, status);
}

static bool draw_nfw(const Recipe *recipe, Random *random, Bodies bodies, Pulse pulse, Status *status)
{
    const double density = recipe->numbers[1], scale = recipe->numbers[2];
    MassProfile profile = mass_profile_of(&nfw_profile, scale);
    profile.amplitude = 4.0 * PI * density * scale * scale * scale;
    profile.sampled_mass = recipe->numbers[0];
    return mass_profile_radius_enclosing(&profile, profile.sampled_mass, &profile.cut, status) &&
           draw_single(recipe, &profile, random, bodies, pulse, status);
}

#define INVERSION_COST 2e7

/* clang-format off */
const Generator generators[] = {
    {"plummer", "generatePlummer", {"mass", "scaleRadius"}, false, false, 0.0, 300.0, draw_plummer},
    {"mixeddwarf", "generatemixeddwarf", {NULL}, true, true, INVERSION_COST, 600.0, draw_mixed},
    {"isotropic", "generateIsotropic", {"mass1", "mass2", "scaleRadius1", "scaleRadius2"},
        false, true, INVERSION_COST, 600.0, draw_isotropic},
    {"hernq", "generateHernq", {"mass", "radius", "a"}, false, false, INVERSION_COST, 600.0, draw_hernquist},
    {"nfw", "generateNFW", {"mass", "rho_0", "scaleRadius"}, false, false, INVERSION_COST, 600.0, draw_nfw},
};
/* clang-format on */

const size_t generator_count = COUNT_OF(generators);

const Generator *generator_find(const char *name)
{
    for (size_t i = 0; i < generator_count; i++)
        if (strcmp(generators[i].name, name) == 0)
            return &generators[i];
    return NULL;
}

static bool count_is_valid(double count)
{
    return count >= 0.0 && trunc(count) <= (double)MAX_BODIES;
}

static bool recipe_check(const Generator *generator, const Recipe *recipe, Status *status)
{
    if (!count_is_valid(recipe->count))
        return fail(status, "nbody must be from 0 to %d", MAX_BODIES);
    if (generator->takes_light_count && !isfinite(recipe->light_count))
        return fail(status, "nbody_baryon must be finite");
    if (!phase_is_finite((Phase){recipe->position, recipe->velocity}))
        return fail(status, "position and velocity must be finite");
    for (size_t i = 0; generator->keys[i]; i++)
        if (!dwarf_number_check(generator->keys[i], recipe->numbers[i], status))
            return false;
    return true;
}

bool generator_run(const Generator *generator, const Recipe *recipe, Random *random, Bodies *out, Pulse pulse,
                   Status *status)
{
    if (!recipe_check(generator, recipe, status))
        return false;
    Bodies bodies = {.count = (size_t)recipe->count};
    bodies.items = array_new(bodies.count, sizeof *bodies.items, "bodies", status);
    if (!bodies.items || !generator->draw(recipe, random, bodies, pulse, status)) {
        free(bodies.items);
        return false;
    }
    shift(bodies, recipe->position, recipe->velocity);
    for (size_t i = 0; i < bodies.count; i++)
        bodies.items[i].id = (int32_t)(i + 1);
    *out = bodies;
    return true;
}

double generator_cost(const Generator *generator, const Recipe *recipe)
{
    return count_is_valid(recipe->count) ? generator->setup_cost + recipe->count * generator->body_cost : 0.0;
}
