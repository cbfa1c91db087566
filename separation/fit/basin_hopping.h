/* The scout of a global fit: basin hopping on a sketch. Each trial takes a model from the shortlist, draws one or more
 * of its streams anew, and climbs from there. */
#ifndef SEPARATION_FIT_BASIN_HOPPING_H
#define SEPARATION_FIT_BASIN_HOPPING_H

#include "common/cpu/pool.h"
#include "common/fit/problem.h"
#include "separation/fit/surrogate.h"

typedef struct {
    const FitPlan *plan;
    const Sketch *sketch;
    double nats; /* as in FitProblem */
    Pool *pool;
} Explorer;

/* The explorer must outlive it. */
Scout explorer_scout(Explorer *explorer);

#endif
