#include "nbody/engine/self_test.h"

#include <stdlib.h>

#include "common/backend/backend.h"
#include "common/base/array.h"
#include "common/maths/random.h"
#include "nbody/engine/opencl/journal.h"
#include "nbody/engine/opencl/sample.h"
#include "nbody/field/field.h"

enum { TEST_BODIES = 601, TEST_STEPS = 2 };

/* Of the thorough test's runs of gravity. Each kind of field has a known answer of its own, in its row. */
static const uint32_t known_for_one_length = 0xb123588d, known_for_three_lengths = 0x383096ea;

static const Softening one_length = {1e-4, 1e-4, 1e-4}, three_lengths = {1e-4, 2e-3, 5e-4};

typedef struct {
    DeviceProgram *program; /* NULL to try `on` */
    Processors on;
    Body start[TEST_BODIES], right[TEST_BODIES], given[TEST_BODIES];
    Softening eps2;
    bool pulls_only;
    LmcProfile lmc;
    uint32_t checksum; /* of the right answers since it was cleared */
} SelfTest;

/* A clump with a halo, some massless bodies, and a pair closer than a key can tell apart. */
static void make_bodies(Body *bodies)
{
    Random random;
    random_start(&random, 1);
    for (size_t i = 0; i < TEST_BODIES; i++) {
        const double radius = 0.1 / random_open_open(&random), mass = random_open_open(&random);
        bodies[i] = (Body){.mass = i % 50 == 7 ? 0.0 : 0.03 * mass, .dark = i % 3 == 1};
        bodies[i].position = vec3_add(vec3(-7.0, 3.0, 1.0), vec3_scale(radius, random_cube_point(&random)));
        bodies[i].velocity = vec3_add(vec3(90.0, 180.0, -40.0), random_cube_point(&random));
    }
    bodies[1].position = vec3_add(bodies[0].position, vec3(1e-11, -2e-11, 0.0));
    bodies[1].velocity = bodies[0].velocity;
}

static Step test_step(int index)
{
    return (Step){1e-3, {3.0, -2.0, 1.0}, {2.5, -2.0, 1.5}, {1e-3 * index, {-1.0, -41.0 + index, -28.0}, 0.0}};
}

/* Each body's position is set to its acceleration, and its velocity to its omega^2, to be compared as a run's are. */
static bool pull_once(Mover mover, size_t count, const Body *start, Body *end, Status *status)
{
    Point points[TEST_BODIES] = {0};
    Pull pulls[TEST_BODIES];
    EngineState state;
    for (size_t i = 0; i < count; i++)
        points[i] = (Point){start[i].position, start[i].mass};
    if (!MOVER_CALL(mover, pull, points, pulls, &state, status))
        return false;
    for (size_t i = 0; i < count; i++)
        end[i] = (Body){.position = pulls[i].acceleration, .velocity.x = pulls[i].omega2};
    return true;
}

/* Closes the mover. */
static bool run_on(Mover mover, const EngineSetup *setup, const Body *start, Body *end, Status *status)
{
    EngineState state = {setup->gravity.root_side, false};
    bool ok = mover.self && MOVER_CALL(mover, load, start, state, test_step(0).after, status);
    for (int i = 1; ok && !setup->pulls_only && i <= TEST_STEPS; i++) {
        const Step step = test_step(i);
        ok = MOVER_CALL(mover, step, &step, status);
    }
    ok = ok && (setup->pulls_only ? pull_once(mover, setup->count, start, end, status)
                                  : MOVER_CALL(mover, read, end, &state, status));
    mover_close(mover);
    return ok;
}

static Mover open_tested(const SelfTest *test, const EngineSetup *setup, Status *status)
{
    return test->program ? device_mover_open(setup, test->program, NULL, status)
                         : cpu_mover_open(setup, test->on, status);
}

static bool try_one(SelfTest *test, size_t count, Gravity gravity, const Potential *potential, Status *status)
{
    Field *field = field_new(potential, status);
    const EngineSetup setup = {
        .count = count, .gravity = gravity, .field = field, .lmc = test->lmc, .pulls_only = test->pulls_only};
    bool ok = field &&
              run_on(cpu_mover_open(&setup, (Processors){.isa = ISA_SCALAR}, status), &setup, test->start, test->right,
                     status) &&
              run_on(open_tested(test, &setup, status), &setup, test->start, test->given, status);
    for (size_t i = 0; ok && i < count; i++)
        if (!same_vector(test->given[i].position, test->right[i].position) ||
            !same_vector(test->given[i].velocity, test->right[i].velocity))
            ok = fail(status, "wrong answer for body %zu of a test run with %s", i + 1,
                      gravity.method == GRAVITY_FAST ? "fast gravity" : criterion_name(gravity.criterion));
    test->checksum = 31 * test->checksum + journal_checksum(test->right, count);
    field_free(field);
    return ok;
}

static Gravity direct_gravity(const SelfTest *test)
{
    return (Gravity){.criterion = CRITERION_EXACT, .eps2 = test->eps2};
}

static bool add_sample(Potential *potential, const ComponentKind *kind, Status *status)
{
    Component sample = {.kind = kind};
    for (const Parameter *key = kind->keys; *key; key++)
        sample.value[*key] = parameter_infos[*key].sample;
    return potential_add(potential, &sample, status);
}

static bool checksum_is(const SelfTest *test, uint32_t known, Status *status)
{
    if (known == 0)
        return fail(status, "its row has no known answer; the test runs' checksum is %#x", test->checksum);
    return test->checksum == known ||
           fail(status, "wrong answer: the test runs' checksum is %#x, not %#x", test->checksum, known);
}

static bool try_kind(SelfTest *test, const ComponentKind *kind, Status *status)
{
    Potential potential = {0};
    test->checksum = 0;
    return add_sample(&potential, kind, status) && try_one(test, 200, direct_gravity(test), &potential, status) &&
           checksum_is(test, kind->known_answer, status);
}

static bool try_gravity(SelfTest *test, bool thorough, Status *status)
{
    Potential galaxy = {0};
    if (!add_sample(&galaxy, component_kind_named(FAMILY_SPHERICAL, "hernquist"), status) ||
        !add_sample(&galaxy, component_kind_named(FAMILY_DISK, "miyamotoNagai"), status) ||
        !add_sample(&galaxy, component_kind_named(FAMILY_HALO, "nfw"), status))
        return false;
    Gravity gravity = {GRAVITY_REFERENCE, CRITERION_TREE_CODE, 1.0, test->eps2, 4.0, true, true};
    Gravity fast = gravity;
    fast.method = GRAVITY_FAST;
    bool ok = try_one(test, TEST_BODIES, gravity, &galaxy, status) &&
              try_one(test, TEST_BODIES, fast, &galaxy, status) &&
              try_one(test, 70, direct_gravity(test), &galaxy, status);
    for (int i = 0; ok && thorough && i < 2 * CRITERION_EXACT; i++) {
        gravity.criterion = (Criterion)(i / 2);
        gravity.quadrupoles = i % 2;
        gravity.theta = 0.7;
        ok = try_one(test, TEST_BODIES, gravity, &galaxy, status);
    }
    return ok;
}

static SelfTest *test_new(DeviceProgram *program, Processors on, Softening eps2, Status *status)
{
    SelfTest *test = array_new(1, sizeof *test, "self-test", status);
    if (!test)
        return NULL;
    test->program = program;
    test->on = on;
    test->eps2 = eps2;
    test->lmc = (LmcProfile){.mass = 4e5, .scale = 15.0, .kind = LMC_PLUMMER};
    make_bodies(test->start);
    return test;
}

static bool try_one_length(DeviceProgram *program, Processors on, Status *status)
{
    SelfTest *test = test_new(program, on, one_length, status);
    bool ok = test && try_gravity(test, true, status) && checksum_is(test, known_for_one_length, status);
    for (size_t i = 0; ok && i < component_kind_count; i++)
        ok = try_kind(test, &component_kinds[i], status) ||
             fail_within(status, "with the field %s", component_kinds[i].type);
    free(test);
    return ok;
}

/* The other LMC profiles ride along. The cut-off passes through the bodies. */
static bool try_three_lengths(DeviceProgram *program, Processors on, Status *status)
{
    SelfTest *test = test_new(program, on, three_lengths, status);
    bool ok = test != NULL;
    for (uint64_t kind = LMC_HERNQUIST; ok && kind <= LMC_CUT_HERNQUIST; kind++) {
        test->lmc = (LmcProfile){4e5, 15.0, 52.2, kind};
        ok = try_gravity(test, kind == LMC_CUT_HERNQUIST, status);
    }
    ok = (ok && checksum_is(test, known_for_three_lengths, status)) ||
         fail_within(status, "with three softening lengths");
    free(test);
    return ok;
}

static bool try_pulls(DeviceProgram *program, Processors on, Softening eps2, uint32_t known, Status *status)
{
    SelfTest *test = test_new(program, on, eps2, status);
    if (!test)
        return false;
    test->pulls_only = true;
    const bool ok = (try_gravity(test, false, status) && checksum_is(test, known, status)) ||
                    fail_within(status, "for adaptive stepping");
    free(test);
    return ok;
}

/* A device has a program for each. */
typedef struct {
    const Softening *eps2;
    bool pulls_only;
    const char *defines;
    uint32_t known_pulls;
} Variant;

static const Variant variants[] = {
    {&one_length, false, "-DTHREE_LENGTHS=0 -DWITH_OMEGA=0", 0},
    {&three_lengths, false, "-DTHREE_LENGTHS=1 -DWITH_OMEGA=0", 0},
    {&one_length, true, "-DTHREE_LENGTHS=0 -DWITH_OMEGA=1", 0x8562b830},
    {&three_lengths, true, "-DTHREE_LENGTHS=1 -DWITH_OMEGA=1", 0xb44de723},
};
enum { VARIANTS = COUNT_OF(variants) };

static bool check_program(void *context, DeviceProgram *program, Status *status)
{
    const Variant *variant = context;
    SelfTest *test = test_new(program, (Processors){.isa = ISA_SCALAR}, *variant->eps2, status);
    if (!test)
        return false;
    test->pulls_only = variant->pulls_only;
    const bool ok = try_gravity(test, false, status);
    free(test);
    return ok;
}

DeviceProgram *checked_program(Device *device, Softening eps2, bool pulls_only, Status *status)
{
    extern const char nbody_step_source[];
    const Variant *variant = &variants[2 * pulls_only + !softening_is_single(eps2)];
    const ProgramRecipe recipe = {.name = "nbody",
                                  .source = nbody_step_source,
                                  .defines = variant->defines,
                                  .group_size = 256,
                                  .variant_vendor = VENDOR_NVIDIA,
                                  .variant_defines = "-DNVIDIA_WARPS",
                                  .check = check_program,
                                  .check_context = (void *)variant};
    return device_program(device, &recipe, status);
}

static bool take_programs(void *programs, Device *device, Status *status)
{
    DeviceProgram *built[VARIANTS];
    for (size_t i = 0; i < VARIANTS; i++)
        if (!(built[i] = checked_program(device, *variants[i].eps2, variants[i].pulls_only, status)))
            return false;
    memcpy(programs, (const void *)built, sizeof built);
    return true;
}

bool nbody_self_test(Backend *backend, Status *status)
{
    const Processors on = {backend_isa(backend), backend_pool(backend), NULL};
    DeviceProgram *programs[VARIANTS] = {0};
    bool ok = backend_start(backend, &(BackendJob){0}, take_programs, (void *)programs, status) &&
              try_one_length(programs[0], on, status) && try_three_lengths(programs[1], on, status);
    for (size_t i = 2; ok && i < VARIANTS; i++)
        ok = try_pulls(programs[i], on, *variants[i].eps2, variants[i].known_pulls, status);
    return ok;
}
