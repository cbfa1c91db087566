/* The dispersion and average of one bin's values, with outliers rejected. */
#ifndef NBODY_SCORE_BINNING_CLIP_H
#define NBODY_SCORE_BINNING_CLIP_H

#include "common/cpu/isa.h"
#include "nbody/score/histogram.h"

/* Fewer values than this have no statistics. */
enum { CLIP_FEWEST = 11 };

typedef struct {
    Measure dispersion, average;
} Statistics;

#define STATISTICS_MISSING ((Statistics){.dispersion = {0.0, 0.0}, .average = {0.0, -1.0}})

/* From a workunit's `IterMax`. */
static inline uint32_t clip_rounds(double given)
{
    return given >= UINT32_MAX ? UINT32_MAX : given >= 1.0 ? (uint32_t)given : 0;
}

typedef struct {
    /* `count` is at least CLIP_FEWEST. */
    Statistics (*run)(const double *values, size_t count, Clipping clipping, uint32_t rounds);
} ClipCode;

LANES_DECLARE(ClipCode, clip_code);

#endif
