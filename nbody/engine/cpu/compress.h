/* Keeps some lanes of a vector and closes the gaps, which takes the place of a branch that could not be predicted.
 * For *.lanes.c files. */
#ifndef NBODY_ENGINE_CPU_COMPRESS_H
#define NBODY_ENGINE_CPU_COMPRESS_H

#include "kernels/single.h"

INLINE Ints ints_load(const void *from)
{
    Ints values;
    memcpy(&values, from, sizeof values);
    return values;
}

INLINE void ints_store(void *to, Ints values)
{
    memcpy(to, &values, sizeof values);
}

/* 0, 1, 2 ... */
INLINE Ints lane_numbers(void)
{
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return ints_load(numbers);
}

/* compression_of keeps the lanes that are negative. compress_store writes a whole vector, of which the first `count`
 * lanes mean something. */
#if defined(LANES_AVX512)

typedef struct {
    __mmask16 kept;
    uint32_t count;
} Compression;

INLINE Compression compression_of(Ints keep)
{
    const __mmask16 kept = _mm512_movepi32_mask((__m512i)keep);
    return (Compression){kept, (uint32_t)__builtin_popcount(kept)};
}

INLINE void compress_store(void *to, Compression compression, Ints values)
{
    ints_store(to, (Ints)_mm512_maskz_compress_epi32(compression.kept, (__m512i)values));
}

#elif defined(LANES_AVX2)

typedef struct {
    __m256i order;
    uint32_t count;
} Compression;

INLINE Compression compression_of(Ints keep)
{
    /* For each set of lanes, their numbers, a byte each. A lane goes in below those above it. */
#define ADD(set, lane, above) ((above) << 8 * ((set) >> (lane)&1) | (lane) * ((set) >> (lane)&1))
#define ROW(n) ADD(n, 0, ADD(n, 1, ADD(n, 2, ADD(n, 3, ADD(n, 4, ADD(n, 5, ADD(n, 6, ADD(n, 7, 0ULL))))))))
#define ROWS_4(n) ROW(n), ROW((n) + 1), ROW((n) + 2), ROW((n) + 3)
#define ROWS_16(n) ROWS_4(n), ROWS_4((n) + 4), ROWS_4((n) + 8), ROWS_4((n) + 12)
#define ROWS_64(n) ROWS_16(n), ROWS_16((n) + 16), ROWS_16((n) + 32), ROWS_16((n) + 48)
    static const uint64_t orders[256] = {ROWS_64(0), ROWS_64(64), ROWS_64(128), ROWS_64(192)};
#undef ROWS_64
#undef ROWS_16
#undef ROWS_4
#undef ROW
#undef ADD
    const uint32_t kept = (uint32_t)_mm256_movemask_ps((__m256)keep);
    return (Compression){_mm256_cvtepu8_epi32(_mm_loadu_si64(&orders[kept])), (uint32_t)__builtin_popcount(kept)};
}

INLINE void compress_store(void *to, Compression compression, Ints values)
{
    ints_store(to, (Ints)_mm256_permutevar8x32_epi32((__m256i)values, compression.order));
}

#else

typedef struct {
    uint32_t places[SINGLE_LANES];
    uint32_t count;
} Compression;

INLINE Compression compression_of(Ints keep)
{
    Compression compression = {.count = 0};
    for (int lane = 0; lane < SINGLE_LANES; lane++) {
        compression.places[lane] = compression.count;
        compression.count += LANE(keep, lane) < 0;
    }
    return compression;
}

INLINE void compress_store(void *to, Compression compression, Ints values)
{
    for (int lane = 0; lane < SINGLE_LANES; lane++) {
        const int32_t value = LANE(values, lane);
        memcpy((char *)to + sizeof value * compression.places[lane], &value, sizeof value);
    }
}

#endif

#endif
