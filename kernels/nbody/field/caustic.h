/* A halo of twenty caustic rings (Duffy & Sikivie 2008). Its density counts as 0. */
#ifndef KERNELS_NBODY_FIELD_CAUSTIC_H
#define KERNELS_NBODY_FIELD_CAUSTIC_H

#include "kernels/nbody/field/model.h"

typedef struct {
    double radius, width, strength;
} CausticRing;

#define CAUSTIC_RINGS 20

/* From the flow's speed in km/s and its infall rate in solar masses per steradian and year. */
#define CAUSTIC_STRENGTH(speed, infall) (8.0 * PI * 4498.6589 * (infall) / (1.0226831 * (speed)))

TABLE CausticRing caustic_rings[CAUSTIC_RINGS] = {
    {40.1, 0.3, CAUSTIC_STRENGTH(517, 53)},  {20.1, 0.3, CAUSTIC_STRENGTH(523, 23)},
    {13.6, 1.0, CAUSTIC_STRENGTH(523, 14)},  {10.4, 0.3, CAUSTIC_STRENGTH(523, 10)},
    {8.4, 0.15, CAUSTIC_STRENGTH(522, 7.8)}, {7.0, 0.12, CAUSTIC_STRENGTH(521, 6.3)},
    {6.1, 0.6, CAUSTIC_STRENGTH(521, 5.3)},  {5.3, 0.23, CAUSTIC_STRENGTH(520, 4.5)},
    {4.8, 0.41, CAUSTIC_STRENGTH(517, 3.9)}, {4.3, 0.25, CAUSTIC_STRENGTH(515, 3.4)},
    {4.0, 0.19, CAUSTIC_STRENGTH(512, 3.1)}, {3.7, 0.17, CAUSTIC_STRENGTH(510, 2.8)},
    {3.4, 0.11, CAUSTIC_STRENGTH(507, 2.5)}, {3.2, 0.09, CAUSTIC_STRENGTH(505, 2.3)},
    {3.0, 0.09, CAUSTIC_STRENGTH(503, 2.1)}, {2.8, 0.09, CAUSTIC_STRENGTH(501, 2.0)},
    {2.7, 0.09, CAUSTIC_STRENGTH(499, 1.8)}, {2.5, 0.09, CAUSTIC_STRENGTH(497, 1.7)},
    {2.4, 0.09, CAUSTIC_STRENGTH(496, 1.6)}, {2.3, 0.09, CAUSTIC_STRENGTH(494, 1.5)},
};

typedef struct {
    Real re, im;
} Complex;

INLINE Real caustic_root(Real square)
{
    return real_sqrt(real_max(real_of(0.0), square));
}

/* The height of an edge of the ring's three-cusped cross-section. */
INLINE Real caustic_edge(Real tau)
{
    return 2.0 * caustic_root(tau * tau * tau * (1.0 - tau));
}

/* Here and below, x and z are the offsets from the ring in units of its width, with z >= 0. */
INLINE Mask caustic_holds(Real x, Real z)
{
    const Real spread = caustic_root(1.0 + 8.0 * x);
    const Mask beside = mask_and(real_le(real_of(-0.125), x), real_le(x, real_of(1.0)));
    const Mask above = mask_or(real_le(real_of(0.0), x), real_le(caustic_edge(0.25 * (3.0 + spread)), z));
    return mask_and(mask_and(beside, above), real_le(z, caustic_edge(0.25 * (3.0 - spread))));
}

/* The principal root of re - i z. */
INLINE Complex caustic_complex_root(Real re, Real z)
{
    const Real larger = real_sqrt(0.5 * (real_sqrt(re * re + z * z) + real_abs(re)));
    const Real smaller = 0.5 * z / real_max(real_of(0x1p-500), larger);
    const Mask negative = real_lt(re, real_of(0.0));
    const Complex root = {real_select(negative, smaller, larger), -real_select(negative, larger, smaller)};
    return root;
}

/* The largest root of the resolvent cubic of T^2 ((T - 1)^2 - x) = z^2/4. Its three roots are real and not negative,
 * so Newton's method falls to it from their sum. A lane that has stopped stays put while the others finish. */
INLINE Real caustic_resolvent(Real x, Real z, Mask inside)
{
    const Real sum = 1.0 + 2.0 * x, pairs = x * (x + 2.0) + z * z, mean = sum * (1.0 / 3.0);
    Real y = sum;
    for (int attempt = 0; attempt < 40; attempt++) {
        const Real value = ((y - sum) * y + pairs) * y - x * x, slope = (3.0 * y - 2.0 * sum) * y + pairs;
        const Real next = real_max(mean, y - value / slope);
        const Mask falling = mask_and(inside, mask_and(real_lt(real_of(0.0), slope), real_lt(next, y)));
        if (!mask_any(falling))
            break;
        y = real_select(falling, next, y);
    }
    return y;
}

/* f(T4) - f(T3) + f(T2) - f(T1) - 1/2 over the quartic's roots, where f(T) = sqrt(2T - 1 + x - i z)/2.
 * Ferrari's method gives the roots as a lower and an upper pair. */
INLINE Complex caustic_flows(Real x, Real z, Mask inside)
{
    const Real y = caustic_resolvent(x, z, inside), middle = caustic_root(y), skew = 2.0 * x / middle;
    const Real lower = caustic_root(1.0 + 2.0 * x - y - skew), upper = caustic_root(1.0 + 2.0 * x - y + skew);
    const Complex f1 = caustic_complex_root(x - middle - lower, z), f2 = caustic_complex_root(x - middle + lower, z);
    const Complex f3 = caustic_complex_root(x + middle - upper, z), f4 = caustic_complex_root(x + middle + upper, z);
    const Complex flows = {0.5 * (f4.re - f3.re + f2.re - f1.re - 1.0), 0.5 * (f4.im - f3.im + f2.im - f1.im)};
    return flows;
}

INLINE FieldSample caustic_sample(Real3 at)
{
    const Real zero = real_of(0.0), planar = at.x * at.x + at.y * at.y, r2 = planar + at.z * at.z;
    const Real radius = real_sqrt(planar), height = real_abs(at.z);
    Real inward = zero, downward = zero; /* -g_R/R, and -g_z above the plane */
    for (int i = 0; i < CAUSTIC_RINGS; i++) {
        const double a = caustic_rings[i].radius, p = caustic_rings[i].width, strength = caustic_rings[i].strength;
        const double e2 = (a + 0.25 * p) * (a + 0.25 * p);
        const Real s = real_sqrt((r2 - e2) * (r2 - e2) + 4.0 * e2 * height * height);
        const Real k = strength / (s * (2.0 * e2 + s));
        Real ring_inward = k * (r2 - e2), ring_downward = k * height * (r2 + e2);

        /* A box that holds the cross-section with room to spare. */
        if (mask_any(
                mask_and(real_lt(height, real_of(p)), real_lt(real_abs(radius - (a + 0.4 * p)), real_of(0.7 * p))))) {
            const Real x = (radius - a) / p, z = height / p;
            const Mask inside = caustic_holds(x, z);
            if (mask_any(inside)) {
                const Complex flows = caustic_flows(x, z, inside);
                ring_inward = real_select(inside, strength * flows.re / planar, ring_inward);
                ring_downward = real_select(inside, strength * flows.im / radius, ring_downward);
            }
        }
        inward += ring_inward;
        downward += ring_downward;
    }
    inward = real_keep(real_le(real_of(1e-6), radius), inward);
    const Real vertical = real_select(real_lt(at.z, zero), downward, real_keep(real_lt(zero, at.z), -downward));
    return field_sample_of(real3(-inward * at.x, -inward * at.y, vertical), zero);
}

#endif
