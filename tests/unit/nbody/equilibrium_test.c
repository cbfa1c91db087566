/* Each generator's bodies keep their shape under their own gravity. */
#include <stdlib.h>

#include "common/backend/backend.h"
#include "common/base/array.h"
#include "nbody/engine/engine.h"
#include "nbody/model/generator.h"
#include "tests/support/suite.h"

enum { COUNT = 8000, CROSSINGS = 3, STEPS_PER_CROSSING = 24, STEPS_PER_LOOK = 8, SHELLS = 2 };

/* Softening, the centring of each component and two-body heating together move a shell by up to some 8 %. */
#define LARGEST_DRIFT 0.1

/* For the light and for the dark bodies, the radii that hold a quarter and a half of them. */
typedef struct {
    double radius[2][SHELLS];
} Shape;

static int ascending(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* The densest place, by shrinking spheres. The centre of mass will not do: a few far bodies set it. */
static Vec3 core_of(Bodies bodies)
{
    Vec3 core = {0};
    for (int round = 0;; round++) {
        const double reach = 100.0 * pow(0.8, round);
        Vec3 sum = {0};
        double count = 0.0;
        for (size_t i = 0; i < bodies.count; i++)
            if (vec3_length(vec3_sub(bodies.items[i].position, core)) < reach) {
                sum = vec3_add(sum, bodies.items[i].position);
                count++;
            }
        if (count < 0.2 * (double)bodies.count)
            return core;
        core = vec3_scale(1.0 / count, sum);
    }
}

static Shape shape_of(Bodies bodies)
{
    const Vec3 core = core_of(bodies);
    Shape shape = {0};
    for (int dark = 0; dark < 2; dark++) {
        double radii[COUNT];
        size_t count = 0;
        for (size_t i = 0; i < bodies.count; i++)
            if (bodies.items[i].dark == dark)
                radii[count++] = vec3_length(vec3_sub(bodies.items[i].position, core));
        qsort(radii, count, sizeof *radii, ascending);
        for (size_t shell = 0; count > 0 && shell < SHELLS; shell++)
            shape.radius[dark][shell] = radii[count * (shell + 1) / 4];
    }
    return shape;
}

/* Of the wider component, at its half-mass radius. */
static double crossing_time(Bodies bodies, Shape shape)
{
    const double radius = fmax(shape.radius[0][1], shape.radius[1][1]);
    double mass = 0.0;
    for (size_t i = 0; i < bodies.count; i++)
        mass += vec3_length(bodies.items[i].position) < radius ? bodies.items[i].mass : 0.0;
    return radius / sqrt(mass / radius);
}

/* The largest change in ln r of any shell, averaged over any one crossing time. A dark cusp that is narrower than the
 * stars needs a softening and a step that are finer in proportion. */
static double drift(Bodies bodies)
{
    Status status = {0};
    const Shape start = shape_of(bodies);
    const int fineness = start.radius[1][0] > 0.0 ? (int)ceil(start.radius[0][0] / start.radius[1][0]) : 1;
    const double softening = 0.1 * start.radius[0][0] / fineness;
    const Step step = {.duration = crossing_time(bodies, start) / (double)(fineness * STEPS_PER_CROSSING)};
    const EngineSetup setup = {
        .count = bodies.count,
        .gravity = {.theta = 1.0, .eps2 = softening_of(softening * softening), .root_side = 4.0}};
    BackendOptions options = backend_default_options();
    options.cpu_only = true;
    options.threads = 1;
    Backend *backend = backend_open(&options, &status);
    Engine *engine = backend ? engine_open(&setup, backend, &status) : NULL;
    EngineState state = {.root_side = setup.gravity.root_side};
    REQUIRE_OK(engine && engine_load(engine, bodies.items, state, step.after, &status), &status);

    double largest = 0.0;
    for (int crossing = 0; crossing < CROSSINGS; crossing++) {
        Shape change = {0};
        for (int look = 0; look < STEPS_PER_CROSSING / STEPS_PER_LOOK; look++) {
            for (int i = 0; i < fineness * STEPS_PER_LOOK; i++)
                REQUIRE_OK(engine_step(engine, &step, &status), &status);
            REQUIRE_OK(engine_read(engine, bodies.items, &state, &status), &status);
            const Shape now = shape_of(bodies);
            for (int dark = 0; dark < 2; dark++)
                for (int shell = 0; shell < SHELLS && start.radius[dark][shell] > 0.0; shell++) {
                    double *sum = &change.radius[dark][shell];
                    *sum += log(now.radius[dark][shell] / start.radius[dark][shell]) * (double)STEPS_PER_LOOK /
                            (double)STEPS_PER_CROSSING;
                    largest = fmax(largest, fabs(*sum));
                }
        }
    }
    engine_close(engine);
    backend_close(backend);
    return largest;
}

static double drift_of(const char *generator, Recipe recipe, double speed_factor)
{
    Status status = {0};
    Random random;
    Bodies bodies;
    random_start(&random, 34086709);
    recipe.count = COUNT;
    recipe.light_count = recipe.light_count > 0.0 ? recipe.light_count : -1.0;
    REQUIRE_OK(generator_run(generator_find(generator), &recipe, &random, &bodies, (Pulse){0}, &status), &status);
    for (size_t i = 0; i < bodies.count; i++)
        bodies.items[i].velocity = vec3_scale(speed_factor, bodies.items[i].velocity);
    const double largest = drift(bodies);
    free(bodies.items);
    return largest;
}

static void every_generator_keeps_its_shape(void)
{
    static const struct {
        const char *name;
        Recipe recipe;
    } rows[] = {
        {"plummer", {.numbers = {12.0, 0.2}}},
        {"isotropic", {.numbers = {12.0, 48.0, 0.2, 0.8}}},
        {"hernq", {.numbers = {12.0, 0.5, 0.4}}},
        {"nfw", {.numbers = {30.0, 1.0, 1.0}}},
    };
    CU_ASSERT_EQUAL(COUNT_OF(rows) + 1, generator_count); /* mixeddwarf is below */
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        CHECK_NEAR(drift_of(rows[i].name, rows[i].recipe, 1.0), 0.0, LARGEST_DRIFT);
}

/* The stars are about as wide as their halo, so that one time step and one run's length suit both. */
static void stars_in_every_halo_keep_their_shape(void)
{
    for (const DwarfKind *halo = dwarf_kinds; halo < dwarf_kinds + dwarf_kind_count; halo++) {
        const Dwarf stars = {dwarf_kind_find("plummer"), {[DWARF_MASS] = 12.0, [DWARF_SCALE_LENGTH] = 1.5}};
        const Dwarf dark = {halo,
                            {[DWARF_MASS] = 48.0, [DWARF_SCALE_LENGTH] = 0.8, [DWARF_R1] = 0.7, [DWARF_RC] = 0.6}};
        if (strcmp(halo->name, "einasto") != 0 && strcmp(halo->name, "king") != 0) /* those are below */
            CHECK_NEAR(drift_of("mixeddwarf", (Recipe){.components = {stars, dark}}, 1.0), 0.0, LARGEST_DRIFT);
    }
}

static void stars_in_the_newer_halos_keep_their_shape(void)
{
    const Dwarf stars = {dwarf_kind_find("plummer"), {[DWARF_MASS] = 12.0, [DWARF_SCALE_LENGTH] = 0.8}};
    const Dwarf halos[] = {
        {dwarf_kind_find("nfw"), {[DWARF_RCUT] = 1.2}},
        {dwarf_kind_find("cored"), {[DWARF_R1] = 0.7, [DWARF_RC] = 0.6, [DWARF_RCUT] = 1.2}},
        {dwarf_kind_find("einasto"), {[DWARF_N] = 6.0}},
        {dwarf_kind_find("einasto"), {[DWARF_N] = 0.7}},
    };
    for (size_t i = 0; i < COUNT_OF(halos); i++) {
        Recipe recipe = {.components = {stars, halos[i]}, .rules = RULES_NEWEST};
        recipe.components[1].value[DWARF_MASS] = 48.0;
        recipe.components[1].value[DWARF_SCALE_LENGTH] = 0.8;
        CHECK_NEAR(drift_of("mixeddwarf", recipe, 1.0), 0.0, LARGEST_DRIFT);
    }
}

static void king_models_keep_their_shape(void)
{
    for (int depth = 3; depth <= 9; depth += 3) {
        const Dwarf king = {dwarf_kind_find("king"),
                            {[DWARF_MASS] = 12.0, [DWARF_SCALE_LENGTH] = 5.0, [DWARF_W0] = depth}};
        const Recipe recipe = {.light_count = COUNT, .components = {king, king}};
        CHECK_NEAR(drift_of("mixeddwarf", recipe, 1.0), 0.0, LARGEST_DRIFT);
    }
}

static void speeds_that_are_a_tenth_too_low_would_be_noticed(void)
{
    CU_ASSERT(drift_of("plummer", (Recipe){.numbers = {12.0, 0.2}}, 0.9) > LARGEST_DRIFT);
}

SUITE(TEST(every_generator_keeps_its_shape), TEST(stars_in_every_halo_keep_their_shape),
      TEST(stars_in_the_newer_halos_keep_their_shape), TEST(king_models_keep_their_shape),
      TEST(speeds_that_are_a_tenth_too_low_would_be_noticed))
