/* The definition of reference gravity, for one body. Every faster walk must give these bits. */
#ifndef KERNELS_NBODY_WALK_H
#define KERNELS_NBODY_WALK_H

#include "kernels/nbody/pull.h"

#if LANES == 1

/* A cell is softened with the mixed length whatever it holds, as in the stock client. */
INLINE double node_softening(TreeRule rule, uint32_t number, Node node, bool for_dark)
{
    if (!HAS_THREE_LENGTHS(rule) || !node_is_body(number))
        return rule.eps2.mixed;
    return softening_between(rule.eps2, for_dark, node.child & LEAF_DARK);
}

/* A massive body that never meets its own node has accepted a cell that holds it: that sets `*incest`. */
INLINE Vec3 walk_alone(TreeRule rule, GLOBAL const Node *nodes, GLOBAL const Tensor *tensors, uint32_t body, Vec3 at,
                       bool dark, bool *incest, double *omega2)
{
    Vec3 from_cells = vec3(0.0, 0.0, 0.0), from_bodies = from_cells;
    double omega_cells = 0.0, omega_bodies = 0.0;
    bool met_itself = false;
    const uint32_t end = 2 * rule.massive;
    for (uint32_t here = tree_root(rule.massive), left = end; here < end && left > 0; left--) {
        const Node node = nodes[here];
        const Vec3 d = vec3_sub(node.at, at);
        const double distance2 = squared_length(d), q = distance2 + node_softening(rule, here, node, dark);
        if (distance2 < node.extent.opening) {
            here = node.child;
            continue;
        }
        const double y = inverse_root(q);
        if (node_is_body(here))
            from_bodies = add_monopole(from_bodies, d, y, node.mass);
        else if (rule.quadrupoles)
            from_cells = add_quadrupole(from_cells, d, q, y, node.mass, tensors[here / 2]);
        else
            from_cells = add_monopole(from_cells, d, y, node.mass);
        if (SUMS_OMEGA(rule) && node_is_body(here))
            omega_bodies += omega_term(y, node.mass);
        else if (SUMS_OMEGA(rule))
            omega_cells += omega_term(y, node.mass);
        met_itself |= here == node_of_body(body);
        here = node.skip;
    }
    *incest |= body < rule.massive && !met_itself;
    *omega2 = omega_cells + omega_bodies;
    return total_pull(from_cells, from_bodies);
}

#endif

/* One term of direct summation, which goes through the bodies in the workunit's order. A caller that does not
 * read `omega2` pays nothing for it. */
INLINE Real3 add_direct(Real3 sum, Real3 at, Point source, Real eps2, Real *omega2)
{
    const Real3 d = real3_sub(real3_of(source.at), at);
    const Real q = real_fma(d.z, d.z, real_fma(d.y, d.y, real_fma(d.x, d.x, eps2)));
    const Real y = inverse_root(q);
    *omega2 += omega_term(y, source.mass);
    return add_monopole(sum, d, y, source.mass);
}

#endif
