/* The optimisers, which are the only callers of NLopt. Any number may run at once, on threads of their own. Each moves
 * `best` to the best point that it has seen, however it ends, and is false if the objective or memory gave out. */
#ifndef COMMON_FIT_OPTIMISE_H
#define COMMON_FIT_OPTIMISE_H

#include "common/fit/space.h"
#include "common/maths/random.h"

typedef struct {
    FitPoint point;
    double score;
} Candidate;

/* From the point in `best` to the nearest maximum of a smooth log-likelihood (see FitProblem for `nats`), by a
 * quasi-Newton method on finite differences. It ends once a fresh start gains less than `tolerance` nats. Variables are
 * probed in order and one at a time, which suits an objective that keeps what it can from the point before. */
bool optimise_climb(const FitSpace *space, Objective objective, double nats, double tolerance, Candidate *best);

/* For a noisy score: simplex searches from the best point so far, each wide enough to see past the noise, until
 * the objective stops them. `best` must hold a point and its score. */
bool optimise_wander(const FitSpace *space, Objective objective, Random *random, Candidate *best);

/* Samples the box within `reach` (a share of each range) of the point in `best`, most densely where it scores well. */
bool optimise_sample(const FitSpace *space, Objective objective, double reach, size_t evaluations, Candidate *best);

#endif
