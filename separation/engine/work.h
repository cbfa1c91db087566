/* The sum over stars, as every back end takes it. */
#ifndef SEPARATION_ENGINE_WORK_H
#define SEPARATION_ENGINE_WORK_H

#include "separation/model/catalogue.h"
#include "separation/model/sky.h"
#include "separation/model/terms.h"

/* What stays the same from one model to the next. */
typedef struct {
    Frame frame;
    Convolution convolution;
    TermKind halo;
    size_t stream_count;
} Shape;

static inline void shape_init(Shape *shape, const Survey *survey, const Model *model)
{
    shape->frame = sky_frame(survey->wedge);
    convolution_init(&shape->convolution, survey->convolve, survey->modfit);
    shape->halo = halo_kind(&model->background);
    shape->stream_count = model->stream_count;
}

/* Each star has a score for each component alone, and then one for all together. */
static inline size_t shape_score_count(const Shape *shape)
{
    return shape->stream_count + 2;
}

static inline size_t shape_term_count(const Shape *shape)
{
    return BACKGROUND_TERMS + shape->stream_count;
}

typedef struct {
    const Term *terms;
    Mixture mixture;
    const MixturePart *components;
} Prediction;

/* Term t's density at star `first + i` belongs at t * stride + place + i of an array that the back end holds. */
typedef struct {
    const Catalogue *stars;
    size_t first, count; /* `first` is a multiple of BLOCK, or for densities alone, of 8 */
    size_t stride, place;
    Prediction prediction;
    const uint8_t *kept; /* for each term, whether the array has its densities already; NULL for none */
    double *sums;        /* for each block of stars, the sums of their scores */
} StarWork;

#endif
