/* The two halves of a step, and what acts on a body besides the others. */
#ifndef KERNELS_NBODY_LEAPFROG_H
#define KERNELS_NBODY_LEAPFROG_H

#include "kernels/nbody/field/field.h"
#include "kernels/nbody/field/lmc.h"
#include "kernels/nbody/tree.h"

typedef struct {
    Vec3 frame;
    double duration; /* of the whole step; 0 for no kick at all */
} Kick;

typedef struct {
    FieldInstant instant;
    Vec3 lmc_centre;
    LmcProfile lmc;
    uint64_t has_field;
} Outside;

INLINE Vec3 kicked(Vec3 velocity, Vec3 acceleration, Kick kick)
{
    if (kick.duration == 0.0)
        return velocity;
    return vec3_add(velocity, vec3_scale(0.5 * kick.duration, vec3_add(acceleration, kick.frame)));
}

INLINE Vec3 drifted(Vec3 at, Vec3 velocity, Kick kick)
{
    return vec3_add(at, vec3_scale(kick.duration, velocity));
}

INLINE Real3 add_outside(Real3 acceleration, Outside outside, GLOBAL const FieldModel *model,
                         GLOBAL const double *tables, Real3 at)
{
    if (outside.has_field)
        acceleration = real3_add(acceleration, field_acceleration(model, tables, outside.instant, at));
    if (outside.lmc.kind != LMC_NONE)
        acceleration = real3_add(acceleration, lmc_pull(outside.lmc, outside.lmc_centre, at));
    return acceleration;
}

#endif
