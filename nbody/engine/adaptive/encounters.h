/* Encounters, which omega^2 cannot foresee: between two kicks, one clump may pass through another, or the Galaxy's
 * tide may reshape it. */
#ifndef NBODY_ENGINE_ADAPTIVE_ENCOUNTERS_H
#define NBODY_ENGINE_ADAPTIVE_ENCOUNTERS_H

#include "nbody/engine/adaptive/swarm.h"

enum { ENCOUNTER_SAMPLE = 96, ENCOUNTER_BODIES = 2 * ENCOUNTER_SAMPLE };

/* A few bodies that stand for all: sources, each with the same share of the mass, and then as many targets. */
typedef struct {
    uint32_t bodies[ENCOUNTER_BODIES];
    double source_mass, eps2;
} Encounters;

Encounters encounters_of(const Body *bodies, size_t count, Softening eps2);

/* The time in which the tide, or the passes that would come within `horizon`, change the pull. It may be infinite.
 * The swarm holds the sample's bodies. */
double encounters_time(const Encounters *sample, const Swarm *swarm, double horizon, Pool *pool);

#endif
