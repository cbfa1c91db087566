/* The mean and the intrinsic dispersion of measurements that have errors and weights. */
#ifndef NBODY_SCORE_BINNING_SAMPLE_H
#define NBODY_SCORE_BINNING_SAMPLE_H

#include "common/cpu/isa.h"
#include "nbody/score/binning/clip.h"

/* One quantity's values in one bin. An error of 0 is unknown, unless all are. */
typedef struct {
    double *values, *errors, *weights;
    size_t count;
} Sample;

/* For errors that grow with the value, as a distance's do. As they stand, they would favour the low values. */
void sample_even_out_relative_errors(Sample *sample);

/* Without errors and weights, they are a model's own to the bit. It may change the sample. */
Statistics sample_statistics(Sample *sample, Clipping clipping, uint32_t rounds, Isa isa);

#endif
