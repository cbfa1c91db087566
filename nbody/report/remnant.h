/* The part of a set of bodies that is bound by its own gravity. */
#ifndef NBODY_REPORT_REMNANT_H
#define NBODY_REPORT_REMNANT_H

#include "common/cpu/isa.h"
#include "common/cpu/pool.h"
#include "kernels/nbody/softening.h"
#include "nbody/body.h"

/* Kinetic energy is taken about the centre of mass; potential energy is that of the bodies' pull on one another. */
typedef struct {
    double kinetic, potential;
} Energy;

/* Nothing but doubles, which lets a checkpoint hold it as it is. */
typedef struct {
    double light_mass, dark_mass;
    Vec3 centre; /* of mass; not a number if nothing is bound */
    Energy energy;
    Energy whole; /* of all the bodies, bound or not */
} Remnant;

typedef struct RemnantFinder RemnantFinder;

/* For `count` bodies, at a cost that grows with its square. NULL on failure. */
RemnantFinder *remnant_finder_new(size_t count, Softening eps2, Pool *pool, Isa isa, Status *status);
void remnant_finder_free(RemnantFinder *finder);

/* Drops the bodies that could escape from the rest, again and again, starting in the frame of the deepest clump. */
Remnant remnant_find(RemnantFinder *finder, const Body *bodies);

#endif
