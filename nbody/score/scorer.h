/* Turns the states of one simulation into histograms and scores. Results depend on the bodies alone: not on
 * threads, instruction set or earlier calls. So a best state's histogram can be made again from its bodies. */
#ifndef NBODY_SCORE_SCORER_H
#define NBODY_SCORE_SCORER_H

#include "common/cpu/isa.h"
#include "common/cpu/pool.h"
#include "nbody/body.h"
#include "nbody/score/score.h"

typedef struct Scorer Scorer;

/* `data` and `pool` must outlive the scorer. */
typedef struct {
    HistogramParams params;
    ScoreSettings settings;
    ScoreTargets targets;
    const Histogram *data; /* NULL if only histograms are wanted */
    Pool *pool;
    Isa isa;
} ScorerSetup;

/* It notes the bodies' number, masses and which are dark; later states must agree in those. NULL on failure. */
Scorer *scorer_new(const ScorerSetup *setup, const Bodies *bodies, Status *status);
void scorer_free(Scorer *scorer);

/* The state's whole histogram, which is the scorer's and lasts until the next call on it. */
const Histogram *scorer_histogram(Scorer *scorer, const Body *bodies);

/* The state's score against the data. The total is undefined or at most SCORE_WORST, and 0 becomes SCORE_BEST.
 * It is cheap enough for every step: it computes only what the score needs, and allocates nothing. */
Score scorer_score(Scorer *scorer, const Body *bodies);

#endif
