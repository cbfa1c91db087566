#include "nbody/run/stars.h"

#include <stdlib.h>

#include "common/base/log.h"
#include "common/base/output.h"
#include "common/text/number.h"
#include "nbody/failure.h"
#include "nbody/format/catalogue.h"
#include "nbody/run/match.h"
#include "nbody/score/binning/stars.h"

bool stars_check_flags(const NbodyOptions *options, const SharedOptions *shared, Status *status)
{
    if (options->stream_mass > 0 && !options->catalogue)
        return fail(status, "--stream-mass needs --bin-stars");
    if (options->mock_errors && !options->mock.first)
        return fail(status, "--mock-errors needs --mock-stars");
    if (options->mock.first && (options->verify || options->force_error || match_is_wanted(options)))
        return fail(status, "--mock-stars draws from a simulation, and this mode makes none");
    if (!options->catalogue)
        return true;
    if (options->data || options->bodies_file || options->snapshots.first || options->mock.first || options->verify ||
        options->force_error || match_is_wanted(options) || fit_is_wanted(&shared->fit) || shared->estimate ||
        shared->report || shared->result || shared->validate)
        return fail(status, "--bin-stars only makes the data histogram: leave the rest to a second command");
    return (options->workunit && options->histogram_file) ||
           fail(status, "--bin-stars needs -f WORKUNIT for the grid, and -z FILE for the histogram");
}

bool stars_bin(Driver *driver, const NbodyOptions *options, const RunInputs *inputs, Status *status)
{
    ScorerSetup setup = {.isa = backend_isa(driver_backend(driver))};
    Stars stars = {0};
    Histogram histogram = {0};

    bool ok = driver_check_output(driver, options->histogram_file, status) &&
              workunit_scoring(&setup, &inputs->lua, status) &&
              (catalogue_load(&stars, options->catalogue, options->columns, status) ||
               fail_as(status, ERROR_INPUT, ABOUT_HISTOGRAM));
    stars.mass = options->stream_mass > 0 ? options->stream_mass : stars.mass;
    ok =
        ok && (histogram_of_stars(&histogram, &stars, &setup, status) || fail_as(status, ERROR_INPUT, ABOUT_HISTOGRAM));
    ok = ok && files_write_histogram(driver, options->histogram_file, &histogram, &setup.params, NULL, status);
    histogram_free(&histogram);
    free(stars.items);
    return ok;
}

static bool read_error(MockRecipe *recipe, Span item, Status *status)
{
    Span name = {0}, text = {0};
    double value = -1;
    if (span_cut(item, '=', &name, &text))
        number_parse(text, &value);
    double *error = span_is(name, "distance") ? &recipe->distance
                    : span_is(name, "pm")     ? &recipe->proper_motion
                    : span_is(name, "rv")     ? &recipe->radial_velocity
                                              : NULL;
    if (!error || !(value >= 0 && isfinite(value)) || (error == &recipe->distance && value >= 1))
        return fail(
            status,
            "--mock-errors: found %s, expected none, or such as distance=0.05,pm=0.1,rv=2, where the first is a share",
            span_show(item).text);
    *error = value;
    return true;
}

static bool read_errors(MockRecipe *recipe, const char *text, Status *status)
{
    if (text && (strcmp(text, "none") == 0 || strcmp(text, "0") == 0))
        return true;
    *recipe = (MockRecipe){recipe->count, 0.05, 0.1, 2.0};
    for (const char *end; text; text = *end ? end + 1 : NULL) {
        end = text + strcspn(text, ",");
        if (!read_error(recipe, (Span){text, end}, status))
            return false;
    }
    return true;
}

bool stars_prepare_mock(RunFiles *files, Status *status)
{
    const WordPair mock = files->options->mock;
    int64_t count = -1;

    if (!mock.first)
        return true;
    if (strcmp(mock.first, "all") != 0 && !flags_integer("mock-stars", mock.first, 1, MAX_BODIES, &count, status))
        return false;
    if (!*mock.second || path_has_extension(mock.second, ".fits"))
        return fail(status, "--mock-stars writes ECSV or CSV: give it a name such as stars.ecsv");
    files->mock.count = (size_t)count;
    files->mock_path = driver_resolve(files->driver, mock.second, status);
    return files->mock_path && read_errors(&files->mock, files->options->mock_errors, status) &&
           driver_check_output(files->driver, files->mock_path, status);
}

bool stars_write_mock(const RunFiles *files, const Bodies *bodies, Status *status)
{
    const Setup *setup = files->setup;
    Stars stars;
    Output output;

    if (!files->mock_path)
        return true;
    bool ok = mock_catalogue(&stars, &files->mock, bodies, setup->workunit.context.score.sun, setup->inputs.lua.seed,
                             status) &&
              output_open(&output, files->mock_path, status);
    if (ok)
        catalogue_write(output.file, &stars, ecsv_wanted(files->mock_path), driver_provenance(files->driver));
    ok = ok && output_close(&output, status);
    if (ok)
        log_note("Drew %zu stars into %s; they stand for %.15g solar masses", stars.count, files->mock_path,
                 stars.mass);
    free(stars.items);
    return ok;
}
