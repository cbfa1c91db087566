#include "nbody/workunit/workunit.h"

#include <string.h>

#include "common/base/array.h"
#include "nbody/failure.h"
#include "tests/support/scripts.h"

/* A valid workunit, all on line 1. Each test adds lines that change it. */
static const char base[] = LUA_REFUSES
    "V = Vector.create(10, 2, 3) "
    "settings = { timeEvolve = 1, timestep = 0.3, eps2 = 1e-4, theta = 0.5 } "
    "function body(mass) return Body.create(mass, V, V) end "
    "function galaxy() return Potential.create(Spherical.plummer{ mass = 1e5, scale = 1 }, Disk.none{ mass = 1 }, "
    "   Disk.none{ mass = 1 }, Halo.none{ mass = 1 }) end "
    "function makeContext() return NBodyCtx.create(settings) end "
    "function makePotential() end "
    "function makeBodies() return { body(1) } end "
    "function makeHistogram() return HistogramParams.create() end\n";

typedef struct {
    Text script;
    WorkunitInput input;
    BodyFiles files;
    Workunit workunit;
    Status status;
} Trial;

static void start(Trial *trial, const char *changes)
{
    static char source[16384];
    REQUIRE(snprintf(source, sizeof source, "%s%s", base, changes) < (int)sizeof source);
    *trial = (Trial){.script = text_of_string(source),
                     .input = {.script = &trial->script, .seed = 5, .body_files = &trial->files}};
}

static void evaluate(Trial *trial, const char *changes)
{
    start(trial, changes);
    REQUIRE_OK(workunit_evaluate(&trial->workunit, &trial->input, &trial->status), &trial->status);
}

static void finish(Trial *trial)
{
    workunit_free(&trial->workunit);
    body_files_free(&trial->files);
    text_free(&trial->script);
}

static void the_language_is_as_documented(void)
{
    Text language;
    Trial trial = {0};
    const char *path = SOURCE_DIR "/tests/unit/nbody/workunits/language.lua";
    REQUIRE_OK(text_load(&language, path, TEXT_LIMIT_SMALL, &trial.status), &trial.status);
    evaluate(&trial, language.data);
    text_free(&language);
    finish(&trial);
}

static void arrays_are_joined_last_first_from_copies(void)
{
    Trial trial;
    evaluate(&trial, "makePotential = galaxy\n"
                     "function makeBodies(ctx, potential)\n"
                     "   ctx.eps2, potential.spherical = 7, Spherical.none{ mass = 1 }\n"
                     "   return { body(3), Body.create(4, V, V, true) }, {}, { body(1), body(2) }\n"
                     "end");
    const Workunit *workunit = &trial.workunit;
    REQUIRE(workunit->bodies.count == 4);
    for (size_t i = 0; i < 4; i++) {
        CHECK_NEAR(workunit->bodies.items[i].mass, (double)i + 1, 0);
        CU_ASSERT_EQUAL(workunit->bodies.items[i].dark, i == 3);
    }
    CHECK_NEAR(workunit->context.gravity.eps2.light, 1e-4, 0);
    CU_ASSERT_STRING_EQUAL(workunit->field->potential.parts[0].kind->type, "plummer");
    finish(&trial);
}

static void steps_are_fixed_at_creation(void)
{
    Trial trial;
    evaluate(&trial, "function makeContext() local c = NBodyCtx.create(settings) c.timeEvolve = 9 return c end");
    CU_ASSERT_EQUAL(trial.workunit.context.steps, 4);
    CHECK_NEAR(trial.workunit.context.timestep, 0.25, 0);
    finish(&trial);

    evaluate(&trial, "settings.Nstep_control, settings.Ntsteps = true, 10.5");
    CU_ASSERT_EQUAL(trial.workunit.context.steps, 10);
    CHECK_NEAR(trial.workunit.context.timestep, 0.25, 0);
    finish(&trial);
}

#define FORMER_LMC                                                                                                     \
    "makePotential, settings.LMC = galaxy, true\n"                                                                     \
    "reverseOrbit_LMC{ potential = galaxy(), position = V, velocity = V, LMCposition = 4 * V, LMCvelocity = V,\n"      \
    "   LMCmass = 1, LMCscale = 1, LMCDynaFric = true, tstop = 1, ftime = 1, dt = 0.025 }\n"

static void an_older_lmc_gets_the_usual_coulomb_logarithm(void)
{
    Trial trial;
    evaluate(&trial, FORMER_LMC);
    CHECK_NEAR(trial.workunit.context.coulomb_log, 0.470003629, 0);
    CU_ASSERT(trial.workunit.track.frame_count >= 5);
    finish(&trial);

    evaluate(&trial, FORMER_LMC "settings.coulomb_log = 0");
    CHECK_NEAR(trial.workunit.context.coulomb_log, 0, 0);
    finish(&trial);
}

static void versions_are_two_integers(void)
{
    static const char *const accepted[] = {"nbodyMinVersion = '1.93'", "nbodyMinVersion = '1.9'",
                                           "nbodyMinVersion = 1.8", "nbodyMinVersion = '0.99-beta'"};
    for (size_t i = 0; i < COUNT_OF(accepted); i++) {
        Trial trial;
        evaluate(&trial, accepted[i]);
        finish(&trial);
    }
}

static void faults_are_named(void)
{
    static const char *const faults[][2] = {
        {"nbodyMinVersion = '1.98'", "asks for version 1.98"},
        {"nbodyMinVersion = '1.100'", "asks for version 1.100"},
        {"nbodyMinVersion = 2", "must be a version"},
        {"nbodyMinVersion = true", "must be a version"},
        {"makeBodys, makeBodies = makeBodies", "is 'makeBodys' a misspelling"},
        {"makePotential = nil", "no global function makePotential"},
        {"function makeContext() return settings end", "in: makeContext must return a NBodyCtx, not table"},
        {"settings.eps2 = 1e-17", "eps2 must be"},
        {"settings.timeEvolve = -1", "timeEvolve must be"},
        {"settings.timestep = -0.1", "timestep must be"},
        {"settings.treeRSize = 0", "treeRSize must be"},
        {"settings.theta = 0 / 0", "theta must be"},
        {"\nNBodyCtx.create{\ntimeEvolve = 1,\nepss2 = 1 }", "in:3: NBodyCtx.create: unknown key 'epss2' on line 5; "
                                                             "did you mean 'eps2'?"},
        {"Disk.miyamotoNagi{}", "did you mean 'miyamotoNagai'?"},
        {"function makePotential() return 1 end", "must return a Potential, a function or nil"},
        {"function makePotential() local p = galaxy() p.disk = Disk.none{ mass = 0 } return p end", "disk"},
        {"p = galaxy() p.disk = Disk.freeman{ mass = 0, scaleLength = 1 } reverseOrbit(p, V, V, 1, 1)",
         "disk: Disk.freeman: mass"},
        {"p = galaxy() p.disk = Disk.orbitingBar{ mass = 1, scaleLength = 1, patternSpeed = 1, startAngle = 1 } "
         "p:acceleration(V)",
         "goes in disk2"},
        {"function makeBodies() end", "no bodies"},
        {"function makeBodies() return { body(1) }, nil end", "result 2 is nil"},
        {"function makeBodies() return { body(1), V } end", "item 2 of result 1 is Vector"},
        {"settings.LMC = true", "needs makePotential to return a Potential"},
        {"makePotential, settings.LMC = galaxy, true", "needs a call of reverseOrbit_LMC"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        Trial trial;
        start(&trial, faults[i][0]);
        CU_ASSERT_FALSE(workunit_evaluate(&trial.workunit, &trial.input, &trial.status));
        CHECK_MESSAGE(&trial.status, faults[i][1]);
        CU_ASSERT_EQUAL(trial.status.subject, ABOUT_WORKUNIT);
        finish(&trial);
    }
}

static void making_bodies_is_free_of_the_work_budget(void)
{
    Trial trial;
    start(&trial, "function makeBodies()\n"
                  "   local bodies = {}\n"
                  "   for i = 1, 10000 do bodies[i] = Body.create{ mass = 1, position = i * V, velocity = V / i } end\n"
                  "   return bodies\n"
                  "end");
    trial.input.sandbox.budget_scale = 1e-3; /* as ten million are to the defaults */
    REQUIRE_OK(workunit_evaluate(&trial.workunit, &trial.input, &trial.status), &trial.status);
    CU_ASSERT_EQUAL(trial.workunit.bodies.count, 10000);
    finish(&trial);
}

static void the_histogram_comes_from_a_fresh_and_quiet_state(void)
{
    Trial trial;
    start(&trial, "print('top') bins = 3\n"
                  "function makeContext() bins = 4 return NBodyCtx.create(settings) end\n"
                  "function makeHistogram()\n"
                  "   print('histogram') nbodyLikelihoodMethod = 'saha'\n"
                  "   local grid = HistogramParams.create() grid.betaBins = bins return grid\n"
                  "end");
    FILE *output = trial.input.sandbox.output = tmpfile();
    WorkunitHistogram histogram;
    REQUIRE_OK(workunit_evaluate(&trial.workunit, &trial.input, &trial.status), &trial.status);
    REQUIRE_OK(workunit_histogram(&histogram, &trial.input, &trial.status), &trial.status);
    CU_ASSERT_EQUAL(histogram.params.beta_bins, 3);
    CU_ASSERT_EQUAL(histogram.method, SHAPE_SAHA);

    workunit_list(output, &trial.workunit, &histogram);
    Text printed = text_of_stream(output);
    CU_ASSERT(strstr(printed.data, "top\nhistogram\nNBodyCtx (4 steps):\n  timeEvolve = 1\n") == printed.data);
    CU_ASSERT_PTR_NOT_NULL(strstr(printed.data, "  betaBins = 3\n  nRange = 0\n  EMDRange = {}\n  L = {0, 0, 0}\n  "
                                                "LErr = {0, 0, 0}\n  nbodyLikelihoodMethod = Saha\n"));
    text_free(&printed);
    finish(&trial);

    start(&trial, "nbodyLikelihoodMethod = 'Poison'");
    CU_ASSERT_FALSE(workunit_histogram(&histogram, &trial.input, &trial.status));
    CHECK_MESSAGE(&trial.status, "did you mean 'Poisson'?");
    CU_ASSERT_EQUAL(trial.status.subject, ABOUT_HISTOGRAM);
    finish(&trial);
}

static bool accelerate_once(Trial *trial, const char *body_of_function, Vec3 *out)
{
    char changes[256];
    snprintf(changes, sizeof changes, "function makePotential() return function(x, y, z) %s end end", body_of_function);
    evaluate(trial, changes);
    REQUIRE(trial->workunit.open_host_field && !trial->workunit.field);
    HostField field;
    REQUIRE_OK(trial->workunit.open_host_field(&field, &trial->input, 2, &trial->status), &trial->status);

    const Vec3 at = {1, 2, 3};
    const bool ok = field.accelerate(field.context, 0, 0.0, &at, 1, out, &trial->status) &&
                    field.accelerate(field.context, 1, 0.0, &at, 1, out, &trial->status);
    field.close(field.context);
    finish(trial);
    return ok;
}

static void each_worker_has_its_own_potential_function(void)
{
    Trial trial;
    Vec3 got;
    REQUIRE_OK(accelerate_once(&trial, "calls = (calls or 0) + 1 return calls, -y, z .. ''", &got), &trial.status);
    CU_ASSERT(got.x == 1 && got.y == -2 && got.z == 3);

    static const char *const faults[][2] = {
        {"return x, y", "at (1, 2, 3) one is nil"},
        {"return x, 0 / 0, z", "one is nan"},
        {"while true do end", "budget of work"},
        {"generatemanualbodies{ body_file = 'bodies' }", "cannot use files"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        CU_ASSERT_FALSE(accelerate_once(&trial, faults[i][0], &got));
        CHECK_MESSAGE(&trial.status, faults[i][1]);
        CU_ASSERT_EQUAL(trial.status.subject, ABOUT_LUA_POTENTIAL);
    }
}

static const char *resolve_to_example(void *context, const char *name, Status *status)
{
    (void)context, (void)status;
    CU_ASSERT_STRING_EQUAL(name, "logical");
    return SOURCE_DIR "/tests/unit/nbody/workunits/bodies.txt";
}

static void a_grid_task_reads_logical_names_only(void)
{
    static const char *const parameters[] = {"../bodies.txt"};
    Trial trial;
    start(&trial, "assert(isBOINCApplication)\n"
                  "refuses('not the logical name', generatemanualbodies, { body_file = ... })\n"
                  "function makeBodies() return generatemanualbodies{ body_file = 'logical' } end");
    trial.input = (WorkunitInput){
        &trial.script, parameters, 1, .on_grid = true, .resolve = resolve_to_example, .body_files = &trial.files};
    REQUIRE_OK(workunit_evaluate(&trial.workunit, &trial.input, &trial.status), &trial.status);
    REQUIRE(trial.workunit.bodies.count == 2);
    CU_ASSERT_EQUAL(trial.workunit.bodies.items[1].id, 8);
    CU_ASSERT_NOT_EQUAL(trial.workunit.files.value, 0);
    finish(&trial);
}

SUITE(TEST(the_language_is_as_documented), TEST(arrays_are_joined_last_first_from_copies),
      TEST(steps_are_fixed_at_creation), TEST(an_older_lmc_gets_the_usual_coulomb_logarithm),
      TEST(versions_are_two_integers), TEST(faults_are_named), TEST(making_bodies_is_free_of_the_work_budget),
      TEST(the_histogram_comes_from_a_fresh_and_quiet_state), TEST(each_worker_has_its_own_potential_function),
      TEST(a_grid_task_reads_logical_names_only))
