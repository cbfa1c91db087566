/* The pull of the Milky Way and of the LMC, in every dialect. nbody/field/field.h prepares the arguments. */
#ifndef KERNELS_NBODY_FIELD_FIELD_H
#define KERNELS_NBODY_FIELD_FIELD_H

#include "kernels/nbody/field/caustic.h"
#include "kernels/nbody/field/disks.h"
#include "kernels/nbody/field/spheres.h"
#include "kernels/nbody/field/tabulated.h"

INLINE FieldSample field_part_sample(GLOBAL const FieldPart *part, GLOBAL const double *tables, FieldInstant now,
                                     Real3 at)
{
    switch (part->shape) {
    case SHAPE_HERNQUIST:
        return hernquist_sample(part, at);
    case SHAPE_PLUMMER:
        return plummer_sample(part, at);
    case SHAPE_NFW:
        return nfw_sample(part, at);
    case SHAPE_WILKINSON_EVANS:
        return wilkinson_evans_sample(part, at);
    case SHAPE_ALLEN_SANTILLAN:
        return allen_santillan_sample(part, at);
    case SHAPE_NINKOVIC:
        return ninkovic_sample(part, at);
    case SHAPE_LOGARITHMIC:
        return logarithmic_sample(part, at);
    case SHAPE_CAUSTIC:
        return caustic_sample(at);
    case SHAPE_MIYAMOTO_NAGAI:
        return miyamoto_nagai_sample(part, at);
    case SHAPE_BAR:
        return bar_sample(part, now, at);
    case SHAPE_FREEMAN:
        return freeman_sample(part, tables + part->table, at);
    case SHAPE_DOUBLE_EXPONENTIAL:
    case SHAPE_SECH2_EXPONENTIAL:
        return thick_disk_sample(part, tables + part->table, at);
    default:
        return field_sample_of(real3_of(vec3(0.0, 0.0, 0.0)), real_of(0.0));
    }
}

INLINE FieldSample field_sample(GLOBAL const FieldModel *model, GLOBAL const double *tables, FieldInstant now, Real3 at)
{
    FieldSample total = field_sample_of(real3_of(vec3(0.0, 0.0, 0.0)), real_of(0.0));
    for (int i = 0; i < FIELD_PARTS; i++) {
        const FieldSample sample = field_part_sample(&model->parts[i], tables, now, at);
        total = field_sample_of(real3_add(total.acceleration, sample.acceleration), total.density + sample.density);
    }
    return total;
}

/* Any position is safe, NaN included: no table is read out of bounds, and every loop is bounded. */
INLINE Real3 field_acceleration(GLOBAL const FieldModel *model, GLOBAL const double *tables, FieldInstant now, Real3 at)
{
    return field_sample(model, tables, now, at).acceleration;
}

/* The LMC is a rigid Plummer sphere. */
INLINE Real3 lmc_pull(double mass, double scale, Vec3 lmc, Real3 at)
{
    const Real3 offset = real3_sub(real3_of(lmc), at);
    const Real softened = real3_dot(offset, offset) + scale * scale;
    return real3_scale(mass / (softened * real_sqrt(softened)), offset);
}

#endif
