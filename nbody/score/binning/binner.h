/* Bodies to a histogram, again and again, with no allocation after the first. */
#ifndef NBODY_SCORE_BINNING_BINNER_H
#define NBODY_SCORE_BINNING_BINNER_H

#include "nbody/score/scorer.h"

typedef struct Binner Binner;

/* NULL on failure. */
Binner *binner_new(const ScorerSetup *setup, const Bodies *bodies, Status *status);
void binner_free(Binner *binner);

/* The histogram is the binner's. Its counts are always made; the columns of components not `wanted` may be stale. */
const Histogram *binner_run(Binner *binner, const Body *bodies, ComponentSet wanted);

#endif
