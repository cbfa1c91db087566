/* Direct summation. */
#include "kernels/nbody/walk.h"
#include "nbody/engine/cpu/lanes.h"
#include "nbody/engine/cpu/pullers.h"

enum { VECTORS = PULL_RUN / LANES };

static bool pull_directly(const Tree *tree, uint32_t first, uint32_t end, Vec3 *pulls)
{
    const uint32_t count = end - first, vectors = (count + LANES - 1) / LANES;
    const double eps2 = tree->rule.eps2;
    Real3 at[VECTORS], sums[VECTORS];
    for (uint32_t v = 0; v < vectors; v++) {
        at[v] = load_positions(tree->points + first, v * LANES, count);
        sums[v] = real3_of(vec3(0.0, 0.0, 0.0));
    }
    for (uint32_t j = 0; j < tree->rule.count; j++) {
        const Point source = tree->points[j];
#pragma GCC unroll 4
        for (uint32_t v = 0; v < vectors; v++)
            sums[v] = add_direct(sums[v], at[v], source, eps2);
    }
    for (uint32_t v = 0; v < vectors; v++)
        store_vectors(pulls, v * LANES, count, sums[v]);
    return false;
}

const Puller LANES_NAME(direct_puller) = {pull_directly};
