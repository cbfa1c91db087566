/* The external field as plain data, laid out alike on the host and on a device. */
#ifndef KERNELS_NBODY_FIELD_MODEL_H
#define KERNELS_NBODY_FIELD_MODEL_H

#include "kernels/real.h"

/* The formulas. Several of a workunit's kinds may share one. */
typedef enum {
    SHAPE_NONE,
    SHAPE_HERNQUIST,
    SHAPE_PLUMMER,
    SHAPE_NFW,
    SHAPE_WILKINSON_EVANS,
    SHAPE_ALLEN_SANTILLAN,
    SHAPE_NINKOVIC,
    SHAPE_LOGARITHMIC,
    SHAPE_CAUSTIC,
    SHAPE_MIYAMOTO_NAGAI,
    SHAPE_BAR,
    SHAPE_FREEMAN,
    SHAPE_DOUBLE_EXPONENTIAL,
    SHAPE_SECH2_EXPONENTIAL
} FieldShape;

typedef struct FieldPart {
    int32_t shape;
    int32_t table;         /* where its share of the tables starts */
    double mass;           /* or whatever else the field is proportional to */
    double length, height; /* scales */
    double cutoff, gamma;  /* of the truncated halos */
    double xx, yy, xy, zz; /* a logarithmic halo's quadratic form */
} FieldPart;

#define FIELD_PARTS 4

typedef struct {
    FieldPart parts[FIELD_PARTS]; /* all zero for no field */
} FieldModel;

/* All that depends on the time. */
typedef struct {
    double bar_cos, bar_sin;
} FieldInstant;

/* What each shape's function gives. They are inlined, so the density costs nothing where it is not read. */
typedef struct {
    Real3 acceleration;
    Real density;
} FieldSample;

INLINE FieldSample field_sample_of(Real3 acceleration, Real density)
{
    const FieldSample sample = {acceleration, density};
    return sample;
}

/* Spherical kinds and the Freeman disk take smaller radii as this one. */
#define FIELD_MIN_RADIUS 0x1p-8

INLINE Real field_radius(Real3 at)
{
    return real_max(real_of(FIELD_MIN_RADIUS), real_sqrt(real3_dot(at, at)));
}

#endif
