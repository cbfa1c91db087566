/* The host's loops over many points, for each instruction set. All give the same bits. */
#ifndef NBODY_FIELD_BATCH_H
#define NBODY_FIELD_BATCH_H

#include "common/cpu/isa.h"
#include "nbody/field/field.h"

/* Whole vectors are read and written, so arrays are padded to a multiple of this with values that are set. */
enum { BATCH_PADDING = 8, BATCH_POINTS = 56 };

typedef struct {
    double x[BATCH_POINTS], y[BATCH_POINTS], z[BATCH_POINTS];
} Points;

/* height exp(-rate x^2) */
typedef struct {
    double height, rate;
} Gaussian;

typedef struct {
    void (*sample)(const Field *field, FieldInstant now, const Points *at, size_t count, Points *acceleration,
                   double *density);

    /* The terms' sum at each x, and minus its derivative over x. */
    void (*sum_gaussians)(const Gaussian *terms, size_t term_count, const double *x, size_t count, double *value,
                          double *slope);
} FieldBatches;

LANES_DECLARE(FieldBatches, field_batches);

static inline Vec3 points_get(const Points *points, size_t i)
{
    return vec3(points->x[i], points->y[i], points->z[i]);
}

static inline void points_set(Points *points, size_t i, Vec3 value)
{
    points->x[i] = value.x;
    points->y[i] = value.y;
    points->z[i] = value.z;
}

#endif
