/* Real is one double in scalar C and in OpenCL C, and LANES doubles in SIMD C. Every operation here is exactly
 * rounded and acts on each lane alone, so code written with them gives the same bits in all three.
 *
 * + - * / work on Reals, and between a Real and a double. Function arguments must be Reals: see real_of.
 * A Mask is the outcome of a comparison; RealBits is a Real's pattern, with + - & | ^ << >> as for uint64_t. */
#ifndef KERNELS_REAL_H
#define KERNELS_REAL_H

#include "kernels/vec3.h"

#if defined(LANES_AVX512)
#include <immintrin.h>
#define LANES 8
#define LANES_NAME(name) name##_avx512
typedef __m512d Real;
typedef __mmask8 Mask;
#define real_of _mm512_set1_pd
#define real_load _mm512_loadu_pd
#define real_store _mm512_storeu_pd
#define real_sqrt _mm512_sqrt_pd
#define real_fma _mm512_fmadd_pd
#define real_floor _mm512_floor_pd
#define real_lt(a, b) _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ)
#define real_le(a, b) _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ)
#define real_eq(a, b) _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ)
#define real_min _mm512_min_pd
#define real_max _mm512_max_pd
#define real_select(mask, yes, no) _mm512_mask_blend_pd(mask, no, yes)
#define real_keep _mm512_maskz_mov_pd
#define mask_and(a, b) ((Mask)((a) & (b)))
#define mask_or(a, b) ((Mask)((a) | (b)))
#define mask_not(a) ((Mask) ~(a))
#define mask_from_lanes(bits) ((Mask)(bits))
#define mask_lanes(mask) ((uint32_t)(mask))

#elif defined(LANES_AVX2)
#include <immintrin.h>
#define LANES 4
#define LANES_NAME(name) name##_avx2
typedef __m256d Real;
typedef __m256d Mask;
#define real_of _mm256_set1_pd
#define real_load _mm256_loadu_pd
#define real_store _mm256_storeu_pd
#define real_sqrt _mm256_sqrt_pd
#define real_fma _mm256_fmadd_pd
#define real_floor _mm256_floor_pd
#define real_lt(a, b) _mm256_cmp_pd(a, b, _CMP_LT_OQ)
#define real_le(a, b) _mm256_cmp_pd(a, b, _CMP_LE_OQ)
#define real_eq(a, b) _mm256_cmp_pd(a, b, _CMP_EQ_OQ)
#define real_min _mm256_min_pd
#define real_max _mm256_max_pd
#define real_select(mask, yes, no) _mm256_blendv_pd(no, yes, mask)
#define real_keep _mm256_and_pd
#define mask_and _mm256_and_pd
#define mask_or _mm256_or_pd
#define mask_not(a) _mm256_xor_pd(a, _mm256_castsi256_pd(_mm256_set1_epi64x(-1)))
#define mask_lanes(mask) ((uint32_t)_mm256_movemask_pd(mask))

INLINE Mask mask_from_lanes(uint32_t bits)
{
#define ROW(n)                                                                                                         \
    {                                                                                                                  \
        -((n)&1), -((n) >> 1 & 1), -((n) >> 2 & 1), -((n) >> 3)                                                        \
    }
#define ROWS(n) ROW(n), ROW((n) + 1), ROW((n) + 2), ROW((n) + 3)
    static const __m256i masks[16] = {ROWS(0), ROWS(4), ROWS(8), ROWS(12)};
#undef ROWS
#undef ROW
    return _mm256_castsi256_pd(masks[bits & 15]);
}

#elif defined(LANES_NEON)
#include <arm_neon.h>
#define LANES 2
#define LANES_NAME(name) name##_neon
typedef float64x2_t Real;
typedef uint64x2_t Mask;
#define real_of vdupq_n_f64
#define real_load vld1q_f64
#define real_store vst1q_f64
#define real_sqrt vsqrtq_f64
#define real_fma(a, b, c) vfmaq_f64(c, a, b)
#define real_floor vrndmq_f64
#define real_lt vcltq_f64
#define real_le vcleq_f64
#define real_eq vceqq_f64
#define real_select vbslq_f64
#define mask_and vandq_u64
#define mask_or vorrq_u64
#define mask_not(a) veorq_u64(a, vdupq_n_u64(UINT64_MAX))

INLINE uint32_t mask_lanes(Mask mask)
{
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2));
}

INLINE Mask mask_from_lanes(uint32_t bits)
{
    return vtstq_u64(vdupq_n_u64(bits), (Mask){1, 2});
}

#else
#define LANES 1
#define LANES_NAME(name) name##_scalar
typedef double Real;
typedef int Mask;
#define real_of(value) ((double)(value))
#define real_load(from) (*(from))
#define real_store(to, value) (*(to) = (value))
#define real_sqrt sqrt
#define real_fma fma
#define real_floor floor
#define real_lt(a, b) ((a) < (b))
#define real_le(a, b) ((a) <= (b))
#define real_eq(a, b) ((a) == (b))
#define mask_and(a, b) ((a) & (b))
#define mask_or(a, b) ((a) | (b))
#define mask_not(a) (!(a))
#define mask_lanes(mask) ((uint32_t)(mask)) /* bit i is set where lane i holds */
#define mask_from_lanes(bits) ((Mask)((bits)&1))

INLINE Real real_select(Mask mask, Real yes, Real no)
{
    return mask ? yes : no;
}
#endif

#if !defined(LANES_AVX512) && !defined(LANES_AVX2)
/* As on x86: b when the two are equal or either is not a number. */
INLINE Real real_min(Real a, Real b)
{
    return real_select(real_lt(a, b), a, b);
}

INLINE Real real_max(Real a, Real b)
{
    return real_select(real_lt(b, a), a, b);
}

/* The value where the mask holds, and +0 elsewhere. */
INLINE Real real_keep(Mask mask, Real value)
{
    return real_select(mask, value, real_of(0.0));
}
#endif

#if LANES == 1
typedef uint64_t RealBits;
typedef Vec3 Real3;
#define real_bits double_bits
#define real_from_bits double_from_bits
#define LANE(value, lane) (value) /* one lane of a Real or RealBits variable, to read or write */
#else
typedef uint64_t RealBits __attribute__((vector_size(sizeof(Real))));
typedef struct {
    Real x, y, z;
} Real3;
#define real_bits(value) ((RealBits)(value))
#define real_from_bits(bits) ((Real)(bits))
#define LANE(value, lane) ((value)[lane])
#endif

#define mask_any(mask) (mask_lanes(mask) != 0)

INLINE Real real_abs(Real value)
{
    return real_from_bits(real_bits(value) & 0x7fffffffffffffffUL);
}

INLINE Real3 real3(Real x, Real y, Real z)
{
    const Real3 v = {x, y, z};
    return v;
}

INLINE Real3 real3_of(Vec3 v)
{
    return real3(real_of(v.x), real_of(v.y), real_of(v.z));
}

INLINE Real3 real3_add(Real3 a, Real3 b)
{
    return real3(a.x + b.x, a.y + b.y, a.z + b.z);
}

INLINE Real3 real3_sub(Real3 a, Real3 b)
{
    return real3(a.x - b.x, a.y - b.y, a.z - b.z);
}

INLINE Real3 real3_scale(Real k, Real3 v)
{
    return real3(k * v.x, k * v.y, k * v.z);
}

INLINE Real real3_dot(Real3 a, Real3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE Vec3 real3_lane(Real3 v, int lane)
{
    (void)lane;
    return vec3(LANE(v.x, lane), LANE(v.y, lane), LANE(v.z, lane));
}

INLINE void real3_set_lane(Real3 *v, int lane, Vec3 value)
{
    (void)lane;
    LANE(v->x, lane) = value.x;
    LANE(v->y, lane) = value.y;
    LANE(v->z, lane) = value.z;
}

#endif
