/* The depth of the potential well at each body, by direct summation. */
#ifndef NBODY_REPORT_DEPTH_H
#define NBODY_REPORT_DEPTH_H

#include "common/cpu/isa.h"
#include "kernels/nbody/softening.h"
#include "nbody/body.h"

/* Adds to each target's depth `sign` times that of the sources' softened wells, leaving out any at its very place. */
typedef struct {
    const Body *targets, *sources;
    size_t source_count;
    Softening eps2;
    double sign;
    double *depths;
} DepthJob;

typedef struct {
    void (*run)(void *job, size_t first, size_t end, unsigned worker); /* a PoolTask over the targets */
} DepthCode;

LANES_DECLARE(DepthCode, depth_code);

#endif
