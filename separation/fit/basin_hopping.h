/* The scout of a global fit: basin hopping on a surrogate. Each hop takes a model from the shortlist, draws one or more
 * of its streams anew, and climbs from there. */
#ifndef SEPARATION_FIT_BASIN_HOPPING_H
#define SEPARATION_FIT_BASIN_HOPPING_H

#include "common/cpu/pool.h"
#include "common/fit/problem.h"
#include "separation/fit/surrogate.h"

typedef struct {
    const FitPlan *plan;
    const Surrogate *surrogate;
    double nats; /* as in FitProblem */
    Pool *pool;
} BasinHopping;

/* `hopping` must outlive it. */
Scout basin_hopping_scout(BasinHopping *hopping);

#endif
