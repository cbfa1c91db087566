/* A change of axes. Each row is a new axis in the old coordinates; they may be left-handed. */
#ifndef NBODY_SCORE_ROTATION_H
#define NBODY_SCORE_ROTATION_H

#include "kernels/vec3.h"

typedef struct {
    Vec3 rows[3];
} Rotation;

#define ROTATION_NONE ((Rotation){{{1.0, 0.0, 0.0}, {0.0, 1.0, 0.0}, {0.0, 0.0, 1.0}}})

static inline Vec3 rotation_apply(const Rotation *rotation, Vec3 v)
{
    return vec3(vec3_dot(rotation->rows[0], v), vec3_dot(rotation->rows[1], v), vec3_dot(rotation->rows[2], v));
}

static inline Vec3 rotation_undo(const Rotation *rotation, Vec3 v)
{
    const Vec3 *rows = rotation->rows;
    return vec3_add(vec3_add(vec3_scale(v.x, rows[0]), vec3_scale(v.y, rows[1])), vec3_scale(v.z, rows[2]));
}

/* The same axes, given in other coordinates: those that `change` leads to. */
static inline Rotation rotation_restate(const Rotation *axes, const Rotation *change)
{
    return (Rotation){{rotation_apply(change, axes->rows[0]), rotation_apply(change, axes->rows[1]),
                       rotation_apply(change, axes->rows[2])}};
}

#endif
