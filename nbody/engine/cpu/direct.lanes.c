/* Direct summation. */
#include "kernels/nbody/walk.h"
#include "nbody/engine/cpu/lanes.h"
#include "nbody/engine/cpu/pullers.h"

enum { VECTORS = PULL_RUN / LANES };

/* `three` and `with_omega` are constants. */
INLINE void sum_directly(const Tree *tree, uint32_t first, uint32_t end, Vec3 *pulls, double *omegas, bool three,
                         bool with_omega)
{
    const uint32_t count = end - first, vectors = (count + LANES - 1) / LANES;
    const Real single = real_of(tree->rule.eps2.mixed);
    Real eps2[VECTORS][2], omega2[VECTORS], unread = real_of(0.0);
    Real3 at[VECTORS], sums[VECTORS];
    for (uint32_t v = 0; v < vectors; v++) {
        at[v] = load_positions(tree->points + first, v * LANES, count);
        if (three)
            load_softenings(tree->rule.eps2, tree->motions + first, v * LANES, count, eps2[v]);
        sums[v] = real3_of(vec3(0.0, 0.0, 0.0));
        omega2[v] = real_of(0.0);
    }
    for (uint32_t j = 0; j < tree->rule.count; j++) {
        const Point source = tree->points[j];
        const size_t dark = three ? tree->motions[j].dark : 0;
#pragma GCC unroll 4
        for (uint32_t v = 0; v < vectors; v++)
            sums[v] =
                add_direct(sums[v], at[v], source, three ? eps2[v][dark] : single, with_omega ? &omega2[v] : &unread);
    }
    for (uint32_t v = 0; v < vectors; v++) {
        store_vectors(pulls, v * LANES, count, sums[v]);
        if (with_omega)
            store_values(omegas, v * LANES, count, omega2[v]);
    }
}

static bool pull_directly(const Tree *tree, uint32_t first, uint32_t end, Vec3 *pulls, double *omegas)
{
    const TreeRule rule = tree->rule;
    if (rule.three_lengths && rule.sums_omega)
        sum_directly(tree, first, end, pulls, omegas, true, true);
    else if (rule.three_lengths)
        sum_directly(tree, first, end, pulls, omegas, true, false);
    else if (rule.sums_omega)
        sum_directly(tree, first, end, pulls, omegas, false, true);
    else
        sum_directly(tree, first, end, pulls, omegas, false, false);
    return false;
}

const Puller LANES_NAME(direct_puller) = {pull_directly};
