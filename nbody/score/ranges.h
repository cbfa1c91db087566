/* The ranges of lambda that a score covers, each on its own. */
#ifndef NBODY_SCORE_RANGES_H
#define NBODY_SCORE_RANGES_H

#include "nbody/score/histogram.h"

typedef struct {
    double start, end;
} LambdaRange;

typedef enum { RANGES_OF_MODEL, RANGES_OF_DATA, RANGES_BY_DEFAULT } RangeSource;

/* It points to the limits that it was chosen from. */
typedef struct {
    RangeSource source;
    size_t count; /* at least 1 */
    const double *limits;
    LambdaRange whole; /* the one range, by default */
} Ranges;

/* The model's if it has two limits or more, else the data's, else the default of the rules. */
Ranges ranges_choose(const double *model_limits, size_t model_limit_count, const Histogram *data, Rules rules);

LambdaRange ranges_at(const Ranges *ranges, size_t index);

static inline bool range_holds(LambdaRange range, const HistogramBin *data_bin)
{
    return data_bin->used && range.start <= data_bin->lambda && data_bin->lambda <= range.end;
}

/* The rounded counts of `side`, which is the data or a model. The data's centres pick the bins of either. */
double range_counts(LambdaRange range, const Histogram *data, const Histogram *side);

/* The data's, summed over all the ranges. */
double ranges_counts(const Ranges *ranges, const Histogram *data);

/* From the centre of the first bin that it holds to that of the last. */
double range_span(LambdaRange range, const Histogram *data);

#endif
