/* A compensated sum (Neumaier 1974). Start one as `Sum sum = {0}`. */
#ifndef SEPARATION_MODEL_SUM_H
#define SEPARATION_MODEL_SUM_H

#include <math.h>

typedef struct {
    double leading, lost;
} Sum;

static inline void sum_add(Sum *sum, double value)
{
    const double before = sum->leading;
    sum->leading += value;
    sum->lost += fabs(before) >= fabs(value) ? (before - sum->leading) + value : (value - sum->leading) + before;
}

static inline double sum_value(Sum sum)
{
    return isfinite(sum.leading) ? sum.leading + sum.lost : sum.leading;
}

#endif
