/* What the optimisers see of a problem: a box of variables, and a score to maximise in it. */
#ifndef COMMON_FIT_SPACE_H
#define COMMON_FIT_SPACE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

enum { FIT_MAX_VARIABLES = 128 };

typedef struct {
    double at[FIT_MAX_VARIABLES];
} FitPoint;

typedef struct {
    double least, most;
    double period; /* if not 0, the bounds hold a whole one, so a search may leave by one and come back by the other */
    bool rippled;  /* the score is smooth along it only over several standard deviations */
} FitRange;

typedef struct {
    FitRange ranges[FIT_MAX_VARIABLES];
    size_t count;
} FitSpace;

typedef struct {
    /* Larger is better, and NaN is undefined. False asks the caller to give up. */
    bool (*score)(void *context, const FitPoint *point, double *score);
    void *context;
} Objective;

static inline double range_width(FitRange range)
{
    return range.most - range.least;
}

/* What a smooth score's differences near `value` are sized by. Bounds such as 0 to 1e9 only say that there are none. */
static inline double range_scale(FitRange range, double value)
{
    const double most_widths = 400; /* a value near 0 may well have a range of 360 degrees */
    return fmin(range_width(range), most_widths * fmax(1, fabs(value)));
}

/* The same angle within the bounds, or else the nearest value that is. */
static inline double range_confine(FitRange range, double value)
{
    if (range.period > 0 && value > range.most)
        value -= range.period * ceil((value - range.most) / range.period);
    else if (range.period > 0 && value < range.least)
        value += range.period * ceil((range.least - value) / range.period);
    return value > range.most ? range.most : value >= range.least ? value : range.least;
}

static inline bool range_allows(FitRange range, double value)
{
    return range.period > 0 || (value >= range.least && value <= range.most);
}

static inline void space_confine(const FitSpace *space, FitPoint *point)
{
    for (size_t i = 0; i < space->count; i++)
        point->at[i] = range_confine(space->ranges[i], point->at[i]);
}

/* An objective is never asked about a point outside the bounds. */
static inline bool objective_at(Objective objective, const FitSpace *space, FitPoint *point, double *score)
{
    space_confine(space, point);
    return objective.score(objective.context, point, score);
}

static inline bool score_is_better(double score, double than)
{
    return score > than || (isnan(than) && !isnan(score));
}

#endif
