/* A program from its command line to its exit status. loop.c runs a job, and files.c looks after file names. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/backend/diagnosis.h"
#include "common/base/array.h"
#include "common/base/log.h"
#include "common/base/system.h"
#include "common/checkpoint/file.h"
#include "common/driver/state.h"
#include "common/driver/version.h"
#include "common/grid/grid.h"
#include "common/maths/maths.h"
#include "common/report/sections.h"
#include "common/result/compare.h"
#include "common/result/file.h"

const SharedOptions *driver_options(const Driver *driver)
{
    return &driver->options;
}

Backend *driver_backend(const Driver *driver)
{
    return driver->backend;
}

Result *driver_result(Driver *driver)
{
    return &driver->result;
}

Report *driver_report(Driver *driver)
{
    return driver->report;
}

uint32_t driver_seed(const Driver *driver)
{
    return driver->seed;
}

bool driver_on_grid(const Driver *driver)
{
    return driver->client != NULL;
}

void driver_use_revision(Driver *driver, unsigned revision)
{
    if (revision > driver->result.physics_revision)
        driver->result.physics_revision = revision;
}

Provenance driver_provenance(Driver *driver)
{
    const Result *result = &driver->result;
    EcsvEntry *entry = driver->provenance;

    driver->inputs_text = digest_format(result->inputs);
    *entry++ = (EcsvEntry){.key = "program", .text = driver->program->syntax.program};
    *entry++ = (EcsvEntry){.key = "physics_revision", .number = result->physics_revision};
    *entry++ = (EcsvEntry){.key = "command_line", .text = driver->command_line};
    if (result->has_seed)
        *entry++ = (EcsvEntry){.key = "seed", .number = result->seed};
    if (result->inputs.value)
        *entry++ = (EcsvEntry){.key = "input_digest", .text = driver->inputs_text.text};
    return (Provenance){driver->provenance, (size_t)(entry - driver->provenance)};
}

void driver_print_estimate(const Estimate *estimate)
{
    printf("steps %.0f\noperations %.3g\nmemory_bytes %.0f\ndisk_bytes %.0f\n", estimate->steps, estimate->operations,
           ceil(estimate->memory_bytes), ceil(estimate->disk_bytes));
}

void driver_print_parameter_count(size_t count)
{
    printf("parameters %zu\n", count);
}

void driver_print_parameter(const FitParameter *parameter, const char *value)
{
    printf("parameter %s %s%s%s\n", parameter->name, value, *parameter->unit ? " " : "", parameter->unit);
}

static bool compare(const Result *a, const char *a_name, const Result *b, const char *b_name, double tolerance,
                    Status *status)
{
    if (!result_compare(a, a_name, b, b_name, tolerance, status))
        return fail_as(status, ERROR_MISMATCH, ABOUT_NOTHING);
    if (tolerance >= 0)
        log_note("%s and %s match: their scores agree within %g", a_name, b_name, tolerance);
    else
        log_note("%s and %s match %s", a_name, b_name,
                 a->scores_only || b->scores_only ? "in every printed digit" : "exactly");
    return true;
}

static bool compare_files(WordPair paths, double tolerance, Status *status)
{
    Result a = {0}, b = {0};
    const bool ok = result_load(&a, paths.first, status) && result_load(&b, paths.second, status) &&
                    compare(&a, paths.first, &b, paths.second, tolerance, status);
    result_free(&a);
    result_free(&b);
    return ok;
}

static bool read_reference(Driver *driver, Status *status)
{
    SharedOptions *options = &driver->options;
    if (!options->validate)
        return true;
    if (options->estimate)
        return fail(status, "--estimate computes no result to validate");
    if (!result_load(&driver->reference, options->validate, status))
        return false;
    if (!options->seed.given && driver->reference.has_seed)
        options->seed = (Seed){.given = true, .value = driver->reference.seed};
    return true;
}

static bool open_backend(Driver *driver, Status *status)
{
    Status refusal = {0};
    if (driver->options.priority >= 0 && !system_set_priority(driver->options.priority, &refusal))
        log_warning("%s", refusal.message);
    driver->backend = backend_open(&driver->options.backend, status);
    return driver->backend != NULL;
}

static bool write_report(Driver *driver, Status *status)
{
    report_run(driver->report, &driver->result, driver_provenance(driver));
    warnings_report(driver->warnings, driver->report);
    return report_write(driver->report, driver->options.report, status);
}

static bool keep_result(Driver *driver, Status *status)
{
    Result *result = &driver->result;
    const SharedOptions *options = &driver->options;
    const char *backend = backend_description(driver->backend);

    snprintf(result->program, sizeof result->program, "%s", driver->program->syntax.program);
    snprintf(result->version, sizeof result->version, "%s", HALOSTREAM_VERSION);
    snprintf(result->backend, sizeof result->backend, "%s", backend ? backend : "");
    result->cpu_seconds = system_cpu_seconds();

    const bool computed = result->tag_count > 0 || result->state.value != 0;
    if (!computed && !options->estimate && (options->result || options->validate || options->report))
        return fail(status, "this mode has no result to write, validate or report");
    if (computed && ((options->result && !result_write(result, options->result, status)) ||
                     (driver->report && !write_report(driver, status))))
        return fail_as_output(status);

    return !computed || !options->validate ||
           compare(result, "this run", &driver->reference, options->validate, options->tolerance, status);
}

static bool run_program(Driver *driver, void *own, Status *status)
{
    const Program *program = driver->program;
    SharedOptions *options = &driver->options;

    if (!options->checkpoint || !*options->checkpoint)
        options->checkpoint = program->checkpoint;
    if (options->report && !(driver->warnings = warnings_begin(status)))
        return false;
    if (!grid_join(&driver->client, version_line(program).text, options, status))
        return false;
    system_catch_signals(); /* after BOINC's library, which has handlers of its own */
    driver_watch(driver);
    if (!driver_take_files(driver, own, status) || !read_reference(driver, status) || !open_backend(driver, status))
        return false;
    if (options->report && !(driver->report = report_new(program->syntax.program, status)))
        return false;
    backend_load_early(driver->backend);
    driver->seed = options->seed.given ? options->seed.value : system_random_seed();
    return program->run(driver, own, status) && keep_result(driver, status);
}

static bool act(Driver *driver, void *own, Status *status)
{
    const Program *program = driver->program;
    SharedOptions *options = &driver->options;

    if (options->help)
        flags_print_help(&program->syntax, stdout);
    else if (options->usage)
        flags_print_usage(&program->syntax, stdout);
    else if (options->version || options->copyright)
        version_print(program, options);
    else if (options->compare.first)
        return compare_files(options->compare, options->tolerance, status);
    else if (options->describe_checkpoint)
        return checkpoint_file_describe(options->describe_checkpoint, stdout, status);
    else if (!maths_check(status) || (program->configure && !program->configure(own, options, status)))
        return false;
    else if (options->list_devices)
        diagnosis_list_devices(&options->backend);
    else if (options->self_test)
        return diagnosis_self_test(&options->backend, program->self_test, status);
    else if (options->replay)
        return diagnosis_replay(&options->backend, options->replay, status);
    else
        return run_program(driver, own, status);
    return true;
}

static bool join_words(Driver *driver, int argc, char **argv, Status *status)
{
    size_t size = 1;
    for (int i = 1; i < argc; i++)
        size += strlen(argv[i]) + 1;
    char *end = driver->command_line = array_new(size, 1, "bytes of command line", status);
    for (int i = 1; end && i < argc; i++)
        end += sprintf(end, "%s%s", i > 1 ? " " : "", argv[i]);
    return end != NULL;
}

/* A reader that has gone away, as `head` does, has had all that it wants. */
static bool flush_stdout(Status *status)
{
    errno = EIO;
    if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE)
        return true;
    return fail(status, "cannot write to stdout: %s", strerror(errno)) || fail_as_output(status);
}

/* Other lines on stderr may be lost, but the tags are the run's answer. */
static bool print_tags(const Driver *driver, Status *status)
{
    clearerr(stderr);
    if (!driver->client || !grid_has_reported(&driver->result))
        result_print_tags(&driver->result, stderr);
    return !ferror(stderr) || fail(status, "cannot write the score") || fail_as_output(status);
}

static int failure_status(const Driver *driver, const Status *status)
{
    if (status->kind == ERROR_MISMATCH)
        return EXIT_MISMATCH;
    return driver->program->exit_status ? driver->program->exit_status(status) : EXIT_FAILED;
}

/* Says how the run went, with the tags last, and returns the exit status. */
static int conclude(Driver *driver, bool ok, const Status *status)
{
    Status lost = {0};
    const bool flushed = flush_stdout(&lost);
    if (driver->backend && driver->options.profile)
        backend_print_profile(driver->backend);
    if (!ok && driver->stop != STOP_NONE && status->kind != ERROR_STOPPED)
        log_warning("while stopping: %s", status->message);
    if (!ok && driver->stop != STOP_NONE)
        return driver_stop_status(driver);

    if (!ok && driver->client && driver->backend && backend_wants_retry(driver->backend))
        grid_retry_later(driver->client, status->message);
    if (!ok || !flushed)
        log_error("%s", (ok ? &lost : status)->message);
    const bool delivered = print_tags(driver, &lost) && flushed;

    /* A BOINC client may kill us before it learns that we have finished, and it empties the folder anyway. */
    if (delivered && (ok || status->kind == ERROR_MISMATCH) && !driver->client)
        store_clean(&driver->store, driver->keep_checkpoint);
    return ok && delivered ? 0 : failure_status(driver, ok ? &lost : status);
}

static void release(Driver *driver)
{
    if (driver->backend)
        backend_close(driver->backend);
    watchdog_end(driver->watchdog);
    warnings_end(driver->warnings);
    if (driver->report)
        report_free(driver->report);
    store_close(&driver->store);
    result_free(&driver->result);
    result_free(&driver->reference);
    driver_free_files(driver);
    free(driver->command_line);
}

int driver_main(const Program *program, void *options, int argc, char **argv)
{
    Driver driver = {
        .program = program, .result.physics_revision = program->base_revision, .start_time = system_seconds()};
    Status status = {0};

    system_guard_standard_streams();
    if (argc <= 1) {
        flags_print_usage(&program->syntax, stderr);
        return EXIT_FAILED;
    }
    const bool ok = flags_parse(&program->syntax, argc, (const char *const *)argv, options, &driver.options, &status) &&
                    join_words(&driver, argc, argv, &status) && act(&driver, options, &status);
    if (!ok && driver.stop == STOP_NONE && system_stop_signal()) /* it may have cut a read or a write short */
        driver.stop = STOP_SIGNAL;
    const int exit_status = conclude(&driver, ok, &status);
    const Stop stop = ok ? STOP_NONE : driver.stop;

    release(&driver);
    if (stop == STOP_SIGNAL)
        system_die_of(system_stop_signal());
    /* A task that leaves without telling the client is started again. */
    if (driver.client && (stop == STOP_NONE || stop == STOP_COUNTED))
        driver.client->finish(exit_status);
    return exit_status;
}
