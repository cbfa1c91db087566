/* Moving bodies and nodes into and out of lanes. For *.lanes.c files. */
#ifndef NBODY_ENGINE_CPU_LANES_H
#define NBODY_ENGINE_CPU_LANES_H

#include "kernels/nbody/tree.h"
#include "kernels/single.h"

/* The positions from body `first` on. Lanes past `end` repeat the last body. */
INLINE Real3 load_positions(const Point *points, uint32_t first, uint32_t end)
{
    Real3 at = real3_of(vec3(0.0, 0.0, 0.0));
#pragma GCC unroll 8
    for (uint32_t lane = 0; lane < LANES; lane++)
        real3_set_lane(&at, (int)lane, points[first + lane < end ? first + lane : end - 1].at);
    return at;
}

/* For the same bodies, the squared softening towards a light source and towards a dark one. */
INLINE void load_softenings(Softening eps2, const Motion *motions, uint32_t first, uint32_t end, Real towards[2])
{
    double light[LANES], dark[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++) {
        const bool own = motions[first + lane < end ? first + lane : end - 1].dark;
        light[lane] = softening_between(eps2, own, false);
        dark[lane] = softening_between(eps2, own, true);
    }
    towards[0] = real_load(light);
    towards[1] = real_load(dark);
}

/* Gives each lane the two words at that offset in the node with its number. */
INLINE void load_node_pairs(const Node *nodes, const uint32_t *numbers, size_t offset, Real *first, Real *second)
{
    const char *base = (const char *)nodes + offset;
#if LANES == 1
    memcpy(first, base + numbers[0] * sizeof *nodes, sizeof *first);
    memcpy(second, base + numbers[0] * sizeof *nodes + sizeof *first, sizeof *second);
#else
#define PAIR(lane) ((const double *)(base + numbers[lane] * sizeof *nodes))
#if defined(LANES_AVX512)
#define PAIRS(lane) _mm256_loadu2_m128d(PAIR((lane) + 2), PAIR(lane))
    const Real even = _mm512_insertf64x4(_mm512_castpd256_pd512(PAIRS(0)), PAIRS(4), 1);
    const Real odd = _mm512_insertf64x4(_mm512_castpd256_pd512(PAIRS(1)), PAIRS(5), 1);
#undef PAIRS
    *first = _mm512_unpacklo_pd(even, odd);
    *second = _mm512_unpackhi_pd(even, odd);
#elif defined(LANES_AVX2)
    const Real even = _mm256_loadu2_m128d(PAIR(2), PAIR(0)), odd = _mm256_loadu2_m128d(PAIR(3), PAIR(1));
    *first = _mm256_unpacklo_pd(even, odd);
    *second = _mm256_unpackhi_pd(even, odd);
#else
    const Real even = real_load(PAIR(0)), odd = real_load(PAIR(1));
    *first = vzip1q_f64(even, odd);
    *second = vzip2q_f64(even, odd);
#endif
#undef PAIR
#endif
}

/* Takes each word of SINGLE_LANES as a pair of floats. */
INLINE void split_pairs(const Real *words, Single *first, Single *second)
{
#if defined(LANES_AVX512)
    const __m512i even = _mm512_set_epi32(30, 28, 26, 24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2, 0);
    *first = _mm512_permutex2var_ps((Single)words[0], even, (Single)words[1]);
    *second = _mm512_permutex2var_ps((Single)words[0], (__m512i)((Ints)even + 1), (Single)words[1]);
#elif defined(LANES_AVX2)
    *first = (Single)_mm256_permute4x64_pd((Real)_mm256_shuffle_ps((Single)words[0], (Single)words[1], 0x88), 0xd8);
    *second = (Single)_mm256_permute4x64_pd((Real)_mm256_shuffle_ps((Single)words[0], (Single)words[1], 0xdd), 0xd8);
#elif defined(LANES_NEON)
    *first = vuzp1q_f32((Single)words[0], (Single)words[1]);
    *second = vuzp2q_f32((Single)words[0], (Single)words[1]);
#else
    memcpy(first, words, sizeof *first);
    memcpy(second, (const char *)words + sizeof *first, sizeof *second);
#endif
}

/* Sets values[first ...], stopping at `end`. */
INLINE void store_values(double *values, uint32_t first, uint32_t end, Real lanes)
{
    for (uint32_t lane = 0; lane < LANES && first + lane < end; lane++)
        values[first + lane] = LANE(lanes, lane);
}

/* Sets vectors[first ...], stopping at `end`. */
INLINE void store_vectors(Vec3 *vectors, uint32_t first, uint32_t end, Real3 values)
{
    for (uint32_t lane = 0; lane < LANES && first + lane < end; lane++)
        vectors[first + lane] = real3_lane(values, (int)lane);
}

#endif
