/* Fast gravity with three softening lengths. It accepts cells well inside a softening length, so unlike the reference
 * it must heed what they hold: a node is softened with the mean of the squares for its light and its dark mass.
 * docs/contributors/tree.md has the reasoning. */
#ifndef KERNELS_NBODY_FAST_SOFTENING_H
#define KERNELS_NBODY_FAST_SOFTENING_H

#include "kernels/nbody/fast/opening.h"

/* A node's share of dark mass, in steps of 2^-22, takes the last bits of its mass, which floats do not reach. */
#define SHARE_BITS 0x7fffffU

INLINE double with_dark_share(double mass, double share)
{
    const uint64_t steps = double_bits(share + 0x1p30); /* the sum's last place is 2^-22 */
    return double_from_bits((double_bits(mass) & ~(uint64_t)SHARE_BITS) | (steps & SHARE_BITS));
}

INLINE Single unpack_dark_share(SingleBits low_word)
{
    return single_from_bits((low_word & SHARE_BITS) | 0x40000000U) - 2.0F;
}

/* How a body's squared softening depends on a node's share. */
typedef struct {
    Single base, slope;
} SofteningLine;

INLINE float softening_base(FastUnits units, bool dark)
{
    return dark ? units.mixed : units.light;
}

INLINE float softening_slope(FastUnits units, bool dark)
{
    return (dark ? units.dark : units.mixed) - softening_base(units, dark);
}

INLINE Single softening_at(SofteningLine line, float share)
{
    return single_fma(single_of(share), line.slope, line.base);
}

/* A node as it goes into the sums. A split one gives its larger part to the quadrupoles, and the rest to the
 * monopoles; for any other, both are the whole. */
typedef struct {
    Ints decision; /* one of AS_* */
    Ints split;    /* all ones or zeros */
    Single monopole_mass, monopole_share, quadrupole_mass, quadrupole_share;
} MixedNode;

INLINE Single single_where(Ints mask, Single yes, Single no)
{
    return single_from_bits((SingleBits)((single_ints(yes) & mask) | (single_ints(no) & ~mask)));
}

/* Let s be the standard deviation of the squared softening over the node's mass. The two kinds' centres may lie
 * apart, which errs by up to m s b / q^(5/2): that opens a cell, unless it is far below the least length. The mean
 * also errs by 2 s^2 / q^2 of the pull, with one sign for every node: that splits it. */
INLINE MixedNode mix_node(FastUnits units, Sighting node, Single share, Ints decision)
{
    const Single rest = 1.0F - share;
    const Ints log_q = rough_log(node.q), log_s2 = rough_log(share * rest) + units.log_squared_spread;
    const Ints squared_error = 2 * rough_log(node.mass) + rough_log(node.outline.b2) + log_s2 - 5 * log_q;
    const Ints opens =
        -(decision >> 1) | (ints_below(2 * (node.pull + units.quadrupole_tolerance), squared_error) &
                            ints_below(single_ints(single_of(0x1p-28F)), single_ints(node.outline.side)));
    const Ints split = ~opens & ints_below(2 * log_q + units.monopole_tolerance - 128, log_s2);

    const Single lesser = node.mass * single_min(share, rest);
    const Single larger_share =
        single_where(ints_below(single_ints(rest), single_ints(share)), single_of(1.0F), single_of(0.0F));
    const MixedNode mixed = {(opens & AS_CHILDREN) | (~opens & (decision | (split & AS_QUADRUPOLE))),
                             split,
                             single_where(split, lesser, node.mass),
                             single_where(split, 1.0F - larger_share, share),
                             single_where(split, node.mass - lesser, node.mass),
                             single_where(split, larger_share, share)};
    return mixed;
}

#endif
