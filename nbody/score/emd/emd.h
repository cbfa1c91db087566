/* The penalty for the shape of the counts, by the earth mover's distance. */
#ifndef NBODY_SCORE_EMD_EMD_H
#define NBODY_SCORE_EMD_EMD_H

#include "common/cpu/isa.h"
#include "nbody/score/histogram.h"

typedef struct Emd Emd;

/* `data` must outlive it. NULL on failure. */
Emd *emd_new(const Histogram *data, Isa isa, Status *status);
void emd_free(Emd *emd);

/* The model must have the data's binning, and both must have counts. */
double emd_penalty(Emd *emd, const Histogram *model);

/* What in the ranges or their counts makes the penalty undefined, or NULL. */
const char *emd_fault(const Histogram *data, const Histogram *model);

/* The data's rounded counts, summed over all its ranges. */
double emd_counts_in_ranges(const Histogram *data);

#endif
