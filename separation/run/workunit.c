#include "separation/run/workunit.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/text/ecsv.h"
#include "common/text/number.h"
#include "separation/input/stars.h"
#include "separation/model/coverage.h"

static const struct {
    const char *name, *unit;
    double period;
} kinds[BACKGROUND_PARAMETERS + STREAM_PARAMETERS] = {
    {"f", "", 0},    {"q", "", 0},         {"epsilon", "", 0},     {"mu", "deg", 0},
    {"r", "kpc", 0}, {"theta", "rad", PI}, {"phi", "rad", 2 * PI}, {"sigma", "kpc", 0},
};

static void describe_parameter(const StripeWorkunit *workunit, size_t index, FitParameter *parameter)
{
    const SearchRange range = workunit->file.ranges ? workunit->file.ranges[index] : (SearchRange){0};
    const size_t stream = index < BACKGROUND_PARAMETERS ? 0 : (index - BACKGROUND_PARAMETERS) / STREAM_PARAMETERS;
    const size_t kind = index - stream * STREAM_PARAMETERS;

    *parameter = (FitParameter){.value = workunit->sets[index],
                                .varies = range.optimise,
                                .least = range.min,
                                .most = range.max,
                                .period = kinds[kind].period};
    snprintf(parameter->unit, sizeof parameter->unit, "%s", kinds[kind].unit);
    if (index < BACKGROUND_PARAMETERS)
        snprintf(parameter->name, sizeof parameter->name, "%s", kinds[kind].name);
    else
        snprintf(parameter->name, sizeof parameter->name, "%s_%zu", kinds[kind].name, stream + 1);
}

/* --set changes every set of a bundle. */
static bool apply_settings(StripeWorkunit *workunit, const WordList *settings, Status *status)
{
    const size_t size = model_parameter_count(&workunit->file.model);
    if (!(workunit->parameters = array_new(size, sizeof(FitParameter), "parameters", status)))
        return false;
    for (size_t i = 0; i < size; i++)
        describe_parameter(workunit, i, &workunit->parameters[i]);
    for (size_t i = 0, index; i < settings->count; i++) {
        if (!parameter_set(workunit->parameters, size, settings->items[i], &index, status))
            return false;
        for (size_t set = 0; set < workunit->set_count; set++)
            workunit->sets[set * size + index] = workunit->parameters[index].value;
    }
    return true;
}

static bool read_sets(StripeWorkunit *workunit, Parameters given, const WordList *settings, Status *status)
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
    if (!apply_settings(workunit, settings, status))
        return false;
    return given.count + settings->count > 0 ? stripe_workunit_check_set(workunit, 0, status)
                                             : parameters_check(file, &workunit->text, status);
}

bool stripe_workunit_parse(StripeWorkunit *out, const Options *options, const SharedOptions *shared, Pulse pulse,
                           Status *status)
{
    const SandboxOptions sandbox = {.budget_scale = shared->lua_budget, .pulse = pulse, .quiet = options->is_quiet};
    const Parameters given = shared->parameters;
    if (!parameters_parse(&out->file, &out->text, &sandbox, given.items, given.count, status))
        return false;
    out->file.survey.modfit = options->modfit;
    out->file.model.background.broken = options->broken;
    return read_sets(out, given, &shared->settings, status);
}

bool stripe_workunit_read(StripeWorkunit *out, const Options *options, const SharedOptions *shared, Pulse pulse,
                          Status *status)
{
    *out = (StripeWorkunit){0};
    return text_load(&out->text, options->parameter_file, TEXT_LIMIT_SMALL, status) &&
           stripe_workunit_parse(out, options, shared, pulse, status);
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

bool stripe_workunit_parse_stars(StripeWorkunit *workunit, const Options *options, Pulse pulse, Status *status)
{
    const bool ok = columns_check_choices(options->columns, &stars_columns, 1, status) &&
                    stars_parse(&workunit->stars, &workunit->star_text, options->columns, pulse, status);
    if (!options->labels || !ecsv_wanted(options->labels))
        text_free(&workunit->star_text);
    return ok && check_coverage(workunit, options, status);
}

bool stripe_workunit_read_stars(StripeWorkunit *workunit, const Options *options, Pulse pulse, Status *status)
{
    return text_load(&workunit->star_text, options->star_file, TEXT_LIMIT_TABLE, status) &&
           stripe_workunit_parse_stars(workunit, options, pulse, status);
}

void stripe_workunit_free(StripeWorkunit *workunit)
{
    text_free(&workunit->text);
    parameters_free(&workunit->file);
    catalogue_free(&workunit->stars);
    text_free(&workunit->star_text);
    free(workunit->parameters);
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
