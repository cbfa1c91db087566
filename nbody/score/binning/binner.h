/* Bodies to a histogram, again and again, with no allocation after the first. */
#ifndef NBODY_SCORE_BINNING_BINNER_H
#define NBODY_SCORE_BINNING_BINNER_H

#include "nbody/score/scorer.h"

typedef struct Binner Binner;

/* Bit c stands for column c. */
typedef unsigned ColumnSet;
enum { ALL_COLUMNS = (1 << HISTOGRAM_COLUMNS) - 1 };

/* NULL on failure. */
Binner *binner_new(const ScorerSetup *setup, const Bodies *bodies, Status *status);
void binner_free(Binner *binner);

/* The histogram is the binner's. Its counts are always made; other columns that are not `wanted` may be stale. */
const Histogram *binner_run(Binner *binner, const Body *bodies, ColumnSet wanted);

#endif
