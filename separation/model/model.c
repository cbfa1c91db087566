#include "separation/model/model.h"

#include <stdlib.h>

#include "common/base/array.h"

static const struct {
    const char *name;
    size_t offset;
} stream_members[STREAM_PARAMETERS] = {
    {"epsilon", offsetof(Stream, epsilon)}, {"mu", offsetof(Stream, mu)},   {"r", offsetof(Stream, r)},
    {"theta", offsetof(Stream, theta)},     {"phi", offsetof(Stream, phi)}, {"sigma", offsetof(Stream, sigma)},
};

static double *stream_member(Stream *stream, size_t index)
{
    return (double *)((char *)stream + stream_members[index].offset);
}

bool survey_set_wedge(Survey *survey, double wedge, Status *status)
{
    if (!(wedge >= 1.0 && wedge < 87.0))
        return fail(status, "found wedge %g, expected a stripe number from 1 to 86", wedge);
    survey->wedge = (int)wedge;
    return true;
}

bool survey_set_convolve(Survey *survey, double convolve, Status *status)
{
    if (!(convolve >= 2.0 && convolve < (double)MAX_CONVOLVE + 1.0) || (uint32_t)convolve % 2 != 0)
        return fail(status, "found convolve %g, expected an even number from 2 to %d", convolve, MAX_CONVOLVE);
    survey->convolve = (uint32_t)convolve;
    return true;
}

bool area_set_range(Area *area, int axis, double min, double max, double steps, Status *status)
{
    static const char *const names[AXES] = {"r", "mu", "nu"};
    const int most = axis == AXIS_DISTANCE ? MAX_MAGNITUDE_STEPS : MAX_ANGLE_STEPS;
    if (!isfinite(max - min))
        return fail(status, "found %s from %g to %g, expected a finite range", names[axis], min, max);
    if (!(steps >= 1.0 && steps < most + 1.0))
        return fail(status, "found %g steps in %s, expected 1 to %d", steps, names[axis], most);
    area->ranges[axis] = (Range){min, max, (uint32_t)steps};
    return true;
}

double area_unwrap(const Area *area, double mu)
{
    return mu + 360.0 * round((range_middle(area->ranges[AXIS_MU]) - mu) / 360.0);
}

static bool area_contains(const Area *area, double magnitude, double mu, double nu)
{
    const double values[AXES] = {magnitude, area_unwrap(area, mu), nu};
    for (int axis = 0; axis < AXES; axis++)
        if (!((values[axis] - area->ranges[axis].min) * (values[axis] - area->ranges[axis].max) <= 0.0))
            return false;
    return true;
}

bool survey_is_cut(const Survey *survey, double magnitude, double mu, double nu)
{
    for (size_t i = 1; i < survey->area_count; i++)
        if (area_contains(&survey->areas[i], magnitude, mu, nu))
            return true;
    return false;
}

double area_samples(const Survey *survey, const Area *area)
{
    double samples = survey->convolve;
    for (int axis = 0; axis < AXES; axis++)
        samples *= area->ranges[axis].steps;
    return samples;
}

void survey_digest(const Survey *survey, Digest *digest)
{
    digest_integer(digest, (uint64_t)survey->wedge);
    digest_integer(digest, survey->convolve);
    digest_integer(digest, survey->modfit);
    digest_integer(digest, survey->area_count);
    for (size_t i = 0; i < survey->area_count; i++)
        for (int axis = 0; axis < AXES; axis++) {
            const Range *range = &survey->areas[i].ranges[axis];
            digest_double(digest, range->min);
            digest_double(digest, range->max);
            digest_integer(digest, range->steps);
        }
}

void model_get_parameters(const Model *model, double *values)
{
    *values++ = model->background.halo_weight;
    *values++ = model->background.q;
    for (size_t j = 0; j < model->stream_count; j++)
        for (size_t i = 0; i < STREAM_PARAMETERS; i++)
            *values++ = *stream_member(&model->streams[j], i);
}

void model_set_parameters(Model *model, const double *values)
{
    model->background.halo_weight = *values++;
    model->background.q = *values++;
    for (size_t j = 0; j < model->stream_count; j++)
        for (size_t i = 0; i < STREAM_PARAMETERS; i++)
            *stream_member(&model->streams[j], i) = *values++;
}

bool model_check(const Model *model, size_t *culprit, Status *status)
{
    const Background *background = &model->background;
    size_t unwanted = 0, *index = culprit ? culprit : &unwanted;
    *index = 0;
    if (!(background->halo_weight >= 0.0 && background->halo_weight <= 1.0))
        return fail(status, "found a background weight of %g, expected one from 0 to 1", background->halo_weight);
    *index = 1;
    if (background->q == 0.0 || !isfinite(background->q))
        return fail(status, "found q = %g, expected a finite number other than 0", background->q);
    if (!isfinite(background->inner_power) || !isfinite(background->outer_power) || !isfinite(background->a) ||
        !isfinite(background->b) || !isfinite(background->c))
        return fail(status, "the background's powers and its a, b and c must be finite");
    for (size_t j = 0; j < model->stream_count; j++) {
        for (size_t i = 0; i < STREAM_PARAMETERS; i++) {
            const double value = *stream_member(&model->streams[j], i);
            ++*index;
            if (!isfinite(value))
                return fail(status, "stream %zu: found %s = %g, expected a finite number", j + 1,
                            stream_members[i].name, value);
        }
        if (model->streams[j].sigma == 0.0)
            return fail(status, "stream %zu: found sigma = 0, expected a width", j + 1);
    }
    return true;
}

void model_digest(const Model *model, Digest *digest)
{
    const Background *background = &model->background;
    const double values[] = {
        background->halo_weight, background->q, background->inner_power, background->outer_power, background->a,
        background->b,           background->c};
    digest_doubles(digest, values, COUNT_OF(values));
    digest_integer(digest, background->broken);
    digest_integer(digest, model->stream_count);
    for (size_t j = 0; j < model->stream_count; j++)
        for (size_t i = 0; i < STREAM_PARAMETERS; i++)
            digest_double(digest, *stream_member(&model->streams[j], i));
}

void model_free(Model *model)
{
    free(model->streams);
    *model = (Model){0};
}
