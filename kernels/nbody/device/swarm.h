/* What the kernels of swarm.cl are told, and what they send back. */
#ifndef KERNELS_NBODY_DEVICE_SWARM_H
#define KERNELS_NBODY_DEVICE_SWARM_H

#include "kernels/nbody/hop.h"

#define LEG_HOPS 6 /* a kernel's arguments may be limited to 1,024 bytes */
#define SOUNDED_BODIES 192

/* One launch of `fly`: the self kick that is owed, if any, and then the hops. */
typedef struct {
    Hop hops[LEG_HOPS];
    LmcProfile lmc;
    double self_kick, base_side;
    uint32_t count, hop_count, doublings;
    uint8_t owes_kick, has_field, has_tree, leaves_places;
} Leg;

/* The largest omega^2 among one work-group's bodies. The complement shows damage on the way. */
typedef struct {
    double omega2;
    uint64_t complement;
} GroupPeak;

/* All that the host needs of an evaluation. A GroupPeak for each work-group follows it. */
typedef struct {
    Readback readback;
    Flier fliers[SOUNDED_BODIES];
} Sounding;

/* A state's PhasePoints follow it. The checksum runs on over all the states that are read. */
typedef struct {
    uint32_t checksum, unused;
} StateHeader;

#endif
