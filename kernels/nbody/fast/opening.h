/* What a team of bodies decides about a node in fast gravity. docs/contributors/tree.md has the reasoning. */
#ifndef KERNELS_NBODY_FAST_OPENING_H
#define KERNELS_NBODY_FAST_OPENING_H

#include "kernels/nbody/tree.h"
#include "kernels/single.h"

enum { TEAM = 32 };

enum { AS_MONOPOLE, AS_QUADRUPOLE, AS_CHILDREN };

enum {
    LOPSIDED = 576, /* a ratio of about 23, as a rough_log; a cube that is filled evenly has a squared reach of 3 b2 */
    LOG_OF_ONE = 127 * 128,
};

#define NO_PULL (-32000) /* the rough_log of what the root inherits */

/* 128 log2 x, roughly, from the pattern. */
INLINE Ints rough_log(Single x)
{
    return (single_ints(x) >> 16) - LOG_OF_ONE;
}

/* A cell's reach is the distance from its centre of mass to its farthest corner. One word holds the upper half of
 * the pattern of its square, rounded up, and the number of bodies, as far as the lower half can count. */
INLINE uint32_t bulk_of(float reach2, uint32_t bodies)
{
    return ((float_bits(reach2) >> 16) + 1) << 16 | (bodies < 0xffff ? bodies : 0xffff);
}

/* What a team knows of a node. */
typedef struct {
    Single mass, b2; /* b2 is the mean square radius */
    Ints bulk;
    Ints end;  /* the body after its last, counted from the team's first */
    Single q;  /* the softened squared distance from the team's nearest body */
    Ints pull; /* the strongest of any cell above it, as a rough_log */
} Sighting;

/* Moments do not show a light clump that lies beside the team, in a cell whose mass is elsewhere. So a cell that
 * holds a body of the team, is crowded or is lopsided must also be farther than its reach over theta. */
INLINE Ints may_hide_neighbours(FastUnits units, Sighting node, Ints log_reach2)
{
    const Ints none = node.bulk & 0, bodies = node.bulk & 0xffff;
    return (ints_below(none, node.end) & ints_below(node.end, bodies + TEAM)) | ints_below(none + units.crowd, bodies) |
           ints_below(rough_log(node.b2) + LOPSIDED, log_reach2);
}

/* One of AS_*. A monopole errs by about m b2 / q^2, and a quadrupole by m b2 reach / q^(5/2) (Salmon & Warren 1994).
 * These are held against the pull from above, so light cells beside heavy ones are spared. */
INLINE Ints opening_decision(FastUnits units, Sighting node)
{
    const Ints log_q = rough_log(node.q), log_reach2 = (node.bulk >> 16) - LOG_OF_ONE;
    const Ints monopole_error = rough_log(node.mass) + rough_log(node.b2) - 2 * log_q;
    const Ints needs_children =
        ints_below(single_ints(node.q), single_ints(2.5F * node.b2)) |
        ints_below(2 * (node.pull + units.quadrupole_tolerance), 2 * monopole_error + log_reach2 - log_q) |
        (may_hide_neighbours(units, node, log_reach2) & ints_below(log_q, log_reach2 + units.clearance));
    const Ints needs_quadrupole = ints_below(node.pull + units.monopole_tolerance, monopole_error);
    const Ints has_size = ints_below(single_ints(single_of(0.0F)), single_ints(node.b2));
    return has_size & ((needs_children & AS_CHILDREN) | (needs_quadrupole & ~needs_children & AS_QUADRUPOLE));
}

/* What an opened cell's children inherit. */
INLINE Ints inherited_pull(Sighting node)
{
    const Ints own = rough_log(node.mass) - rough_log(node.q + node.b2);
    return node.pull + ((own - node.pull) & ints_below(node.pull, own));
}

#endif
