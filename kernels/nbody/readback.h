/* What a device tells the host about a run. */
#ifndef KERNELS_NBODY_READBACK_H
#define KERNELS_NBODY_READBACK_H

#include "kernels/nbody/tree.h"

#define NEVER 0xffffffffU

/* Kernels change these by integer atomics alone. A tick counts evaluations of the forces, in multiples of 4. */
typedef struct {
    uint32_t doublings; /* of the root's side */
    uint32_t fault;     /* the earliest tick plus its FAULT_*, or NEVER */
    uint32_t incest;    /* the earliest tick, or NEVER */
    uint32_t checksum;  /* of the last export: see phase_checksum */
} Readback;

typedef struct {
    Vec3 position, velocity;
} PhasePoint;

/* Summed over the bodies. Any one wrong bit changes the sum. */
INLINE uint32_t phase_checksum(PhasePoint phase, uint32_t body)
{
    const uint64_t folded = double_bits(phase.position.x) ^ double_bits(phase.position.y) ^
                            double_bits(phase.position.z) ^ double_bits(phase.velocity.x) ^
                            double_bits(phase.velocity.y) ^ double_bits(phase.velocity.z);
    return (uint32_t)(folded ^ folded >> 32) * (2 * body + 1);
}

INLINE uint32_t pull_checksum(Pull pull, uint32_t body)
{
    const PhasePoint words = {pull.acceleration, {pull.omega2, 0.0, 0.0}};
    return phase_checksum(words, body);
}

#endif
