#include "nbody/run/files.h"

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/base/output.h"
#include "common/base/system.h"
#include "nbody/format/bodies.h"
#include "nbody/run/stars.h"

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
           driver_check_output(driver, options->histogram_file, status) && stars_prepare_mock(files, status);
}

static BodiesOutput bodies_format(const RunFiles *files)
{
    const Setup *setup = files->setup;
    const Context *context = &setup->workunit.context;
    return (BodiesOutput){.simple = context->simple_output,
                          .lambda_beta = context->output_lambda_beta,
                          .former = files->options->cartesian       ? FORMER_CARTESIAN
                                    : files->options->lbr_cartesian ? FORMER_LBR_CARTESIAN
                                                                    : FORMER_NONE,
                          .has_milky_way = setup->workunit.field != NULL,
                          .tagged = driver_on_grid(files->driver),
                          .sun = context->score.sun,
                          .params = setup->has_binning ? &setup->binning.params : NULL,
                          .provenance = driver_provenance(files->driver)};
}

bool files_write_bodies(const RunFiles *files, const char *path, const Moment *moment, Status *status)
{
    const Context *context = &files->setup->workunit.context;
    /* Reported times are shares of timeEvolve, which is not how long a run with a fixed number of steps lasts. */
    const double stretch = context->step_control ? context->steps * context->timestep / context->time_evolve : 1;
    BodiesOutput format = bodies_format(files);
    format.ecsv = ecsv_wanted(path);
    format.time = stretch * moment->time;
    format.has_lmc = context_reports_lmc(context);
    format.lmc_position = moment->lmc.position;
    format.lmc_velocity = moment->lmc.velocity;
    Output output;

    if (!output_open(&output, path, status))
        return false;
    bodies_write(output.file, moment->bodies, &format);
    return output_close(&output, status);
}

/* A link that came with the workunit must not lead the writing elsewhere. */
const char *files_workunit_output(const RunFiles *files, const char *name, Status *status)
{
    const char *path = driver_resolve(files->driver, name, status);
    if (path && (driver_on_grid(files->driver) || files->options->trust_lua || system_is_within(path, ".")))
        return path;
    if (path)
        status_set(status, ERROR_INPUT, "%s leads out of the working folder; --lua-debug-libraries allows that", name);
    fail_as_output(status);
    return NULL;
}

bool files_begin(RunFiles *files, const Setup *setup, bool resumed, Status *status)
{
    const Context *context = &setup->workunit.context;

    files->setup = setup;
    if (files->mock_path && !mock_check(&files->mock, &setup->workunit.bodies, status))
        return false;
    const BodiesOutput format = bodies_format(files);
    if (bodies_need_frame(&format) && !setup->has_binning &&
        (files->options->bodies_file || files->snapshot_count || context->multi_output || context->initial_output))
        log_warning("the body output will lack Lambda and Beta: %s", setup->no_binning.message);
    /* The grid's workunits ask for it, and its clients ignore that. */
    if (resumed || !context->initial_output || driver_on_grid(files->driver))
        return true;
    const Moment start = {.bodies = &setup->workunit.bodies, .lmc = setup->workunit.track.start};
    const char *path = files_workunit_output(files, "initial.out", status);
    return path && driver_check_output(files->driver, path, status) && files_write_bodies(files, path, &start, status);
}

/* Histograms */

static HistogramOrigin histogram_origin(const Setup *setup, const Outcome *outcome, const char *potential)
{
    const Context *context = &setup->workunit.context;
    const Component *bar = setup->workunit.reported_bar;
    HistogramOrigin origin = {.body_count = outcome->final->count,
                              .time_back = context->time_back,
                              .time_forward = outcome->best_time,
                              .best_likelihood = outcome->best_total,
                              .timestep = context->timestep,
                              .sun_distance = context->score.sun.distance,
                              .gravity = context->gravity,
                              .potential = potential};

    if (bar) {
        const bool calibrated = context->calibration_runs > 0 && bar->kind->azimuth;
        origin.bar_time_error = outcome->best_time - (calibrated ? outcome->bar_time : context->time_evolve);
        origin.bar_angle_error = origin.bar_time_error * bar->value[parameter_named("patternSpeed")];
    }
    return origin;
}

static bool write_histogram_to(const char *path, const Histogram *histogram, const HistogramOutput *format,
                               Status *status)
{
    Output output;
    if (!output_open(&output, path, status))
        return false;
    histogram_write(output.file, histogram, format);
    return output_close(&output, status);
}

bool files_write_histogram(Driver *driver, const char *path, const Histogram *histogram, const HistogramParams *params,
                           const HistogramOrigin *origin, Status *status)
{
    const HistogramOutput format = {params, origin, driver_on_grid(driver), ecsv_wanted(path),
                                    driver_provenance(driver)};
    return write_histogram_to(*path ? path : "/dev/stderr", histogram, &format, status);
}

static bool write_histogram(const RunFiles *files, const char *path, const Outcome *outcome, Status *status)
{
    char potential[POTENTIAL_TEXT_SIZE];
    workunit_describe_potential(&files->setup->workunit, potential);

    const HistogramOrigin origin = histogram_origin(files->setup, outcome, potential);
    return files_write_histogram(files->driver, path, scorer_histogram(outcome->scorer, outcome->scored->items),
                                 &files->setup->binning.params, &origin, status);
}

bool files_finish(RunFiles *files, const Outcome *outcome, Status *status)
{
    const NbodyOptions *options = files->options;
    Status failures[] = {{0}, {0}, {0}, {0}, files->lost_snapshot};

    if (is_named(options->bodies_file))
        files_write_bodies(files, options->bodies_file, &outcome->written, &failures[0]);
    if (options->histogram_file)
        write_histogram(files, options->histogram_file, outcome, &failures[1]);
    if (options->print_histogram)
        write_histogram_to("/dev/stderr", scorer_histogram(outcome->scorer, outcome->final->items),
                           &(HistogramOutput){.tagged = driver_on_grid(files->driver)}, &failures[2]);
    stars_write_mock(files, outcome->scored, &failures[3]);

    for (size_t i = 0; i < COUNT_OF(failures); i++)
        if (*failures[i].message) {
            *status = failures[i];
            return false;
        }
    return true;
}
