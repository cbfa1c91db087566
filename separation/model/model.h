/* A workunit as plain data: the survey, which a bundle or a fit shares, and the model that is scored against it. */
#ifndef SEPARATION_MODEL_MODEL_H
#define SEPARATION_MODEL_MODEL_H

#include "common/base/status.h"
#include "common/maths/digest.h"
#include "kernels/separation/star.h"
#include "kernels/separation/tile.h"

enum { MAX_STREAMS = 1000, MAX_AREAS = 1000, MAX_MAGNITUDE_STEPS = 1000000, MAX_ANGLE_STEPS = 10000000 };

typedef struct {
    double min, max;
    uint32_t steps;
} Range;

static inline double range_middle(Range range)
{
    return 0.5 * (range.min + range.max);
}

/* Magnitudes, then mu and nu in degrees. */
typedef struct {
    Range ranges[AXES];
} Area;

typedef struct {
    int wedge;
    uint32_t convolve;
    bool modfit;
    Area *areas; /* the footprint, then the cuts */
    size_t area_count;
} Survey;

typedef struct {
    double epsilon, mu, r, theta, phi, sigma;
} Stream;

typedef struct {
    double halo_weight, q;
    double inner_power, outer_power;
    double a, b, c; /* the auxiliary term */
    bool broken;    /* the broken power law stands in for halo, disk and auxiliary term */
} Background;

typedef struct {
    Background background;
    Stream *streams;
    size_t stream_count;
} Model;

/* Each takes a number as a file gave it, and truncates it. */
bool survey_set_wedge(Survey *survey, double wedge, Status *status);
bool survey_set_convolve(Survey *survey, double convolve, Status *status);
bool area_set_range(Area *area, int axis, double min, double max, double steps, Status *status);

/* mu give or take whole turns, as near to the area's middle as can be. */
double area_unwrap(const Area *area, double mu);

/* Whether the place lies in one of the cuts. */
bool survey_is_cut(const Survey *survey, double magnitude, double mu, double nu);

/* The density samples that define one term's integral over the area. */
double area_samples(const Survey *survey, const Area *area);

void survey_digest(const Survey *survey, Digest *digest);

/* The search parameters are the halo's weight and q, then each stream's six in the order of Stream. */
enum { BACKGROUND_PARAMETERS = 2, STREAM_PARAMETERS = 6 };
enum { MAX_PARAMETERS = BACKGROUND_PARAMETERS + STREAM_PARAMETERS * MAX_STREAMS };

static inline Stream stream_of(const double *values)
{
    return (Stream){values[0], values[1], values[2], values[3], values[4], values[5]};
}

static inline size_t model_parameter_count(const Model *model)
{
    return BACKGROUND_PARAMETERS + STREAM_PARAMETERS * model->stream_count;
}

void model_get_parameters(const Model *model, double *values);
void model_set_parameters(Model *model, const double *values);

/* Fails if the model cannot be scored. Then `*culprit`, unless NULL, is the search parameter at or near fault. */
bool model_check(const Model *model, size_t *culprit, Status *status);

void model_digest(const Model *model, Digest *digest);

/* Harmless on a zeroed Model. */
void model_free(Model *model);

#endif
