#include "separation/run/workunit.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/text/number.h"
#include "separation/input/stars.h"
#include "separation/model/coverage.h"

static bool read_sets(StripeWorkunit *workunit, Parameters given, Status *status)
{
    const ParameterFile *file = &workunit->file;
    const size_t size = model_parameter_count(&file->model);
    workunit->stated_parameters = file->ranges ? file->flag_count : given.count > 0 ? size : 0;
    if (given.count % size != 0)
        return fail(status, "found %zu search parameters, expected a multiple of %zu: 2, and 6 for each stream of %s",
                    given.count, size, workunit->text.name);
    if (given.count > 0 && workunit->stated_parameters != size)
        return fail(status, "%s: found %zu optimise flags set, expected %zu, one for each search parameter",
                    workunit->text.name, file->flag_count, size);
    workunit->set_count = size_max(1, given.count / size);
    if (!(workunit->sets = array_new(workunit->set_count * size, sizeof(double), "search parameters", status)))
        return false;
    model_get_parameters(&file->model, workunit->sets);
    for (size_t i = 0; i < given.count; i++)
        if (!number_parse(span_of(given.items[i]), &workunit->sets[i]) || !isfinite(workunit->sets[i]))
            return fail(status, "found %s as search parameter %zu, expected a finite number",
                        span_show(span_of(given.items[i])).text, i + 1);
    return given.count > 0 ? stripe_workunit_check_set(workunit, 0, status)
                           : parameters_check(file, &workunit->text, status);
}

bool stripe_workunit_read(StripeWorkunit *out, const Options *options, const SharedOptions *shared, Pulse pulse,
                          Status *status)
{
    const SandboxOptions sandbox = {.budget_scale = shared->lua_budget, .pulse = pulse};
    const Parameters given = shared->parameters;
    *out = (StripeWorkunit){0};
    if (!text_load(&out->text, options->parameter_file, TEXT_LIMIT_SMALL, status) ||
        !parameters_parse(&out->file, &out->text, &sandbox, given.items, given.count, status))
        return false;
    out->file.survey.modfit = options->modfit;
    out->file.model.background.broken = options->broken;
    return read_sets(out, given, status);
}

/* The likelihood is normalised over the area alone, so stars elsewhere bias it, and with it every fitted value. */
static bool check_coverage(StripeWorkunit *workunit, const Options *options, Status *status)
{
    const Survey *survey = &workunit->file.survey;
    const size_t count = workunit->stars.count;
    Strays strays;
    if (!coverage_find_strays(&workunit->stars, survey, options->drop_outside, &strays, status))
        return false;
    if (strays.outside + strays.cut == 0)
        return true;

    char where[512];
    int length = snprintf(where, sizeof where, "%zu of the %zu stars lie ", strays.outside + strays.cut, count);
    if (strays.outside > 0)
        length += snprintf(where + length, sizeof where - (size_t)length,
                           "outside stripe %d's area (%zu in mu, %zu in nu, %zu in magnitude)%s", survey->wedge,
                           strays.beyond[AXIS_MU], strays.beyond[AXIS_NU], strays.beyond[AXIS_DISTANCE],
                           strays.cut > 0 ? " or " : "");
    if (strays.cut > 0)
        snprintf(where + length, sizeof where - (size_t)length, "inside a cut (%zu)", strays.cut);

    if (workunit->stars.count == 0)
        return fail(status, "%s: %s, so --drop-outside-stars leaves none", options->star_file, where);
    if (options->drop_outside)
        log_note("%s: %s, and are left out", options->star_file, where);
    else
        log_warning("%s: %s. They are scored all the same, which biases the likelihood and any fit; "
                    "--drop-outside-stars leaves them out",
                    options->star_file, where);
    return true;
}

bool stripe_workunit_read_stars(StripeWorkunit *workunit, const Options *options, Pulse pulse, Status *status)
{
    return stars_load(&workunit->stars, options->star_file, options->columns, pulse, status) &&
           check_coverage(workunit, options, status);
}

void stripe_workunit_free(StripeWorkunit *workunit)
{
    text_free(&workunit->text);
    parameters_free(&workunit->file);
    catalogue_free(&workunit->stars);
    free(workunit->sets);
    *workunit = (StripeWorkunit){0};
}

const Model *stripe_workunit_model(StripeWorkunit *workunit, size_t set)
{
    Model *model = &workunit->file.model;
    model_set_parameters(model, workunit->sets + set * model_parameter_count(model));
    return model;
}

bool stripe_workunit_check_set(StripeWorkunit *workunit, size_t set, Status *status)
{
    return model_check(stripe_workunit_model(workunit, set), NULL, status) ||
           fail_within(status, "set %zu of the search parameters", set);
}

Digest stripe_workunit_digest(StripeWorkunit *workunit)
{
    Digest digest = {0};
    survey_digest(&workunit->file.survey, &digest);
    digest_integer(&digest, workunit->set_count);
    for (size_t set = 0; set < workunit->set_count; set++)
        model_digest(stripe_workunit_model(workunit, set), &digest);
    catalogue_digest(&workunit->stars, &digest);
    return digest;
}
