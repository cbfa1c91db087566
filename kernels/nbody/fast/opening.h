/* What a team of bodies decides about a node in fast gravity. docs/contributors/tree.md has the reasoning. */
#ifndef KERNELS_NBODY_FAST_OPENING_H
#define KERNELS_NBODY_FAST_OPENING_H

#include "kernels/nbody/fast/hull.h"
#include "kernels/nbody/fast/outline.h"

enum { AS_MONOPOLE, AS_QUADRUPOLE, AS_CHILDREN };

/* Ratios, as rough_log gives them. */
enum {
    USUAL_SPACING = 218,       /* about 3.3: a team is dense if its spacing is under that many times a cell's */
    CLUMP_SPACING = -3 * 128,  /* 1/8: under that, it holds a clump */
    MOST_TIGHTENING = 4 * 128, /* 16 */
};

/* What a team knows of a node. */
typedef struct {
    Single mass;
    Outline outline;
    Single3 d; /* from the team's middle to its centre of mass */
    Single q;  /* the softened squared distance from the team's nearest body */
    Ints pull; /* what errors are held against, as a rough_log: see inherited_pull */
} Sighting;

/* The square of a cell's reach, which is the distance from its centre of mass to its farthest corner. */
INLINE Single squared_reach(Outline cell)
{
    const Single3 corner = single3(single_abs(cell.offset.x) + HALF_SIDE, single_abs(cell.offset.y) + HALF_SIDE,
                                   single_abs(cell.offset.z) + HALF_SIDE);
    return (cell.side * cell.side) * single3_dot(corner, corner, single_of(0.0F));
}

/* Along one axis, minus the gap between the team's box and a cube. */
INLINE Single axis_gap(Single d, Single offset, Single side, float half_box)
{
    const Single touching = single_fma(side, single_of(HALF_SIDE), single_of(half_box));
    return single_min(touching - single_abs(single_fma(-offset, side, d)), single_of(0.0F));
}

/* The rough_log of 4 q c^2, where c is a softened distance that parts every body of the team from the cell's cube.
 * The team's box gives one such distance. The cell's reach gives another, which is the better for a scattered team. */
INLINE Ints log_clearance(FastUnits units, Hull hull, Sighting node)
{
    const Outline cell = node.outline;
    const Single3 gap = single3(axis_gap(node.d.x, cell.offset.x, cell.side, hull.half_x),
                                axis_gap(node.d.y, cell.offset.y, cell.side, hull.half_y),
                                axis_gap(node.d.z, cell.offset.z, cell.side, hull.half_z));
    const Ints by_box = rough_log(single3_dot(gap, gap, single_of(units.eps2))) + rough_log(node.q) + 2 * 128;
    return ints_max(by_box, 2 * rough_log(node.q - single_min(squared_reach(cell), node.q)));
}

/* The rough_log of the team's spacing over that of the cell's bodies, were they spread evenly within a radius. */
INLINE Ints relative_spacing(Hull hull, Outline cell, Ints log_radius2)
{
    return rough_log(single_of(float_from_bits(hull.spacing))) + cell.crowd - log_radius2;
}

/* One of AS_*. A monopole errs by about m b2 / q^2, and a quadrupole by m b2 reach / q^(5/2) (Salmon & Warren 1994).
 * Moments do not show a light clump at the cell's edge, right beside the team. That pulls by less than m / c^2. The
 * factor reach^2 / 4q spares the cells that are far off, or well inside the softening length. A team that is itself in
 * a clump must expect more of it at that edge, and opens any cell with c under a quarter of its reach. */
INLINE Ints opening_decision(FastUnits units, Hull hull, Sighting node)
{
    const Single b2 = node.outline.b2;
    const Ints log_q = rough_log(node.q), log_reach2 = rough_log(squared_reach(node.outline));
    const Ints monopole_error = rough_log(node.mass) + rough_log(b2) - 2 * log_q;
    const Ints nearness = log_reach2 - log_clearance(units, hull, node), none = log_q & 0;
    const Ints cuts_clump = ints_below(relative_spacing(hull, node.outline, log_reach2), none + CLUMP_SPACING) &
                            ints_below(none + 2 * 128, nearness + log_q);
    const Ints needs_children =
        ints_below(single_ints(node.q), single_ints(2.5F * b2)) |
        ints_below(2 * (node.pull + units.quadrupole_tolerance), 2 * monopole_error + log_reach2 - log_q) |
        ints_below(node.pull + units.edge_tolerance, rough_log(node.mass) + nearness) | cuts_clump;
    const Ints needs_quadrupole = ints_below(node.pull + units.monopole_tolerance, monopole_error);
    const Ints has_size = ints_below(single_ints(single_of(0.0F)), single_ints(b2));
    return has_size & ((needs_children & AS_CHILDREN) | (needs_quadrupole & ~needs_children & AS_QUADRUPOLE));
}

/* What the root inherits: the pull of the team's own mass on its bodies. */
INLINE Ints own_pull(FastUnits units, Hull hull, float team_mass)
{
    return rough_log(single_of(team_mass)) - rough_log(single_of(hull.radius2 + units.eps2));
}

/* What an opened cell's children inherit: its own pull, m / r^2, if that is the strongest so far.
 *
 * A heavy body pulls hard on its nearest neighbour alone, so r is not let fall far below both the team's radius and
 * the cell's reach. The bodies of a team much denser than the cell share its errors, and may feel little else, so
 * there the pull counts for less. */
INLINE Ints inherited_pull(Hull hull, Sighting node)
{
    const Single least_r2 = single_min(single_of(hull.radius2), 0.125F * squared_reach(node.outline));
    const Ints log_r2 = ints_max(rough_log(node.q + node.outline.b2), rough_log(least_r2));
    const Ints none = log_r2 & 0;
    const Ints contrast = ints_max(USUAL_SPACING - relative_spacing(hull, node.outline, log_r2), none);
    return ints_max(node.pull, rough_log(node.mass) - log_r2 + ints_max(-contrast, none - MOST_TIGHTENING));
}

#endif
