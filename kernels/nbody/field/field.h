/* The pull of the Milky Way, in every dialect. nbody/field/field.h prepares the arguments. */
#ifndef KERNELS_NBODY_FIELD_FIELD_H
#define KERNELS_NBODY_FIELD_FIELD_H

#include "kernels/nbody/field/caustic.h"
#include "kernels/nbody/field/disks.h"
#include "kernels/nbody/field/spheres.h"
#include "kernels/nbody/field/tabulated.h"

/* The formulas, each with its call in field_part_sample. Several of a workunit's kinds may share one. */
#define FIELD_SHAPES(ROW)                                                                                              \
    ROW(SHAPE_HERNQUIST, hernquist_sample(part, at))                                                                   \
    ROW(SHAPE_PLUMMER, plummer_sample(part, at))                                                                       \
    ROW(SHAPE_NFW, nfw_sample(part, at))                                                                               \
    ROW(SHAPE_WILKINSON_EVANS, wilkinson_evans_sample(part, at))                                                       \
    ROW(SHAPE_ALLEN_SANTILLAN, allen_santillan_sample(part, at))                                                       \
    ROW(SHAPE_NINKOVIC, ninkovic_sample(part, at))                                                                     \
    ROW(SHAPE_LOGARITHMIC, logarithmic_sample(part, at))                                                               \
    ROW(SHAPE_CAUSTIC, caustic_sample(at))                                                                             \
    ROW(SHAPE_MIYAMOTO_NAGAI, miyamoto_nagai_sample(part, at))                                                         \
    ROW(SHAPE_BAR, bar_sample(part, field_turn(part, now), at))                                                        \
    ROW(SHAPE_FREEMAN, freeman_sample(part, tables + part->table, at))                                                 \
    ROW(SHAPE_THICK_DISK, thick_disk_sample(part, tables + part->table, at))                                           \
    ROW(SHAPE_FLATTENED_NFW, flattened_nfw_sample(part, at))                                                           \
    ROW(SHAPE_CUT_POWER_LAW, cut_power_law_sample(part, tables + part->table, at))

#define SHAPE_NAME(shape, call) shape,
#define SHAPE_CASE(shape, call)                                                                                        \
    case shape:                                                                                                        \
        return call;
typedef enum { SHAPE_NONE, FIELD_SHAPES(SHAPE_NAME) } FieldShape;

/* An index that is not a constant would make a GPU copy the instant to slow memory for every body. */
INLINE FieldTurn field_turn(GLOBAL const FieldPart *part, FieldInstant now)
{
    FieldTurn turn = now.turns[0];
    for (int i = 1; i < FIELD_MAX_TURNS && i <= part->turn; i++)
        turn = now.turns[i];
    return turn;
}

INLINE FieldSample field_part_sample(GLOBAL const FieldPart *part, GLOBAL const double *tables, FieldInstant now,
                                     Real3 at)
{
    switch (part->shape) {
        FIELD_SHAPES(SHAPE_CASE)
    default:
        return field_sample_of(real3_of(vec3(0.0, 0.0, 0.0)), real_of(0.0));
    }
}

INLINE FieldSample field_sample(GLOBAL const FieldModel *model, GLOBAL const double *tables, FieldInstant now, Real3 at)
{
    FieldSample total = field_sample_of(real3_of(vec3(0.0, 0.0, 0.0)), real_of(0.0));
    for (GLOBAL const FieldPart *part = model->parts; part < model->parts + model->count; part++) {
        const FieldSample sample = field_part_sample(part, tables, now, at);
        total = field_sample_of(real3_add(total.acceleration, sample.acceleration), total.density + sample.density);
    }
    return total;
}

/* Any position is safe, NaN included: no table is read out of bounds, and every loop is bounded. */
INLINE Real3 field_acceleration(GLOBAL const FieldModel *model, GLOBAL const double *tables, FieldInstant now, Real3 at)
{
    return field_sample(model, tables, now, at).acceleration;
}

#endif
