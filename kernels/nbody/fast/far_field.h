/* The far field of fast gravity: a pull and its gradient at the middle of a team. A node that is added here costs
 * one term, where it would otherwise cost one for every body. */
#ifndef KERNELS_NBODY_FAST_FAR_FIELD_H
#define KERNELS_NBODY_FAST_FAR_FIELD_H

#include "kernels/nbody/fast/terms.h"

enum { FAR_X, FAR_Y, FAR_Z, FAR_XX, FAR_XY, FAR_XZ, FAR_YY, FAR_YZ, FAR_ZZ, FAR_OMEGA, FAR_TERMS };

typedef struct {
    Single terms[FAR_TERMS];
} FarField;

/* All ones where a monopole may go into the far field, which errs by about m radius^2 / (q middle_q). The last is the
 * softened squared distance from the middle. See add_to_far_field for the floor on m / middle_q^(3/2). */
INLINE Ints is_far(FastUnits units, Hull hull, Sighting node, Single middle_q)
{
    const Ints log_mass = rough_log(node.mass), log_middle_q = rough_log(middle_q);
    const Ints error = log_mass + rough_log(single_of(hull.radius2)) - rough_log(node.q) - log_middle_q;
    const float least_q = 2.0F * hull.radius2 + units.far_floor;
    return ints_below(single_ints(single_of(least_q)), single_ints(middle_q)) &
           ints_below(error, node.pull + units.far_field_tolerance) &
           ints_below(3 * log_middle_q, 2 * log_mass + 2 * 55 * 128);
}

/* d y, which is at most 1, as a multiple of 2^-20. */
INLINE Single rounded_cosine(Single d, Single y)
{
    return single_fma(d, y, single_of(12.0F)) - 12.0F;
}

/* Adds k, k d and k (3 n n - 1), where k = m / q^(3/2), d runs from the middle, and n = d / q^(1/2). A mass of 0 adds
 * nothing. Any other gives a k above 2^-56, so every term is a multiple of 2^-124, and no sum is subnormal. */
INLINE void add_to_far_field(FarField *far_field, Single3 d, Single q, Single mass)
{
    const Single y = single_inverse_root(q), k = (mass * y) * (y * y), k3 = 3.0F * k;
    const Single3 n = single3(rounded_cosine(d.x, y), rounded_cosine(d.y, y), rounded_cosine(d.z, y));
    const Single3 g = single3(k3 * n.x, k3 * n.y, k3 * n.z);
    Single *t = far_field->terms;
    t[FAR_X] = single_fma(k, d.x, t[FAR_X]);
    t[FAR_Y] = single_fma(k, d.y, t[FAR_Y]);
    t[FAR_Z] = single_fma(k, d.z, t[FAR_Z]);
    t[FAR_XX] = single_fma(g.x, n.x, t[FAR_XX] - k);
    t[FAR_XY] = single_fma(g.x, n.y, t[FAR_XY]);
    t[FAR_XZ] = single_fma(g.x, n.z, t[FAR_XZ]);
    t[FAR_YY] = single_fma(g.y, n.y, t[FAR_YY] - k);
    t[FAR_YZ] = single_fma(g.y, n.z, t[FAR_YZ]);
    t[FAR_ZZ] = single_fma(g.z, n.z, t[FAR_ZZ] - k);
    t[FAR_OMEGA] += k;
}

/* The pull of a whole team's far field on its body at (x, y, z). In floats, the products could be subnormal. */
INLINE Vec3 far_field_pull(const float *t, Hull hull, float x, float y, float z)
{
    const Vec3 offset = vec3(x - hull.x, y - hull.y, z - hull.z);
    return vec3(t[FAR_X] + vec3_dot(vec3(t[FAR_XX], t[FAR_XY], t[FAR_XZ]), offset),
                t[FAR_Y] + vec3_dot(vec3(t[FAR_XY], t[FAR_YY], t[FAR_YZ]), offset),
                t[FAR_Z] + vec3_dot(vec3(t[FAR_XZ], t[FAR_YZ], t[FAR_ZZ]), offset));
}

#endif
