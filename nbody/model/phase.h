/* A point in phase space, and the two moves of a leapfrog. */
#ifndef NBODY_MODEL_PHASE_H
#define NBODY_MODEL_PHASE_H

#include "kernels/vec3.h"

typedef struct {
    Vec3 position, velocity;
} Phase;

static inline void phase_drift(Phase *phase, double time)
{
    phase->position = vec3_add(phase->position, vec3_scale(time, phase->velocity));
}

static inline void phase_kick(Phase *phase, Vec3 acceleration, double time)
{
    phase->velocity = vec3_add(phase->velocity, vec3_scale(time, acceleration));
}

static inline bool phase_is_finite(Phase phase)
{
    return vec3_is_finite(phase.position) && vec3_is_finite(phase.velocity);
}

#endif
