/* What models are compared with, and how. */
#ifndef NBODY_SCORE_COMPARISON_H
#define NBODY_SCORE_COMPARISON_H

#include "nbody/score/ranges.h"

/* It points into what it was made from. */
typedef struct {
    const Histogram *data;
    ComponentSet use;
    ShapeMethod method;
    Rules rules;
    Ranges ranges;
    Momentum target;
} Comparison;

Comparison comparison_of_run(const Histogram *data, const ScoreSettings *settings, const ScoreTargets *targets);

/* The shape is compared by the earth mover's distance. */
Comparison comparison_of_files(const Histogram *data, const Histogram *model, ComponentSet use, Rules rules);

#endif
