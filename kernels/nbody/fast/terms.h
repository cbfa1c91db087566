/* Fast gravity: the order of its walk, and its terms. docs/contributors/tree.md has the reasoning.
 *
 * A team of TEAM consecutive bodies shares one walk, in floats that are measured from the one with the least
 * spacing (hull.h). A stack starts with the root. Each round takes round_size nodes off the top, and goes through them
 * from the lowest: an opened cell's children go on the stack in order, and any other node is added to a sum of
 * monopoles, to one of quadrupoles, or to the far field (far_field.h). After every ROUNDS_PER_SUM rounds, and at the
 * end, the two sums are added to a total in doubles. Each place in a round keeps a far field of its own; at the end
 * they are added up, from the first, and their pull goes into the total. */
#ifndef KERNELS_NBODY_FAST_TERMS_H
#define KERNELS_NBODY_FAST_TERMS_H

#include "kernels/nbody/fast/softening.h"

/* A cell far smaller than the softening length is never opened, and the root is at most WIDEST_FAST_ROOT of those.
 * So a walk goes at most 52 levels down, and each adds at most 7 nodes to a stack that is past STACK_EASE. */
enum { ROUNDS_PER_SUM = 8, STACK_EASE = 384, STACK_SIZE = 768 };

typedef struct RECORD_ALIGNED {
    float x, y, z, mass;
} Monopole;

typedef struct RECORD_ALIGNED {
    float xx, xy, xz, yy, yz, zz;
    /* -eps^2 times the trace of the second moment, which softening keeps from dropping out. With three lengths each
     * body brings its own factor eps^2. */
    float softening;
    uint32_t children;
} Quadrupole;

/* What fast gravity needs of node 2i, at index i. */
typedef struct Children {
    Quadrupole quadrupole;
    uint32_t child[8];
} Children;

INLINE uint32_t round_size(uint32_t stacked)
{
    const uint32_t room = stacked + 7 <= STACK_EASE ? (STACK_EASE - stacked) / 7 : 1;
    const uint32_t most = room < TEAM ? room : TEAM;
    return stacked < most ? stacked : most;
}

/* A length in fast units, as a multiple of 2^-44 so that no difference of two is subnormal either. */
INLINE Real fast_length(Real length, FastUnits units)
{
    return real_fma(length, real_of(units.length), real_of(0x1.8p8)) - 0x1.8p8;
}

/* Node 2i must be a cell. */
INLINE void list_children(TreeRule rule, GLOBAL const Node *nodes, GLOBAL const Tensor *tensors, uint32_t i,
                          GLOBAL Children *list)
{
    const Node cell = nodes[2 * i];
    const Tensor t = tensors[i];
    uint32_t count = 0;
    for (uint32_t child = cell.child; child < cell.skip && count < 8; child = nodes[child].skip)
        list->child[count++] = child;

    const double unit = rule.units.mass * rule.units.length * rule.units.length;
    const double trace = cell.mass * rule.units.mass * packed_b2(cell.extent.fast.sizes);
    const float softening = to_float(-trace * rule.units.eps2);
    const Quadrupole quadrupole = {to_float(unit * t.xx),
                                   to_float(unit * t.xy),
                                   to_float(unit * t.xz),
                                   to_float(unit * t.yy),
                                   to_float(unit * t.yz),
                                   to_float(unit * t.zz),
                                   HAS_THREE_LENGTHS(rule) && softening != 0.0F ? (float)-trace : softening,
                                   count};
    list->quadrupole = quadrupole;
}

INLINE Single3 offset_to(Monopole source, Single3 at)
{
    return single3(source.x - at.x, source.y - at.y, source.z - at.z);
}

/* As in inverse_root: q y^2 lies between 3/4 and 27/32. */
INLINE Single rough_inverse_root(Single q)
{
    return single_from_bits(0x5f200000U - (single_bits(q) >> 1));
}

/* m / q^(3/2), within 4e-6, by a minimax cubic. */
INLINE Single monopole_strength(Single q, float mass)
{
    const Single y = rough_inverse_root(q), y2 = y * y;
    return (y2 * (mass * y)) * single_cubic(q * y2, 9.2481857F, -20.909317F, 18.748724F, -6.0983947F);
}

/* q^(-1/2), within 6e-7. */
INLINE Single single_inverse_root(Single q)
{
    const Single y = rough_inverse_root(q);
    return y * single_cubic(q * y * y, 2.4527209F, -3.0821935F, 2.3225866F, -0.69411703F);
}

INLINE Single single_omega_term(Single y, float mass)
{
    return (mass * y) * (y * y);
}

/* add_quadrupole in floats, with the softened expansion's extra term, which is from `t.softening`. */
INLINE Single3 add_single_quadrupole(Single3 sum, Single3 d, Single q, Single y, float mass, Quadrupole t, Single extra)
{
    const Single3 td = single3(single_fma(single_of(t.xz), d.z, single_fma(single_of(t.xy), d.y, t.xx * d.x)),
                               single_fma(single_of(t.yz), d.z, single_fma(single_of(t.yy), d.y, t.xy * d.x)),
                               single_fma(single_of(t.zz), d.z, single_fma(single_of(t.yz), d.y, t.xz * d.x)));
    const Single y2 = y * y, radial = single_fma(single3_dot(d, td, extra), 2.5F * y2, mass * q);
    return single3_fma((y2 * y2) * y, single3_fma(radial, d, single3(-td.x, -td.y, -td.z)), sum);
}

/* length^2 / mass, without a division: the patterns of a power of two and of its inverse add up to twice that of 1. */
INLINE double pull_unit(FastUnits units)
{
    return units.length * units.length * double_from_bits(2 * double_bits(1.0) - double_bits(units.mass));
}

/* A team's total, in the run's own units. */
INLINE Vec3 fast_pull(Vec3 total, FastUnits units)
{
    return vec3_scale(pull_unit(units), total);
}

INLINE double fast_omega2(double total, FastUnits units)
{
    return pull_unit(units) * units.length * total;
}

#endif
