/* Orbits of single points, by which a workunit finds where its dwarf began. Each function checks its numbers. */
#ifndef NBODY_MODEL_ORBIT_H
#define NBODY_MODEL_ORBIT_H

#include "nbody/model/lmc.h"
#include "nbody/model/work.h"

/* Leapfrog steps from the present, for as long as the clock has not passed `duration`. */
typedef struct {
    double duration, step; /* a workunit's `tstop` and `dt` */
    bool forward;
} Leg;

/* A line of PrintReverseOrbit's files: x y z l b d vx vy vz, with the velocity negated on a backward leg. */
enum { ORBIT_COLUMNS = 9 };
typedef struct {
    bool (*write)(void *context, const double columns[ORBIT_COLUMNS], Status *status);
    void *context;
} OrbitPrinter;

/* Moves `phase` to the end of the leg. The printer, unless NULL, gets a line after each step.
 * reverseOrbit is one backward leg; PrintReverseOrbit is that, and a forward one from the same start. */
bool orbit_follow(const Galaxy *galaxy, Leg leg, Phase *phase, const OrbitPrinter *printer, Pulse pulse,
                  Status *status);
double orbit_follow_cost(const Galaxy *galaxy, Leg leg); /* without the printer's */

/* The steps that a leg makes, give or take one for rounding; 0 if it is refused. */
double orbit_steps(Leg leg);

/* reverseOrbit_LMC's arguments. */
typedef struct {
    Phase dwarf, cloud; /* at present */
    Lmc lmc;
    double back, forward, step; /* `tstop`, `ftime` and `dt` */
} LmcOrbit;

/* Gives the dwarf and the LMC (`track->start`) at the end of the backward leg. On failure `track` is untouched.
 * The track takes a Vec3 for every ten steps. */
bool orbit_reverse_with_lmc(const Galaxy *galaxy, const LmcOrbit *orbit, Phase *dwarf, LmcTrack *track, Pulse pulse,
                            Status *status);
double orbit_reverse_with_lmc_cost(const Galaxy *galaxy, const LmcOrbit *orbit);

#endif
