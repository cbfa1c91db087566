/* The far field of fast gravity: a pull and its gradient at the middle of a team. A node that is added here costs
 * one term, where it would otherwise cost one for every body. */
#ifndef KERNELS_NBODY_TIDE_H
#define KERNELS_NBODY_TIDE_H

#include "kernels/nbody/fast.h"

typedef struct {
    float least, most;
} Span;

typedef struct {
    Span x, y, z;
} Box;

/* The sphere around the box that holds a team. */
typedef struct {
    float x, y, z, radius2;
} Hull;

enum { TIDE_X, TIDE_Y, TIDE_Z, TIDE_XX, TIDE_XY, TIDE_XZ, TIDE_YY, TIDE_YZ, TIDE_ZZ, TIDE_TERMS };

typedef struct {
    Single terms[TIDE_TERMS];
} Tide;

INLINE Span span_with(Span span, float value)
{
    const Span wider = {value < span.least ? value : span.least, value > span.most ? value : span.most};
    return wider;
}

INLINE Box box_with(Box box, float x, float y, float z)
{
    const Box wider = {span_with(box.x, x), span_with(box.y, y), span_with(box.z, z)};
    return wider;
}

INLINE Hull hull_of(Box box)
{
    const float x = 0.5F * (box.x.most - box.x.least), y = 0.5F * (box.y.most - box.y.least);
    const float z = 0.5F * (box.z.most - box.z.least);
    const Hull hull = {box.x.least + x, box.y.least + y, box.z.least + z, x * x + y * y + z * z};
    return hull;
}

INLINE Single3 offset_from_middle(Hull hull, Single3 at)
{
    return single3(at.x - hull.x, at.y - hull.y, at.z - hull.z);
}

/* All ones where a monopole may go into the tide, which errs by about m radius^2 / (q middle_q). These are softened
 * squared distances from the nearest body and from the middle. `pull` is as for treatment_of. */
INLINE Ints is_far(FastUnits units, Hull hull, Single mass, Single q, Single middle_q, Ints pull)
{
    const Ints error = rough_log(mass) + rough_log(single_of(hull.radius2)) - rough_log(q) - rough_log(middle_q);
    return ints_below(single_ints(single_of(2.0F * hull.radius2)), single_ints(middle_q)) &
           ints_below(error, pull + units.tide_tolerance);
}

/* Adds k d and k (3 d d / q - 1), where k = m / q^(3/2) and d runs from the middle. A mass of 0 adds nothing. */
INLINE void add_to_tide(Tide *tide, Single3 d, Single q, Single mass)
{
    const Single y = single_inverse_root(q), y2 = y * y, k = (mass * y) * y2, spread = 3.0F * y2;
    const Single3 pull = single3(k * d.x, k * d.y, k * d.z), g = single3(spread * d.x, spread * d.y, spread * d.z);
    Single *t = tide->terms;
    t[TIDE_X] += pull.x;
    t[TIDE_Y] += pull.y;
    t[TIDE_Z] += pull.z;
    t[TIDE_XX] = single_fma(pull.x, g.x, t[TIDE_XX] - k);
    t[TIDE_XY] = single_fma(pull.x, g.y, t[TIDE_XY]);
    t[TIDE_XZ] = single_fma(pull.x, g.z, t[TIDE_XZ]);
    t[TIDE_YY] = single_fma(pull.y, g.y, t[TIDE_YY] - k);
    t[TIDE_YZ] = single_fma(pull.y, g.z, t[TIDE_YZ]);
    t[TIDE_ZZ] = single_fma(pull.z, g.z, t[TIDE_ZZ] - k);
}

/* The pull at that offset from the middle. */
INLINE Single3 tidal_pull(const Tide *tide, Single3 offset)
{
    const Single *t = tide->terms;
    return single3(single3_dot(single3(t[TIDE_XX], t[TIDE_XY], t[TIDE_XZ]), offset, t[TIDE_X]),
                   single3_dot(single3(t[TIDE_XY], t[TIDE_YY], t[TIDE_YZ]), offset, t[TIDE_Y]),
                   single3_dot(single3(t[TIDE_XZ], t[TIDE_YZ], t[TIDE_ZZ]), offset, t[TIDE_Z]));
}

#endif
