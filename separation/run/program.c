#include "separation/run/program.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/base/output.h"
#include "common/base/system.h"
#include "common/text/number.h"
#include "separation/likelihood/mock.h"
#include "separation/likelihood/self_test.h"
#include "separation/run/bundle.h"
#include "separation/run/fit.h"
#include "separation/run/problem.h"

static bool draw_stars(Driver *driver, Mock *mock, size_t count, const char *path, FILE *file, Status *status)
{
    static const EcsvColumn columns[] = {
        {"l", "deg", "Galactic longitude", false},
        {"b", "deg", "Galactic latitude", false},
        {"r", "kpc", "distance at absolute magnitude 4.2", false},
        {"component", NULL, "the stream that the star was drawn from, or 0 for the background", true},
    };
    const EcsvTable table = {
        .columns = columns, .column_count = COUNT_OF(columns), .provenance = driver_provenance(driver)};
    const bool ecsv = ecsv_wanted(path);
    if (ecsv)
        ecsv_write_header(file, &table);
    else
        fprintf(file, "%zu\n", count);
    for (size_t i = 0; i < count; i++) {
        MockStar star;
        if (!mock_draw(mock, driver_pulse(driver), &star, status))
            return false;
        if (ecsv)
            ecsv_write_row(file, &table, (const double[]){star.l, star.b, star.r, (double)star.component});
        else
            fprintf(file, "%.6f %.6f %.6f\n", star.l, star.b, star.r);
    }
    return true;
}

static bool check_mock_flags(const Options *options, const SharedOptions *shared, Status *status)
{
    if (fit_is_wanted(&shared->fit))
        return fail(status, "--mock-stars only draws stars: fit or scan them in a second run");
    if ((options->labels && *options->labels) || options->likelihood_text || shared->result || shared->validate ||
        shared->report || shared->estimate)
        return fail(status, "--mock-stars only draws stars: leave -o, -t, --result, --validate, --report and "
                            "--estimate to a second run");
    return *options->mock.second || fail(status, "--mock-stars needs the name of a file, and found an empty one");
}

static bool write_mock(Driver *driver, const Options *options, StripeWorkunit *workunit, Status *status)
{
    int64_t count = 0;
    if (!check_mock_flags(options, driver_options(driver), status) ||
        !flags_integer("mock-stars", options->mock.first, 1, MAX_STARS, &count, status))
        return false;
    if (workunit->set_count > 1)
        return fail(status, "--mock-stars draws from one set of parameters, and there are %zu", workunit->set_count);
    Result *result = driver_result(driver);
    result->has_seed = true;
    result->seed = driver_seed(driver);
    result->inputs = stripe_workunit_digest(workunit);

    const char *path = driver_resolve(driver, options->mock.second, status);
    Output output;
    /* The star file is not read, and is the usual name to give. */
    if (path && system_same_file(path, options->parameter_file))
        return fail(status, "writing %s would overwrite an input", path);
    if (!path || !output_open(&output, path, status))
        return false;
    Mock *mock = mock_new(&workunit->file.survey, stripe_workunit_model(workunit, 0), result->seed, status);
    const bool drawn = mock && draw_stars(driver, mock, (size_t)count, path, output.file, status);
    mock_free(mock);
    if (!drawn)
        output_discard(&output);
    if (!drawn || !output_close(&output, status))
        return false;
    log_note("Drew %zu stars with seed %u into %s", (size_t)count, (unsigned)result->seed, path);
    return true;
}

static void print_parameters(const StripeWorkunit *workunit)
{
    const size_t size = model_parameter_count(&workunit->file.model), count = workunit->set_count * size;
    driver_print_parameter_count(count);
    for (size_t i = 0; i < count; i++)
        driver_print_parameter(&workunit->parameters[i % size], number_format(workunit->sets[i]).text);
}

static bool score(Driver *driver, const Options *options, StripeWorkunit *workunit, Status *status)
{
    const double mark = system_seconds();
    if (!stripe_workunit_read_stars(workunit, options, driver_pulse(driver), status))
        return false;
    profile_phase(backend_profile(driver_backend(driver)), "reading stars", mark);
    if (fit_is_wanted(&driver_options(driver)->fit))
        return separation_fit(driver, options, workunit, status);
    if (!driver_options(driver)->estimate)
        return bundle_run(driver, options, workunit, status);
    const Estimate estimate = bundle_estimate(options, workunit);
    driver_print_estimate(&estimate);
    print_parameters(workunit);
    return true;
}

static bool run(Driver *driver, const void *own, Status *status)
{
    const Options *options = own;
    StripeWorkunit workunit;
    const bool ok = stripe_workunit_read(&workunit, options, driver_options(driver), driver_pulse(driver), status) &&
                    (options->mock.first ? write_mock : score)(driver, options, &workunit, status);
    stripe_workunit_free(&workunit);
    return ok;
}

Program separation_program(void)
{
    return (Program){.syntax = options_syntax(),
                     .base_revision = STRIPE_BASE_REVISION,
                     .newest_revision = STRIPE_CROSSING_REVISION,
                     .checkpoint = "separation_checkpoint",
                     .configure = options_configure,
                     .self_test = separation_self_test,
                     .run = run};
}
