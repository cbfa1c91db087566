/* Direct summation. */
#include "kernels/nbody/walk.h"
#include "nbody/engine/cpu/lanes.h"
#include "nbody/engine/cpu/pullers.h"

enum { VECTORS = PULL_RUN / LANES };

INLINE void sum_directly(const Tree *tree, uint32_t first, uint32_t end, Vec3 *pulls, bool three)
{
    const uint32_t count = end - first, vectors = (count + LANES - 1) / LANES;
    const Real single = real_of(tree->rule.eps2.mixed);
    Real eps2[VECTORS][2];
    Real3 at[VECTORS], sums[VECTORS];
    for (uint32_t v = 0; v < vectors; v++) {
        at[v] = load_positions(tree->points + first, v * LANES, count);
        if (three)
            load_softenings(tree->rule.eps2, tree->motions + first, v * LANES, count, eps2[v]);
        sums[v] = real3_of(vec3(0.0, 0.0, 0.0));
    }
    for (uint32_t j = 0; j < tree->rule.count; j++) {
        const Point source = tree->points[j];
        const size_t dark = three ? tree->motions[j].dark : 0;
#pragma GCC unroll 4
        for (uint32_t v = 0; v < vectors; v++)
            sums[v] = add_direct(sums[v], at[v], source, three ? eps2[v][dark] : single);
    }
    for (uint32_t v = 0; v < vectors; v++)
        store_vectors(pulls, v * LANES, count, sums[v]);
}

static bool pull_directly(const Tree *tree, uint32_t first, uint32_t end, Vec3 *pulls)
{
    if (tree->rule.three_lengths)
        sum_directly(tree, first, end, pulls, true);
    else
        sum_directly(tree, first, end, pulls, false);
    return false;
}

const Puller LANES_NAME(direct_puller) = {pull_directly};
