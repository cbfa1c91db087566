#include <stdlib.h>

#include "common/base/array.h"
#include "nbody/model/eddington.h"
#include "nbody/model/generator.h"
#include "tests/support/suite.h"

static Dwarf dwarf(const char *name, double mass, double length)
{
    return (Dwarf){
        dwarf_kind_find(name),
        {[DWARF_MASS] = mass, [DWARF_SCALE_LENGTH] = length, [DWARF_R1] = 0.7, [DWARF_RC] = 0.6, [DWARF_N] = 6.0}};
}

static Recipe mixed_recipe(double count, Dwarf light, Dwarf dark)
{
    return (Recipe){.count = count, .light_count = -1.0, .components = {light, dark}};
}

static bool size_pair(const Dwarf pair[2], MassProfile profiles[2], Status *status)
{
    const Sizing sizing = {.lengths = pair[0].value[DWARF_SCALE_LENGTH] + pair[1].value[DWARF_SCALE_LENGTH]};
    return mass_profile_of_dwarf(&pair[0], sizing, &profiles[0], status) &&
           mass_profile_of_dwarf(&pair[1], sizing, &profiles[1], status);
}

static bool try_to_generate(const char *name, Recipe recipe, Bodies *bodies, Status *status)
{
    Random random;
    random_start(&random, 34086709);
    return generator_run(generator_find(name), &recipe, &random, bodies, (Pulse){0}, status);
}

static Bodies generate(const char *name, Recipe recipe)
{
    Status status = {0};
    Bodies bodies;
    REQUIRE_OK(try_to_generate(name, recipe, &bodies, &status), &status);
    return bodies;
}

typedef struct {
    double radii[3], speeds[3]; /* at 10, 50 and 90 % */
    double virial_ratio;
} Figures;

/* Each quantile must have its share of the bodies below it, within four standard errors and the figure's rounding. */
static void check_figures(const Eddington *model, const MassProfile profiles[2], size_t component, const Figures *want)
{
    enum { COUNT = 100000 };
    static const double shares[3] = {0.1, 0.5, 0.9};
    double nearer[3] = {0}, slower[3] = {0}, kinetic = 0.0, virial = 0.0;
    Random random;
    random_start(&random, 34086709);
    for (size_t i = 0; i < COUNT; i++) {
        const Phase body = eddington_draw(model, component, &random);
        const double r = vec3_length(body.position), speed = vec3_length(body.velocity);
        for (size_t k = 0; k < 3; k++) {
            nearer[k] += r < want->radii[k];
            slower[k] += speed < want->speeds[k];
        }
        kinetic += speed * speed;
        for (const MassProfile *part = profiles; part < profiles + 2; part++)
            virial += part->sampled_mass / r *
                      fmin(1.0, part->kind->shell(part, r).enclosed / part->kind->shell(part, part->cut).enclosed);
    }
    for (size_t k = 0; k < 3; k++) {
        const double tolerance = 4.0 * sqrt(shares[k] * (1.0 - shares[k]) / (double)COUNT) + 0.001;
        CHECK_NEAR(nearer[k] / (double)COUNT, shares[k], tolerance);
        CHECK_NEAR(slower[k] / (double)COUNT, shares[k], tolerance);
    }
    CHECK_NEAR(kinetic / virial, want->virial_ratio, 0.012);
}

static void mixed_dwarfs_have_the_model_figures(void)
{
    static const struct {
        const char *light, *dark;
        double dark_mass;
        Figures figures[2];
    } rows[] = {
        {"plummer",
         "plummer",
         48.0,
         {{{0.105, 0.261, 0.741}, {2.27, 4.54, 7.23}, 1.000}, {{0.419, 1.043, 2.96}, {2.10, 4.67, 8.04}, 0.999}}},
        {"plummer",
         "nfw",
         111.72664,
         {{{0.105, 0.261, 0.741}, {2.22, 4.46, 7.11}, 1.000}, {{0.945, 5.50, 16.94}, {1.54, 3.11, 5.64}, 1.044}}},
        {"plummer",
         "cored",
         115.93139,
         {{{0.105, 0.261, 0.741}, {2.03, 4.07, 6.48}, 1.000}, {{1.130, 5.73, 17.05}, {1.54, 3.09, 5.44}, 1.046}}},
        {"general_hernquist",
         "general_hernquist",
         48.0,
         {{{0.092, 0.476, 3.43}, {1.73, 3.93, 6.75}, 0.980}, {{0.362, 1.831, 11.27}, {1.27, 3.25, 6.32}, 0.978}}},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Status status = {0};
        MassProfile profiles[2];
        const Dwarf components[2] = {dwarf(rows[i].light, 12.0, 0.2), dwarf(rows[i].dark, 48.0, 0.8)};
        REQUIRE_OK(size_pair(components, profiles, &status), &status);
        CHECK_NEAR(profiles[1].sampled_mass, rows[i].dark_mass, 1e-5);
        Eddington *model = eddington_new(profiles, 2, &status);
        REQUIRE_OK(model, &status);
        for (size_t component = 0; component < 2; component++)
            check_figures(model, profiles, component, &rows[i].figures[component]);
        free(model);
    }
}

/* In a Plummer sphere f is E^(7/2), so q = v/v_escape has <q^2> = 1/4 and <q^4> = 5/56 at every radius. */
static void the_inversion_recovers_plummers_distribution(void)
{
    const Recipe recipe = mixed_recipe(0, dwarf("plummer", 3.0, 0.5), dwarf("plummer", 0.0, 40.0));
    Status status = {0};
    MassProfile profiles[2];
    REQUIRE_OK(size_pair(recipe.components, profiles, &status), &status);
    Eddington *model = eddington_new(profiles, 2, &status);
    REQUIRE_OK(model, &status);
    Random random;
    random_start(&random, 2);
    enum { COUNT = 400000 };
    double second = 0.0, fourth = 0.0;
    for (size_t i = 0; i < COUNT; i++) {
        const Phase body = eddington_draw(model, 0, &random);
        const double q2 = vec3_dot(body.velocity, body.velocity) * hypot(vec3_length(body.position), 0.5) / 6.0;
        second += q2 / (double)COUNT;
        fourth += q2 * q2 / (double)COUNT;
    }
    CHECK_NEAR(second, 0.25, 1e-3);
    CHECK_NEAR(fourth, 5.0 / 56.0, 7e-4);
    free(model);
}

static void check_group(const Body *bodies, size_t count, double mass, bool dark)
{
    for (size_t i = 0; i < count; i++) {
        CHECK_NEAR(bodies[i].mass, mass / (double)count, 1e-14);
        CU_ASSERT(bodies[i].dark == dark);
    }
}

static double distance_from_centre(const Body *bodies, size_t count, const Recipe *recipe)
{
    Phase sum = {0};
    double mass = 0.0;
    for (size_t i = 0; i < count; i++) {
        sum.position =
            vec3_add(sum.position, vec3_scale(bodies[i].mass, vec3_sub(bodies[i].position, recipe->position)));
        sum.velocity =
            vec3_add(sum.velocity, vec3_scale(bodies[i].mass, vec3_sub(bodies[i].velocity, recipe->velocity)));
        mass += bodies[i].mass;
    }
    return (vec3_length(sum.position) + vec3_length(sum.velocity)) / mass;
}

static void two_components_are_counted_flagged_and_centred(void)
{
    Recipe recipe = mixed_recipe(21.9, dwarf("plummer", 12.0, 0.2), dwarf("plummer", 48.0, 0.8));
    recipe.position = vec3(3, -4, 5);
    recipe.velocity = vec3(10, 20, -30);
    recipe.dark = true;
    memcpy(recipe.numbers, (double[]){12.0, 48.0, 0.2, 0.8}, sizeof recipe.numbers);
    for (int apart = 0; apart < 2; apart++) {
        const Bodies bodies = generate(apart ? "mixeddwarf" : "isotropic", recipe);
        REQUIRE(bodies.count == 21);
        CU_ASSERT(bodies.items[0].id == 1 && bodies.items[20].id == 21);
        check_group(bodies.items, 10, 12.0, false);
        check_group(bodies.items + 10, 11, 48.0, true);
        CHECK_NEAR(distance_from_centre(bodies.items, 21, &recipe), 0.0, 1e-12);
        CU_ASSERT((distance_from_centre(bodies.items, 10, &recipe) < 1e-12) == apart);
        free(bodies.items);
    }
    recipe.count = 1.0;
    recipe.light_count = 2e4;
    const Bodies lone = generate("mixeddwarf", recipe);
    REQUIRE(lone.count == 1);
    check_group(lone.items, 1, 12.0, false);
    free(lone.items);
}

static void single_components_end_at_their_cuts(void)
{
    const double nfw_mass = 4.0 * PI * 3.0 * 8.0 * (log(6.0) - 5.0 / 6.0); /* within 5 scale radii of 2 */
    const struct {
        const char *name;
        double numbers[GENERATOR_MAX_KEYS], cut;
    } rows[] = {{"hernq", {7.0, 0.5, 0.4}, 20.0}, {"nfw", {nfw_mass, 3.0, 2.0}, 10.0}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Recipe recipe = {.count = 5000, .dark = true};
        memcpy(recipe.numbers, rows[i].numbers, sizeof recipe.numbers);
        const Bodies bodies = generate(rows[i].name, recipe);
        double farthest = 0.0;
        for (size_t k = 0; k < bodies.count; k++)
            farthest = fmax(farthest, vec3_length(bodies.items[k].position));
        CHECK_NEAR(farthest, rows[i].cut, 0.03 * rows[i].cut);
        check_group(bodies.items, bodies.count, rows[i].numbers[0], true);
        free(bodies.items);
    }
}

/* Any pairing, with sizes and masses far apart, or no mass at all. */
static void extreme_dwarfs_give_finite_bodies(void)
{
    static const double sizes[][4] = {
        {0.5, 1e-4, 1e4, 50.0}, {1e4, 30.0, 0.5, 1e-3}, {0.0, 0.2, 48.0, 0.8}, {12.0, 0.2, 0.0, 0.8}, {0, 1, 0, 1}};
    size_t pairing = 0;
    for (const DwarfKind *light = dwarf_kinds; light < dwarf_kinds + dwarf_kind_count; light++)
        for (const DwarfKind *dark = dwarf_kinds; dark < dwarf_kinds + dwarf_kind_count; dark++) {
            if (light->profile == &king_profile || dark->profile == &king_profile) /* it stands alone */
                continue;
            const double *size = sizes[(pairing++ + (size_t)(light - dwarf_kinds)) % COUNT_OF(sizes)];
            const Bodies bodies = generate("mixeddwarf", mixed_recipe(400, dwarf(light->name, size[0], size[1]),
                                                                      dwarf(dark->name, size[2], size[3])));
            size_t sound = 0;
            for (const Body *body = bodies.items; body < bodies.items + bodies.count; body++)
                sound += phase_is_finite((Phase){body->position, body->velocity}) &&
                         (body->mass == 0.0 || vec3_length(body->velocity) > 0.0);
            CU_ASSERT_EQUAL(sound, 400);
            free(bodies.items);
        }
}

static bool refused(const char *name, Recipe recipe, const char *word)
{
    Status status = {0};
    Bodies bodies = {0};
    const bool made = try_to_generate(name, recipe, &bodies, &status);
    free(bodies.items);
    return !made && strstr(status.message, word);
}

static void bad_recipes_are_refused_by_name(void)
{
    const Dwarf good = dwarf("plummer", 1.0, 1.0);
    CU_ASSERT(refused("mixeddwarf", mixed_recipe(4, good, dwarf("king", 1.0, 1.0)), "W0"));
    CU_ASSERT(refused("mixeddwarf", mixed_recipe(4, dwarf("nfw", -1.0, 1.0), good), "mass"));
    CU_ASSERT(refused("mixeddwarf", mixed_recipe(4, good, dwarf("cored", 1.0, 0.0)), "scaleLength"));
    CU_ASSERT(refused("mixeddwarf", mixed_recipe(4, good, dwarf("plummer", 1.0, 1e-30)), "range"));
    CU_ASSERT(refused("mixeddwarf", mixed_recipe(-1, good, good), "nbody"));
    CU_ASSERT(refused("mixeddwarf", mixed_recipe(1e18, good, good), "nbody"));
    CU_ASSERT(refused("plummer", (Recipe){.count = 4, .numbers = {1.0, 1.0}, .velocity = {0, NAN, 0}}, "velocity"));
    CU_ASSERT(refused("nfw", (Recipe){.count = 4, .numbers = {1e4, 1.0, 1.0}}, "mass"));
    for (const Generator *generator = generators; generator < generators + generator_count; generator++)
        for (size_t k = 0; generator->keys[k]; k++) {
            Recipe recipe = {.count = 4, .numbers = {1.0, 1.0, 1.0, 1.0}};
            recipe.numbers[k] = -1.0;
            CU_ASSERT(refused(generator->name, recipe, generator->keys[k]));
        }
}

static bool stop(void *context, Status *status)
{
    (void)context;
    return fail(status, "stopped");
}

static void a_pulse_stops_every_generator(void)
{
    Recipe recipe = mixed_recipe(1e4, dwarf("plummer", 1.0, 1.0), dwarf("nfw", 1.0, 1.0));
    memcpy(recipe.numbers, (double[]){1.0, 1.0, 1.0, 1.0}, sizeof recipe.numbers);
    for (size_t i = 0; i < generator_count; i++) {
        Status status = {0};
        Bodies bodies;
        Random random;
        random_start(&random, 1);
        CU_ASSERT(!generator_run(&generators[i], &recipe, &random, &bodies, (Pulse){stop, NULL}, &status));
        CU_ASSERT_STRING_EQUAL(status.message, "stopped");
    }
}

SUITE(TEST(mixed_dwarfs_have_the_model_figures), TEST(the_inversion_recovers_plummers_distribution),
      TEST(two_components_are_counted_flagged_and_centred), TEST(single_components_end_at_their_cuts),
      TEST(extreme_dwarfs_give_finite_bodies), TEST(bad_recipes_are_refused_by_name),
      TEST(a_pulse_stops_every_generator))
