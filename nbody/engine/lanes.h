/* Moving consecutive bodies into and out of lanes. For *.lanes.c files. */
#ifndef NBODY_ENGINE_LANES_H
#define NBODY_ENGINE_LANES_H

#include "kernels/nbody/tree.h"
#include "kernels/real.h"

/* The positions from body `first` on. Lanes past `end` repeat the last body. */
INLINE Real3 load_positions(const Point *points, uint32_t first, uint32_t end)
{
    Real3 at = real3_of(vec3(0.0, 0.0, 0.0));
#pragma GCC unroll 8
    for (uint32_t lane = 0; lane < LANES; lane++)
        real3_set_lane(&at, (int)lane, points[first + lane < end ? first + lane : end - 1].at);
    return at;
}

/* Sets vectors[first ...], stopping at `end`. */
INLINE void store_vectors(Vec3 *vectors, uint32_t first, uint32_t end, Real3 values)
{
    for (uint32_t lane = 0; lane < LANES && first + lane < end; lane++)
        vectors[first + lane] = real3_lane(values, (int)lane);
}

#endif
