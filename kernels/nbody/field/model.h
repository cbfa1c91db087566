/* The external field as plain data, laid out alike on the host and on a device. */
#ifndef KERNELS_NBODY_FIELD_MODEL_H
#define KERNELS_NBODY_FIELD_MODEL_H

#include "kernels/real.h"

typedef struct {
    int16_t shape;         /* a FieldShape */
    int16_t turn;          /* which of an instant's turns is its own, if it turns */
    int32_t table;         /* where its share of the tables starts */
    double mass;           /* or whatever else the field is proportional to */
    double length, height; /* scales */
    double cutoff, gamma;  /* a radius and an exponent */
    double xx, yy, xy, zz; /* a logarithmic halo's quadratic form */
} FieldPart;

#define FIELD_MAX_PARTS 16
#define FIELD_MAX_TURNS 4 /* parts that turn */

/* The field is the sum of its parts, in their order. */
typedef struct {
    uint64_t count;
    FieldPart parts[FIELD_MAX_PARTS];
} FieldModel;

/* All that depends on the time: the azimuth of each part that turns. */
typedef struct {
    double cosine, sine;
} FieldTurn;

typedef struct {
    FieldTurn turns[FIELD_MAX_TURNS];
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
