/* The ways in which the host works out self-gravity, each compiled for every instruction set. */
#ifndef NBODY_ENGINE_CPU_PULLERS_H
#define NBODY_ENGINE_CPU_PULLERS_H

#include "nbody/engine/tree.h"

/* Runs of bodies start at a multiple of this. */
enum { PULL_RUN = 128 };

typedef struct {
    /* Sets pulls[0 ...] for the sorted bodies first to end - 1, at most PULL_RUN, and `omegas` likewise if the
     * rule sums them. Returns whether it met incest. */
    bool (*pull)(const Tree *tree, uint32_t first, uint32_t end, Vec3 *pulls, double *omegas);
} Puller;

LANES_DECLARE(Puller, direct_puller);
LANES_DECLARE(Puller, reference_puller);
LANES_DECLARE(Puller, fast_puller);

#endif
