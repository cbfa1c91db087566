#include "separation/run/workunit.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/maths/maths.h"
#include "common/text/number.h"
#include "separation/input/stars.h"
#include "separation/model/sky.h"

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

/* Every star counts wherever it is, so another stripe's catalogue would get a plausible score. */
static void warn_of_strays(const StripeWorkunit *workunit, const char *path)
{
    const Survey *survey = &workunit->file.survey;
    const Catalogue *stars = &workunit->stars;
    const Range nu = survey->areas[0].ranges[AXIS_NU];
    const double reach = maths_sin(maths_radians(real_min(90.0, real_max(fabs(nu.min), fabs(nu.max)))));
    const Vec3 pole = sky_frame(survey->wedge).pole;
    size_t strays = 0;
    for (size_t i = 0; i < stars->count; i++)
        strays += fabs(vec3_dot(pole, catalogue_direction(stars, i))) > reach;
    if (2 * strays > stars->count)
        log_warning("%s: %zu of the %zu stars lie outside stripe %d, and are scored all the same", path, strays,
                    stars->count, survey->wedge);
}

bool stripe_workunit_read_stars(StripeWorkunit *workunit, const char *path, Pulse pulse, Status *status)
{
    if (!stars_load(&workunit->stars, path, pulse, status))
        return false;
    warn_of_strays(workunit, path);
    return true;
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
