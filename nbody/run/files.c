#include "nbody/run/files.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/base/output.h"
#include "common/base/system.h"
#include "nbody/format/bodies.h"
#include "nbody/format/histogram.h"

enum { LONGEST_PATH = 4096 };

static bool is_named(const char *path)
{
    return path && *path;
}

bool files_prepare(RunFiles *files, Driver *driver, const NbodyOptions *options, Status *status)
{
    int64_t count = 0;
    if (options->snapshots.first && !flags_integer("snapshots", options->snapshots.first, 1, INT32_MAX, &count, status))
        return false;
    *files = (RunFiles){.driver = driver, .options = options, .snapshot_count = (uint64_t)count};
    return driver_check_output(driver, options->bodies_file, status) &&
           driver_check_output(driver, options->histogram_file, status);
}

static bool write_bodies(const RunFiles *files, const char *path, const Bodies *bodies, double time, Status *status)
{
    const Setup *setup = files->setup;
    const Context *context = &setup->workunit.context;
    /* Reported times are shares of timeEvolve, which is not how long a run with a fixed number of steps lasts. */
    const double stretch = context->step_control ? context->steps * context->timestep / context->time_evolve : 1;
    const BodiesOutput format = {.simple = context->simple_output,
                                 .has_milky_way = setup->workunit.field != NULL,
                                 .tagged = driver_on_grid(files->driver),
                                 .ecsv = ecsv_wanted(path),
                                 .sun = context->score.sun,
                                 .params = setup->has_binning ? &setup->binning.params : NULL,
                                 .time = stretch * time,
                                 .provenance = driver_provenance(files->driver)};
    Output output;

    if (!output_open(&output, path, status))
        return fail_as_output(status);
    bodies_write(output.file, bodies, &format);
    return output_close(&output, status) || fail_as_output(status);
}

/* For a file that the workunit asks for. A link that came with it must not lead the writing elsewhere. */
static const char *workunit_output(const RunFiles *files, const char *name, Status *status)
{
    const char *path = driver_resolve(files->driver, name, status);
    if (path && (driver_on_grid(files->driver) || files->options->trust_lua || system_is_within(path, ".")))
        return path;
    if (path)
        status_set(status, ERROR_INPUT, "%s leads out of the working folder; --lua-debug-libraries allows that", name);
    fail_as_output(status);
    return NULL;
}

/* The workunit's MultiOutput */

static uint64_t output_period(const Context *context)
{
    return context->output_frequency >= 1 ? (uint64_t)fmin(context->output_frequency, 1e18) : 1;
}

static bool is_periodic_output(const Context *context, uint64_t step)
{
    return context->multi_output && step < context->steps && (step + 1) % output_period(context) == 0;
}

static const char *periodic_name(const RunFiles *files, uint64_t step, char name[LONGEST_PATH], Status *status)
{
    snprintf(name, LONGEST_PATH, "%" PRIu64, step);
    return workunit_output(files, name, status);
}

/* --snapshots: the states after floor(k steps / (N - 1)) steps, for k from 0 to N - 1; or the last one alone. */

static bool is_snapshot(const RunFiles *files, uint64_t step)
{
    const uint64_t steps = files->setup->workunit.context.steps;
    if (files->snapshot_count == 0)
        return false;
    const uint64_t gaps = files->snapshot_count - 1;
    return step == steps || (gaps > 0 && pieces_of(step * gaps, steps) * steps / gaps == step);
}

static const char *snapshot_name(const RunFiles *files, uint64_t step, char name[LONGEST_PATH])
{
    const NbodyOptions *options = files->options;
    const int digits = snprintf(NULL, 0, "%" PRIu32, files->setup->workunit.context.steps);
    size_t length = (size_t)snprintf(name, LONGEST_PATH / 2, "%s", options->snapshots.second);

    for (length = size_min(length, LONGEST_PATH / 2 - 1); length > 1 && name[length - 1] == '/'; length--)
        name[length - 1] = '\0';
    const bool ecsv = ecsv_wanted(name) || (options->bodies_file && ecsv_wanted(options->bodies_file));
    snprintf(name + length, LONGEST_PATH - length, "/step-%0*" PRIu64 ".%s", digits, step, ecsv ? "ecsv" : "txt");
    return name;
}

bool files_begin(RunFiles *files, const Setup *setup, bool resumed, Status *status)
{
    const Context *context = &setup->workunit.context;
    const uint64_t first_periodic = output_period(context) - 1;
    const bool running = !files->options->verify;
    char name[LONGEST_PATH];
    const char *path;

    files->setup = setup;
    if (!context->simple_output && !setup->has_binning &&
        (files->options->bodies_file || files->snapshot_count || context->multi_output || context->initial_output))
        log_warning("the body output will lack Lambda and Beta: %s", setup->no_binning.message);
    if (running && is_periodic_output(context, first_periodic) &&
        !((path = periodic_name(files, first_periodic, name, status)) &&
          driver_check_output(files->driver, path, status)))
        return false;
    if (running && files->snapshot_count > 0 &&
        !(system_make_folders(files->options->snapshots.second, status) &&
          driver_check_output(files->driver, snapshot_name(files, context->steps, name), status)))
        return fail_as_output(status);
    if (resumed || !context->initial_output)
        return true;
    path = workunit_output(files, "initial.out", status);
    return path && driver_check_output(files->driver, path, status) &&
           write_bodies(files, path, &setup->workunit.bodies, 0, status);
}

void files_check_earlier(const RunFiles *files, uint64_t step)
{
    char name[LONGEST_PATH];
    size_t missing = 0;

    for (uint64_t earlier = 0; earlier <= step; earlier++) {
        Status ignored = {0};
        const char *path;
        if (is_snapshot(files, earlier))
            missing += system_file_kind(snapshot_name(files, earlier, name)) == FILE_MISSING;
        if (is_periodic_output(&files->setup->workunit.context, earlier) &&
            (path = periodic_name(files, earlier, name, &ignored)))
            missing += system_file_kind(path) == FILE_MISSING;
    }
    if (missing > 0)
        log_warning("%zu of the snapshots up to step %" PRIu64 ", where the run resumes, are missing; "
                    "--ignore-checkpoint makes them all",
                    missing, step);
}

static bool wants_state(void *context, uint64_t step)
{
    const RunFiles *files = context;
    return is_periodic_output(&files->setup->workunit.context, step) || is_snapshot(files, step);
}

static void write_snapshot(RunFiles *files, const char *path, const Moment *moment)
{
    Status status = {0};
    if (write_bodies(files, path, moment->bodies, moment->time, &status) || *files->lost_snapshot.message)
        return;
    log_warning("%s; the run goes on", status.message);
    files->lost_snapshot = status;
}

static bool see_state(void *context, const Moment *moment, Status *status)
{
    RunFiles *files = context;
    char name[LONGEST_PATH];

    if (is_snapshot(files, moment->step))
        write_snapshot(files, snapshot_name(files, moment->step, name), moment);
    if (!is_periodic_output(&files->setup->workunit.context, moment->step))
        return true;
    const char *path = periodic_name(files, moment->step, name, status);
    if (path)
        write_snapshot(files, path, moment);
    return path != NULL;
}

Watcher files_watcher(RunFiles *files)
{
    return (Watcher){wants_state, see_state, files};
}

/* Histograms */

static HistogramOrigin histogram_origin(const Setup *setup, const Outcome *outcome, const char *potential)
{
    const Context *context = &setup->workunit.context;
    const Field *field = setup->workunit.field;
    HistogramOrigin origin = {.params = setup->binning.params,
                              .body_count = outcome->final->count,
                              .time_back = context->time_back,
                              .time_forward = outcome->best_time,
                              .best_likelihood = outcome->best_total,
                              .timestep = context->timestep,
                              .sun_distance = context->score.sun.distance,
                              .gravity = context->gravity,
                              .potential = potential};

    const Component *disk2 = field ? &field->potential.parts[SLOT_DISK2] : NULL;
    if (disk2 && disk2->kind != component_kind_find(FAMILY_DISK, "none")) {
        const bool calibrated = context->calibration_runs > 0 && potential_has_bar(&field->potential);
        origin.bar_time_error = outcome->best_time - (calibrated ? outcome->bar_time : context->time_evolve);
        origin.bar_angle_error = origin.bar_time_error * disk2->value[PARAMETER_PATTERN_SPEED];
    }
    return origin;
}

static bool write_histogram(const RunFiles *files, const char *path, const Outcome *outcome, Status *status)
{
    char potential[2048];
    workunit_describe_potential(&files->setup->workunit, potential, sizeof potential);

    const HistogramOrigin origin = histogram_origin(files->setup, outcome, potential);
    const HistogramOutput format = {.origin = &origin,
                                    .tagged = driver_on_grid(files->driver),
                                    .ecsv = ecsv_wanted(path),
                                    .provenance = driver_provenance(files->driver)};
    Output output = {.file = stderr};

    if (*path && !output_open(&output, path, status))
        return fail_as_output(status);
    histogram_write(output.file, scorer_histogram(outcome->scorer, outcome->scored->items), &format);
    return !*path || output_close(&output, status) || fail_as_output(status);
}

bool files_finish(RunFiles *files, const Outcome *outcome, Status *status)
{
    const NbodyOptions *options = files->options;
    const Setup *setup = files->setup;
    Status failures[] = {{0}, {0}, files->lost_snapshot};

    if (is_named(options->bodies_file))
        write_bodies(files, options->bodies_file, outcome->best ? outcome->best : outcome->final,
                     outcome->best ? outcome->best_time : setup_time_of(setup, setup->workunit.context.steps),
                     &failures[0]);
    if (options->histogram_file)
        write_histogram(files, options->histogram_file, outcome, &failures[1]);
    if (options->print_histogram)
        histogram_write(stderr, scorer_histogram(outcome->scorer, outcome->final->items),
                        &(HistogramOutput){.tagged = driver_on_grid(files->driver)});

    for (size_t i = 0; i < COUNT_OF(failures); i++)
        if (*failures[i].message) {
            *status = failures[i];
            return false;
        }
    return true;
}
