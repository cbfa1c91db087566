/* How adaptive stepping moves one body. docs/contributors/stepping.md has the scheme. */
#ifndef KERNELS_NBODY_HOP_H
#define KERNELS_NBODY_HOP_H

#include "kernels/nbody/leapfrog.h"
#include "kernels/nbody/pull.h"
#include "kernels/nbody/readback.h"

/* A drift, and then perhaps a kick by the outside forces. */
typedef struct {
    double drift, kick; /* their lengths in time */
    uint64_t kicks;
    double clock; /* for a host field */
    FieldInstant instant;
    Vec3 lmc_centre, frame;
} Hop;

INLINE Real3 hop_advanced(Real3 value, double time, Real3 rate)
{
    return real3_fma(real_of(time), rate, value);
}

/* The outside acceleration but for the field, which is added last. */
INLINE Real3 hop_frame_and_lmc(Vec3 frame, LmcProfile lmc, Vec3 lmc_centre, Real3 at)
{
    return lmc.kind == LMC_NONE ? real3_of(frame) : real3_add(real3_of(frame), lmc_pull(lmc, lmc_centre, at));
}

INLINE Vec3 self_kicked(Vec3 velocity, double time, Vec3 pull)
{
    return vec3_add(velocity, vec3_scale(time, pull));
}

/* What a force's last acceleration is multiplied by, to turn the run's velocity and its straight drift into the state
 * at a tick between two kicks. */
typedef struct {
    double velocity, position;
} Correction;

typedef struct {
    double drift;
    Correction outside, own;
} Reading;

typedef struct {
    Vec3 at, velocity;
    Vec3 outside, pull; /* the accelerations of each force's last kick */
} Flier;

INLINE PhasePoint flier_read(Flier flier, Reading reading)
{
    const Vec3 bend =
        vec3_add(vec3_scale(reading.outside.position, flier.outside), vec3_scale(reading.own.position, flier.pull));
    const Vec3 gain =
        vec3_add(vec3_scale(reading.outside.velocity, flier.outside), vec3_scale(reading.own.velocity, flier.pull));
    const PhasePoint phase = {vec3_add(flier.at, vec3_add(vec3_scale(reading.drift, flier.velocity), bend)),
                              vec3_add(flier.velocity, gain)};
    return phase;
}

#endif
