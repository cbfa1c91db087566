/* The penalty for the shape of the counts, by the earth mover's distance. */
#ifndef NBODY_SCORE_EMD_EMD_H
#define NBODY_SCORE_EMD_EMD_H

#include "common/cpu/isa.h"
#include "nbody/score/comparison.h"

typedef struct Emd Emd;

/* Room to compare histograms of so many bins. NULL on failure. */
Emd *emd_new(size_t bins, Isa isa, Status *status);
void emd_free(Emd *emd);

/* The model must have the data's binning, and both must have counts. */
double emd_penalty(Emd *emd, const Comparison *comparison, const Histogram *model);

/* What in the ranges or their counts makes the penalty undefined, or NULL. */
const char *emd_fault(const Comparison *comparison, const Histogram *model);

#endif
