/* Reads the inputs, and picks the mode. */
#include "nbody/run/program.h"

#include "common/base/log.h"
#include "common/report/sections.h"
#include "nbody/engine/force_error.h"
#include "nbody/engine/rule.h"
#include "nbody/engine/self_test.h"
#include "nbody/failure.h"
#include "nbody/run/estimate.h"
#include "nbody/run/fit.h"
#include "nbody/run/inputs.h"
#include "nbody/run/job.h"
#include "nbody/run/match.h"
#include "nbody/run/parameters.h"
#include "nbody/run/stars.h"
#include "nbody/simulation/revision.h"

static bool verify(Driver *driver, const RunInputs *inputs, const NbodyOptions *options, Status *status)
{
    RunFiles files = {.driver = driver, .options = options};
    Setup setup;

    bool ok = setup_evaluate(&setup, inputs, status);
    if (!ok && status->subject == ABOUT_HISTOGRAM)
        status->subject = ABOUT_WORKUNIT;
    if (ok) {
        workunit_list(stdout, &setup.workunit, &setup.binning);
        ok = files_begin(&files, &setup, false, status);
    }
    if (ok)
        printf("%s is valid\n", options->workunit);
    setup_free(&setup);
    return ok;
}

static bool print_force_error(Driver *driver, const RunInputs *inputs, Status *status)
{
    Setup setup;
    const Workunit *workunit = &setup.workunit;
    ForceError error;

    const bool ok = setup_evaluate(&setup, inputs, status) &&
                    force_error_measure(&workunit->context.gravity, workunit->bodies.items, workunit->bodies.count,
                                        driver_backend(driver), &error, status);
    if (ok)
        printf("Relative force errors of %s gravity at theta = %g, for %zu of %zu bodies:\n"
               "median %.4e\n99th percentile %.4e\n",
               gravity_is_fast(&workunit->context.gravity, &workunit->bodies) ? "fast" : "reference",
               workunit->context.gravity.theta, error.sampled, workunit->bodies.count, error.median,
               error.percentile_99);
    setup_free(&setup);
    return ok;
}

static bool asks_for_output(const NbodyOptions *options, const SharedOptions *shared)
{
    return options->data || options->histogram_file || (options->bodies_file && *options->bodies_file) ||
           options->print_histogram || options->timing || options->snapshots.first || options->mock.first ||
           shared->result || shared->validate || shared->report;
}

static const char *resolve(void *driver, const char *name, Status *status)
{
    return driver_resolve(driver, name, status);
}

static bool check_input(void *driver, const char *path, Status *status)
{
    return driver_add_input(driver, path, status);
}

static bool check_output(void *driver, const char *path, Status *status)
{
    return driver_check_clash(driver, path, status);
}

static RunInputs inputs_of(Driver *driver, const NbodyOptions *options, const Text *script, BodyFiles *body_files)
{
    const SharedOptions *shared = driver_options(driver);
    const bool on_grid = driver_on_grid(driver);
    const bool needs_binning = options->verify || options->histogram_file || options->print_histogram;

    if (options->trust_lua && on_grid)
        log_warning("--lua-debug-libraries is ignored under a BOINC client");
    RunInputs inputs = inputs_from_flags(options, shared, script, body_files);
    WorkunitInput *lua = &inputs.lua;
    lua->seed = driver_seed(driver);
    lua->sandbox.debug_libraries = options->trust_lua && !on_grid;
    lua->sandbox.pulse = driver_pulse(driver);
    lua->on_grid = on_grid;
    lua->resolve = on_grid ? resolve : NULL;
    lua->check_input = check_input;
    lua->check_output = check_output;
    lua->resolve_context = driver;
    inputs.binning_use = needs_binning ? BINNING_NEEDED : shared->report ? BINNING_WANTED : BINNING_UNUSED;
    return inputs;
}

static bool run_mode(Driver *driver, const NbodyOptions *options, RunInputs inputs, Status *status)
{
    Histogram data = {0};
    RunFiles files;

    if (options->verify)
        return verify(driver, &inputs, options, status);
    if (options->force_error)
        return print_force_error(driver, &inputs, status);
    if (options->catalogue)
        return stars_bin(driver, options, &inputs, status);

    inputs.data = options->data ? &data : NULL;
    bool ok = !options->data || inputs_load_data(&data, options, &inputs.data_digest, status) ||
              fail_as(status, ERROR_INPUT, ABOUT_HISTOGRAM);
    const SharedOptions *shared = driver_options(driver);
    ok = ok && files_prepare(&files, driver, options, status) &&
         (shared->estimate              ? nbody_estimate(&inputs, &files, status)
          : fit_is_wanted(&shared->fit) ? nbody_fit(driver, &inputs, &files, status)
                                        : job_simulate(driver, &inputs, &files, status));
    histogram_free(&data);
    return ok;
}

static void show_parameters(Driver *driver, const NbodyOptions *options, const RunParameters *parameters)
{
    Report *report = driver_report(driver);
    if (options->verify)
        puts("Parameters:");
    if (report)
        report_begin_lead(report);
    for (size_t i = 0; i < parameters->count; i++) {
        const FitParameter *own = &parameters->items[i];
        if (options->verify)
            printf("  %s = %s%s%s\n", own->name, parameters->words[i], *own->unit ? " " : "", own->unit);
        if (report)
            report_values(report, &(ReportParameter){.name = own->name, .unit = own->unit, .value = own->value}, 1);
    }
    if (report)
        report_end_lead(report);
}

static void print_parameters(const RunParameters *parameters)
{
    driver_print_parameter_count(parameters->count);
    for (size_t i = 0; i < parameters->count; i++)
        driver_print_parameter(&parameters->items[i], parameters->words[i] ? parameters->words[i] : "none");
}

/* A search resolves the parameters itself, since its table of points may add to them. */
static bool run_workunit(Driver *driver, const NbodyOptions *options, const Text *script, BodyFiles *body_files,
                         Status *status)
{
    const SharedOptions *shared = driver_options(driver);
    RunInputs inputs = inputs_of(driver, options, script, body_files);
    RunParameters parameters = {0};

    const bool are_resolved =
        fit_is_wanted(&shared->fit) || run_parameters_resolve(&parameters, &inputs.lua, &shared->settings, 0, status);
    bool ok = are_resolved && run_parameters_check(&parameters, status);
    if (ok && parameters.are_declared)
        show_parameters(driver, options, &parameters);
    ok = ok && run_mode(driver, options, inputs, status);
    if (are_resolved && shared->estimate) /* after a failure too, so that a script can learn which values to give */
        print_parameters(&parameters);
    run_parameters_free(&parameters);
    return ok;
}

static bool scores_a_simulation(const NbodyOptions *options)
{
    return !match_is_wanted(options) && options->workunit && options->data && !options->verify && !options->force_error;
}

static bool run(Driver *driver, const void *own, Status *status)
{
    const NbodyOptions *options = own;
    const SharedOptions *shared = driver_options(driver);

    if (options->viewer || options->viewer_setting)
        log_warning("there is no live viewer; --report FILE.html writes a page that plays the run back");
    if (!inputs_check_choices(options, status) || !match_check_flags(options, status) ||
        !stars_check_flags(options, shared, status))
        return false;
    if (fit_is_wanted(&shared->fit) && !scores_a_simulation(options))
        return fail(status, "%s -f WORKUNIT and -h DATA, and no other mode",
                    shared->fit.points ? "--points needs" : "--fit, --scan and --ensemble need");
    if (match_is_wanted(options) && !options->verify)
        return match_files(driver, options, status);
    if (!options->workunit)
        return fail(status, "no workunit: give -f FILE, or --help for examples");
    const bool simulates = !options->verify && !options->force_error && !shared->estimate;
    if (simulates && !asks_for_output(options, shared))
        return fail(status, "no output is asked for: give -h, -z, -o, -m or -t") ||
               fail_as(status, ERROR_INPUT, ABOUT_NO_OUTPUT);

    Text script = {0};
    BodyFiles body_files = {.columns = inputs_body_choices(options)};
    const bool ok = text_load(&script, options->workunit, TEXT_LIMIT_SMALL, status)
                        ? run_workunit(driver, options, &script, &body_files, status)
                        : fail_as(status, ERROR_INPUT, ABOUT_WORKUNIT);
    if (ok && body_files.columns && body_files.count == 0)
        log_warning("--columns chooses a body file's columns, but the workunit read none");
    body_files_free(&body_files);
    text_free(&script);
    return ok;
}

/* The statuses are the stock client's. */
static int exit_status(const Status *failure)
{
    enum { EXIT_OPENCL = 7 };
    static const int statuses[SUBJECT_COUNT] = {
        [ABOUT_NOTHING] = EXIT_FAILED, [ABOUT_TREE] = 3,      [ABOUT_INCEST] = 4,         [ABOUT_OUTPUT] = 5,
        [ABOUT_NO_OUTPUT] = 12,        [ABOUT_WORKUNIT] = 13, [ABOUT_LUA_POTENTIAL] = 14, [ABOUT_HISTOGRAM] = 15,
    };
    return failure->kind == ERROR_DEVICE ? EXIT_OPENCL : statuses[failure->subject];
}

const Program nbody_program = {
    .syntax = {.program = "milkyway_nbody",
               .summary = "Tears a dwarf galaxy into a tidal stream, as a MilkyWay@home workunit describes, and scores "
                          "the stream against an observed histogram. Result tags go to stderr. A run that is "
                          "interrupted resumes when the same command is given again.",
               .examples =
                   "  Score one set of parameters, with progress:\n"
                   "    milkyway_nbody -f orphan.lua -h data.hist -P --seed 1 -np 6 -p 4 1 0.2 0.2 12 0.2\n"
                   "  Write the final bodies and their histogram:\n"
                   "    milkyway_nbody -f orphan.lua -o bodies.ecsv -z model.hist 4 1 0.2 0.2 12 0.2\n"
                   "  Bin a catalogue of stars, and fit the workunit's parameters to it:\n"
                   "    milkyway_nbody -f showcase.lua --bin-stars members.fits --stream-mass 3e6 -z data.ecsv\n"
                   "    milkyway_nbody -f showcase.lua -h data.ecsv --fit posterior --report fit.html\n"
                   "  Check a workunit without running it:\n"
                   "    milkyway_nbody -v -f orphan.lua 4 1 0.2 0.2 12 0.2\n"
                   "  Score one histogram file against another:\n"
                   "    milkyway_nbody -h data.hist -s model.hist\n"
                   "  Check that two machines got the same bits:\n"
                   "    milkyway_nbody --compare here.json there.json\n",
               .topics = nbody_topics,
               .letters = nbody_letters,
               .mode = {"match-histogram", nbody_match_letters}},
    .dialect = ", N-body 1.97",
    .base_revision = NBODY_BASE_REVISION,
    .newest_revision = NBODY_NEWEST_REVISION,
    .checkpoint = "nbody_checkpoint",
    .exit_status = exit_status,
    .self_test = nbody_self_test,
    .run = run,
};
