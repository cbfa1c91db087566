/* The Large Magellanic Cloud: a rigid sphere that orbits in the field, slowed by dynamical friction.
 * Bodies do not act on it, so the host moves it alone. */
#ifndef NBODY_MODEL_LMC_H
#define NBODY_MODEL_LMC_H

#include "kernels/nbody/field/lmc.h"
#include "nbody/field/galaxy.h"
#include "nbody/model/phase.h"
#include "nbody/rules.h"

typedef struct {
    LmcProfile profile;
    double coulomb_log; /* ln Lambda itself, or from the rules of 1.95 the length that it varies with */
    bool friction;
    Rules rules;
} Lmc;

/* The kind of profile that an `LMCfunction` stands for, or LMC_NONE. */
uint64_t lmc_kind_of(double function);

bool lmc_check(const Lmc *lmc, Status *status);

/* What orbit_reverse_with_lmc leaves for the run. */
typedef struct {
    Phase start;
    Vec3 *frames;       /* the frame term for each step; released with free */
    size_t frame_count; /* at least 1 */
} LmcTrack;

/* An index past the end reads the last entry. */
Vec3 lmc_track_frame(const LmcTrack *track, uint64_t step);

/* What everything feels because the frame stays on the Milky Way, which the LMC at that position pulls. */
Vec3 lmc_frame_term(const Lmc *lmc, Vec3 position);

/* The field's pull, and friction if it is on. Fails where friction meets a negative density, or none. */
bool lmc_acceleration(const Lmc *lmc, const Galaxy *galaxy, Epoch when, Phase at, Vec3 *out, Status *status);

/* The whole of the LMC's part in step n of a run, given t_n and the frame terms n and n + 1. The bodies'
 * accelerations in that step are then taken at its new position. */
bool lmc_step(const Lmc *lmc, const Galaxy *galaxy, Epoch when, double duration, Vec3 frame_before, Vec3 frame_after,
              Phase *phase, Status *status);

#endif
