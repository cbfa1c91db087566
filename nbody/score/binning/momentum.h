/* The mean angular momentum of the stream's bodies, without outliers. */
#ifndef NBODY_SCORE_BINNING_MOMENTUM_H
#define NBODY_SCORE_BINNING_MOMENTUM_H

#include "nbody/score/binning/locate.h"
#include "nbody/score/ranges.h"

typedef struct {
    Ranges ranges;
    Clipping clipping;
    double rounds;
    Vec3 *sample; /* room for every light body */
} MomentumMeter;

/* The locator must have kept the bodies' angles. False if no body is left. */
bool momentum_measure(const MomentumMeter *meter, const Locator *locator, size_t light_count, Momentum *momentum);

#endif
