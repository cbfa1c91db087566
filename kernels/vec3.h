/* One vector of three doubles, in every dialect. Real3 (real.h) is the type with a vector in each lane. */
#ifndef KERNELS_VEC3_H
#define KERNELS_VEC3_H

#include "kernels/dialect.h"

typedef struct {
    double x, y, z;
} Vec3;

INLINE Vec3 vec3(double x, double y, double z)
{
    const Vec3 v = {x, y, z};
    return v;
}

INLINE Vec3 vec3_add(Vec3 a, Vec3 b)
{
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

INLINE Vec3 vec3_sub(Vec3 a, Vec3 b)
{
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

INLINE Vec3 vec3_scale(double k, Vec3 v)
{
    return vec3(k * v.x, k * v.y, k * v.z);
}

INLINE double vec3_dot(Vec3 a, Vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE Vec3 vec3_cross(Vec3 a, Vec3 b)
{
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

INLINE double vec3_length(Vec3 v)
{
    return sqrt(vec3_dot(v, v));
}

INLINE bool vec3_equal(Vec3 a, Vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

INLINE bool vec3_is_finite(Vec3 v)
{
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

#endif
