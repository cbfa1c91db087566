/* The observables, for one body in each lane. */
#ifndef NBODY_SCORE_SKY_H
#define NBODY_SCORE_SKY_H

#include "kernels/elementary.h"
#include "nbody/score/observe.h"
#include "nbody/units.h"

#define SIGN_BIT 0x8000000000000000UL

INLINE Real with_sign_of(Real size, Real sign)
{
    return real_from_bits(real_bits(size) | (real_bits(sign) & SIGN_BIT));
}

/* atan t in degrees, for |t| <= tan(22.5 degrees). The polynomial is a Chebyshev fit, good to 6e-18 of the result. */
INLINE Real small_atan_degrees(Real t)
{
    const Real z = t * t;
    Real sum = horner(real_of(-0x1.1945ad1cc94a7p+0), z, 0x1.1fb73e4a7245fp+1);
    sum = horner(horner(horner(sum, z, -0x1.74f55ebb38604p+1), z, 0x1.ada0d0995a62ep+1), z, -0x1.e8c411c86b492p+1);
    sum = horner(horner(horner(sum, z, 0x1.1a112485a4100p+2), z, -0x1.4d5b6ab7256e6p+2), z, 0x1.976fc858c6a2fp+2);
    sum = horner(horner(horner(sum, z, -0x1.05ec6ea7cfd25p+3), z, 0x1.6eb167b82fbeep+3), z, -0x1.3193d66ed2bfap+4);
    /* 180/pi comes in two parts. */
    return real_fma(t, real_of(0x1.ca5dc1a63c1f8p+5), t * horner(sum, z, -0x1.1e7ab456405f9p-49));
}

/* atan2 for finite arguments. Working in degrees makes the octants' edges exact, so that axes and diagonals give
 * whole multiples of 45, and one division serves both the quotient and its reduction. */
INLINE Real atan2_degrees(Real y, Real x)
{
    const Real zero = real_of(0.0), one = real_of(1.0);
    const Mask steep = real_lt(real_abs(x), real_abs(y));
    const Real less = real_abs(real_select(steep, x, y)), more = real_abs(real_select(steep, y, x));

    /* atan(a/b) = 45 + atan((a - b)/(a + b)) */
    const Mask diagonal = real_lt(0.41421356237309503 * more, less);
    const Real above = less - real_keep(diagonal, more), below = more + real_keep(diagonal, less);
    const Real rest = small_atan_degrees(above / real_select(real_eq(below, zero), one, below));

    Real angle = real_keep(diagonal, real_of(45.0)) + rest;
    angle = real_select(steep, 90.0 - angle, angle);
    angle = real_select(real_lt(with_sign_of(one, x), zero), 180.0 - angle, angle);
    return with_sign_of(angle, y);
}

typedef struct {
    Real3 offset; /* from the Sun */
    Real distance;
} Sight;

INLINE Sight sight_of(const Observer *observer, Real3 position)
{
    const Real3 offset = real3_sub(position, real3_of(observer->place));
    return (Sight){offset, real_sqrt(real3_dot(offset, offset))};
}

INLINE Real sky_longitude(Real3 v)
{
    return atan2_degrees(v.y, v.x);
}

INLINE Real sky_latitude(Real3 v)
{
    return atan2_degrees(v.z, real_sqrt(v.x * v.x + v.y * v.y));
}

typedef struct {
    Real lambda, beta;
} StreamAngles;

/* A body at the Sun or at no finite distance has no direction: its beta is not a number. */
INLINE StreamAngles sight_stream_angles(const Observer *observer, Sight sight)
{
    const Real3 turned = real3(real3_dot(real3_of(observer->axes[0]), sight.offset),
                               real3_dot(real3_of(observer->axes[1]), sight.offset),
                               real3_dot(real3_of(observer->axes[2]), sight.offset));
    const Mask seen = mask_and(real_lt(real_of(0.0), sight.distance), real_lt(sight.distance, real_of(INFINITY)));
    return (StreamAngles){sky_longitude(turned), real_select(seen, -sky_latitude(turned), real_of(NAN))};
}

INLINE Real sight_vlos(Sight sight, Real3 velocity)
{
    return real3_dot(velocity, sight.offset) / sight.distance;
}

INLINE Real3 sky_cross(Real3 a, Real3 b)
{
    return real3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

typedef struct {
    Real ra, dec;
} ProperMotion;

INLINE ProperMotion sight_proper_motion(const Observer *observer, Vec3 pole, Sight sight, Real3 velocity)
{
    const Real3 relative = real3_sub(velocity, real3_of(observer->sun.velocity));
    const Real3 east = sky_cross(real3_of(pole), sight.offset), north = sky_cross(sight.offset, east);
    const Real scale = MAS_PER_YEAR_IN_RADIAN_PER_GYR / (real_sqrt(real3_dot(east, east)) * sight.distance);
    return (ProperMotion){scale * real3_dot(relative, east), scale * real3_dot(relative, north) / sight.distance};
}

#endif
