/* The engine through its own interface: agreement of the back ends, and physics that needs no peer. */
#include "nbody/engine/engine.h"

#include <stdlib.h>

#include "common/backend/backend.h"
#include "common/base/array.h"
#include "nbody/engine/opencl/audit.h"
#include "nbody/engine/opencl/sample.h"
#include "nbody/failure.h"
#include "nbody/model/generator.h"
#include "tests/support/suite.h"

static const Gravity usual = {GRAVITY_REFERENCE, CRITERION_TREE_CODE, 1.0, {1e-4, 1e-4, 1e-4}, 4.0, true, false};
static const Step short_step = {.duration = 1e-3};

static const struct {
    BackendKind kind;
    Isa isa;
    unsigned threads;
} back_ends[] = {{BACKEND_SCALAR, ISA_WIDEST, 1},
                 {BACKEND_SIMD, ISA_WIDEST, 1},
                 {BACKEND_SIMD, ISA_WIDEST, 2},
                 {BACKEND_SIMD, ISA_WIDEST, 5},
                 {BACKEND_OPENCL, ISA_WIDEST, 1}};
enum { SCALAR, SIMD, OPENCL = 4, BACK_ENDS };

/* Kept for the whole program, so that the kernels are built once. */
static Backend *back_end(size_t index)
{
    static Backend *opened[BACK_ENDS];
    Status status = {0};
    BackendOptions options = backend_default_options();
    options.kind = back_ends[index].kind;
    options.isa = back_ends[index].isa;
    options.threads = back_ends[index].threads;
    if (!opened[index])
        opened[index] = backend_open(&options, &status);
    REQUIRE_OK(opened[index], &status);
    return opened[index];
}

static Bodies sphere(size_t count, Vec3 centre)
{
    Status status = {0};
    Random random;
    Bodies bodies;
    random_start(&random, 7);
    const Recipe recipe = {.count = (double)count, .position = centre, .numbers = {12.0, 0.2}};
    REQUIRE_OK(generator_run(generator_find("plummer"), &recipe, &random, &bodies, (Pulse){0}, &status), &status);
    return bodies;
}

static Bodies copy_of(Bodies bodies)
{
    Body *items = malloc(bodies.count * sizeof *items);
    REQUIRE(items);
    return (Bodies){memcpy(items, bodies.items, bodies.count * sizeof *items), bodies.count};
}

/* Moves the bodies on in place. */
static bool evolve(size_t on, Gravity gravity, Bodies bodies, int steps, EngineState *state, Status *status)
{
    const EngineSetup setup = {.count = bodies.count, .gravity = gravity};
    Engine *engine = engine_open(&setup, back_end(on), status);
    bool ok = engine && engine_load(engine, bodies.items, *state, (Surroundings){0}, status);
    for (int i = 0; ok && i < steps; i++)
        ok = engine_step(engine, &short_step, status);
    ok = ok && engine_read(engine, bodies.items, state, status);
    engine_close(engine);
    return ok;
}

static EngineState must_evolve(size_t on, Gravity gravity, Bodies bodies, int steps)
{
    Status status = {0};
    EngineState state = {gravity.root_side, false};
    REQUIRE_OK(evolve(on, gravity, bodies, steps, &state, &status), &status);
    return state;
}

static bool same_bodies(Bodies a, Bodies b)
{
    for (size_t i = 0; i < a.count; i++)
        if (!same_vector(a.items[i].position, b.items[i].position) ||
            !same_vector(a.items[i].velocity, b.items[i].velocity))
            return false;
    return true;
}

static void check_agreement(Gravity gravity, Bodies start, int steps)
{
    Bodies right = copy_of(start);
    const EngineState right_state = must_evolve(SCALAR, gravity, right, steps);
    CU_ASSERT(!same_bodies(start, right));
    for (size_t on = SIMD; on < BACK_ENDS; on++) {
        Bodies given = copy_of(start);
        const EngineState state = must_evolve(on, gravity, given, steps);
        CU_ASSERT(same_bodies(given, right));
        CU_ASSERT(state.root_side == right_state.root_side && state.incest == right_state.incest);
        free(given.items);
    }
    free(right.items);
}

static void check_methods_agree(Gravity gravity, Bodies start, int steps)
{
    for (gravity.method = GRAVITY_REFERENCE; gravity.method <= GRAVITY_FAST; gravity.method++)
        check_agreement(gravity, start, steps);
    free(start.items);
}

static void back_ends_agree_at_awkward_sizes(void)
{
    static const size_t counts[] = {1, 2, 3, 33, 256, 257, 5000};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        check_methods_agree(usual, sphere(counts[i], vec3(-11.0, -14.0, 15.0)), 2);
}

static void back_ends_agree_on_every_criterion(void)
{
    for (int i = 0; i < 8; i++) {
        const Gravity gravity = {
            GRAVITY_REFERENCE, (Criterion)(i / 2), i == 4 ? 0.0 : 1.0, usual.eps2, 3.0, i % 2, true};
        Bodies bodies = sphere(300, vec3(0.0, 0.1, 0.0));
        for (size_t j = 0; j < bodies.count; j += 9)
            bodies.items[j].mass = 0.0;
        check_methods_agree(gravity, bodies, 2);
    }
}

/* The second softening is so heavy that fast gravity splits cells, and opens others for their mixture. */
static void back_ends_agree_with_three_softening_lengths(void)
{
    static const Softening softenings[] = {{1e-4, 4e-4, 2e-4}, {0.25, 1e-3, 0.04}};
    static const size_t counts[] = {1, 33, 4200};
    for (size_t i = 0; i < 2 * COUNT_OF(counts) * COUNT_OF(softenings); i++) {
        Gravity gravity = usual;
        gravity.criterion = i % 2 ? CRITERION_EXACT : CRITERION_TREE_CODE;
        gravity.eps2 = softenings[i / 2 % 2];
        Bodies bodies = sphere(size_min(counts[i / 4], i % 2 ? 300 : SIZE_MAX), vec3(-11.0, -14.0, 15.0));
        for (size_t j = 0; j < bodies.count; j++) {
            bodies.items[j].dark = j % 3 != 1;
            bodies.items[j].mass *= j % 9 != 8;
        }
        check_methods_agree(gravity, bodies, 2);
    }
}

static void back_ends_agree_without_any_mass(void)
{
    Bodies bodies = sphere(40, vec3(1.0, 2.0, 3.0));
    for (size_t i = 0; i < bodies.count; i++) {
        bodies.items[i].mass = 0.0;
        bodies.items[i].position = bodies.items[i / 2].position;
    }
    check_methods_agree(usual, bodies, 2);
}

/* Each of the first 56 bodies is half as far from the origin as the one before, in a root of side 512. */
static Bodies deep_bodies(void)
{
    Bodies bodies = sphere(400, vec3(3.0, 2.0, 1.0));
    for (int i = 0; i < 56; i++)
        bodies.items[i] = (Body){.position = vec3_scale(ldexp(1.0, -i), vec3(-200.0, 130.0, -90.0)), .mass = 1e-9};
    return bodies;
}

static void back_ends_agree_on_a_deep_tree(void)
{
    check_methods_agree(usual, deep_bodies(), 1);
}

static void a_run_resumes_on_any_back_end(void)
{
    for (Gravity gravity = usual; gravity.method <= GRAVITY_FAST; gravity.method++) {
        Bodies whole = sphere(700, vec3(1.9, 0.0, 0.0)), pieces = copy_of(whole);
        must_evolve(SIMD, gravity, whole, 2 * BACK_ENDS);
        Status status = {0};
        EngineState state = {gravity.root_side, false};
        for (size_t on = 0; on < BACK_ENDS; on++)
            REQUIRE_OK(evolve(on, gravity, pieces, 2, &state, &status), &status);
        CU_ASSERT(same_bodies(whole, pieces));
        free(whole.items);
        free(pieces.items);
    }
}

static void requests_keep_the_state_of_their_step(void)
{
    for (size_t on = SIMD; on < BACK_ENDS; on += OPENCL - SIMD) {
        Status status = {0};
        Bodies right = sphere(100, vec3(1.0, 0.0, 0.0)), given = copy_of(right);
        EngineState state = {usual.root_side, false}, right_state = state;
        const EngineSetup setup = {.count = right.count, .gravity = usual, .expected_steps = 3};
        Engine *engine = engine_open(&setup, back_end(on), &status);
        REQUIRE_OK(engine && engine_load(engine, right.items, state, (Surroundings){0}, &status), &status);
        for (int i = 0; i < ENGINE_MAX_REQUESTS; i++)
            REQUIRE_OK(engine_step(engine, &short_step, &status) && engine_request(engine, &status), &status);
        for (int i = 0; i < ENGINE_MAX_REQUESTS; i++) {
            REQUIRE_OK(engine_collect(engine, given.items, &state, &status), &status);
            REQUIRE_OK(evolve(SCALAR, usual, right, 1, &right_state, &status), &status);
            CU_ASSERT(same_bodies(given, right));
        }
        engine_close(engine);
        free(right.items);
        free(given.items);
    }
}

static void check_failure(Gravity gravity, Bodies bodies, int subject)
{
    for (size_t on = 0; on < BACK_ENDS; on++) {
        Status status = {0};
        EngineState state = {gravity.root_side, false};
        CU_ASSERT(!evolve(on, gravity, bodies, 3, &state, &status));
        CU_ASSERT_EQUAL(status.kind, ERROR_POINT);
        CU_ASSERT_EQUAL(status.subject, subject);
    }
    free(bodies.items);
}

static void bad_bodies_fail_alike_everywhere(void)
{
    Bodies bodies = sphere(300, vec3(1.0, 1.0, 1.0));
    bodies.items[200].position = bodies.items[3].position;
    check_failure(usual, bodies, ABOUT_TREE);

    bodies = sphere(300, vec3(1.0, 1.0, 1.0));
    bodies.items[17].velocity.y = NAN;
    check_failure(usual, bodies, ABOUT_TREE);

    bodies = sphere(2, vec3(0.0, 0.0, 0.0));
    bodies.items[0] = (Body){.position = {0.01, 0.01, 0.01}, .mass = 100.0};
    bodies.items[1] = (Body){.position = {1.9, 1.9, 1.9}, .mass = 1.0};
    Gravity careless = usual;
    careless.criterion = CRITERION_BH86;
    check_failure(careless, bodies, ABOUT_INCEST);
}

static double energy_of(Bodies bodies, double eps2)
{
    double energy = 0.0;
    for (size_t i = 0; i < bodies.count; i++) {
        const Body *body = &bodies.items[i];
        energy += 0.5 * body->mass * vec3_dot(body->velocity, body->velocity);
        for (size_t j = 0; j < i; j++) {
            const Vec3 d = vec3_sub(bodies.items[j].position, body->position);
            energy -= body->mass * bodies.items[j].mass / sqrt(vec3_dot(d, d) + eps2);
        }
    }
    return energy;
}

static Vec3 momentum_of(Bodies bodies)
{
    Vec3 momentum = {0.0, 0.0, 0.0};
    for (size_t i = 0; i < bodies.count; i++)
        momentum = vec3_add(momentum, vec3_scale(bodies.items[i].mass, bodies.items[i].velocity));
    return momentum;
}

/* Over about three crossing times. The momentum's scale is the mass times the rms speed, 12 * 4.2. */
static void check_conservation(Gravity gravity, double energy_error, double momentum_error)
{
    gravity.eps2 = softening_of(9e-4);
    Bodies bodies = sphere(600, vec3(0.0, 0.0, 0.0));
    const double energy = energy_of(bodies, gravity.eps2.light);
    const Vec3 momentum = momentum_of(bodies);
    must_evolve(SIMD, gravity, bodies, 300);
    CHECK_NEAR(energy_of(bodies, gravity.eps2.light) / energy, 1.0, energy_error);
    CHECK_NEAR(vec3_length(vec3_sub(momentum_of(bodies), momentum)) / 50.0, 0.0, momentum_error);
    free(bodies.items);
}

static void an_isolated_sphere_keeps_its_energy_and_momentum(void)
{
    Gravity gravity = usual;
    check_conservation(gravity, 2e-3, 5e-3);
    gravity.method = GRAVITY_FAST;
    check_conservation(gravity, 2e-3, 5e-3);
    gravity.criterion = CRITERION_EXACT;
    check_conservation(gravity, 1e-4, 1e-13);
}

SUITE(TEST(back_ends_agree_at_awkward_sizes), TEST(back_ends_agree_on_every_criterion),
      TEST(back_ends_agree_with_three_softening_lengths), TEST(back_ends_agree_without_any_mass),
      TEST(back_ends_agree_on_a_deep_tree), TEST(a_run_resumes_on_any_back_end),
      TEST(requests_keep_the_state_of_their_step), TEST(bad_bodies_fail_alike_everywhere),
      TEST(an_isolated_sphere_keeps_its_energy_and_momentum))
