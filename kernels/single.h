/* Single is to float what Real (kernels/real.h) is to double. There is no quotient or root, since OpenCL does
 * not round those exactly in single precision. */
#ifndef KERNELS_SINGLE_H
#define KERNELS_SINGLE_H

#include "kernels/real.h"

#if defined(__OPENCL_VERSION__)
#define float_bits as_uint
#define float_from_bits as_float
#define float_fma fma
#define float_abs fabs
#else
#define float_fma fmaf
#define float_abs fabsf

INLINE uint32_t float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE float float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
#endif

#if defined(LANES_AVX512)
typedef __m512 Single;
#define single_of _mm512_set1_ps
#define single_fma _mm512_fmadd_ps
#define single_min _mm512_min_ps
#define single_abs _mm512_abs_ps
#define ints_max(a, b) ((Ints)_mm512_max_epi32((__m512i)(a), (__m512i)(b)))
#elif defined(LANES_AVX2)
typedef __m256 Single;
#define single_of _mm256_set1_ps
#define single_fma _mm256_fmadd_ps
#define single_min _mm256_min_ps
#define single_abs(value) _mm256_andnot_ps(_mm256_set1_ps(-0.0F), value)
#define ints_max(a, b) ((Ints)_mm256_max_epi32((__m256i)(a), (__m256i)(b)))
#elif defined(LANES_NEON)
typedef float32x4_t Single;
#define single_of vdupq_n_f32
#define single_fma(a, b, c) vfmaq_f32(c, a, b)
#define single_min vminq_f32
#define single_abs vabsq_f32
#define ints_max(a, b) ((Ints)vmaxq_s32((int32x4_t)(a), (int32x4_t)(b)))
#else
typedef float Single;
#define single_of(value) (value)
#define single_fma float_fma
#define single_abs float_abs

INLINE int32_t ints_max(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

/* Neither may be a NaN. */
INLINE float single_min(float a, float b)
{
#if defined(__OPENCL_VERSION__)
    return fmin(a, b);
#else
    return a < b ? a : b;
#endif
}
#endif

#if LANES == 1
#define SINGLE_LANES 1
#define single_bits float_bits
#define single_from_bits float_from_bits
#define single_ints(value) ((int32_t)float_bits(value))
typedef uint32_t SingleBits;
typedef int32_t Ints;

/* Rounds SINGLE_LANES doubles. */
INLINE Single single_from_reals(const Real *values)
{
    return (float)values[0];
}

#else
#define SINGLE_LANES (2 * LANES)
typedef uint32_t SingleBits __attribute__((vector_size(sizeof(Single))));
#define single_bits(value) ((SingleBits)(value))
#define single_from_bits(bits) ((Single)(bits))
#define single_ints(value) ((Ints)(value))
typedef int32_t Ints __attribute__((vector_size(sizeof(Single))));

INLINE Single single_from_reals(const Real *values)
{
#if defined(LANES_AVX512)
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(values[0])), _mm512_cvtpd_ps(values[1]), 1);
#elif defined(LANES_AVX2)
    return _mm256_set_m128(_mm256_cvtpd_ps(values[1]), _mm256_cvtpd_ps(values[0]));
#else
    return vcombine_f32(vcvt_f32_f64(values[0]), vcvt_f32_f64(values[1]));
#endif
}
#endif

/* All ones where a < b, and zeros elsewhere. The difference must not overflow. */
INLINE Ints ints_below(Ints a, Ints b)
{
    return (a - b) >> 31;
}

typedef struct {
    Single x, y, z;
} Single3;

INLINE Single3 single3(Single x, Single y, Single z)
{
    const Single3 v = {x, y, z};
    return v;
}

INLINE Single3 single3_fma(Single k, Single3 v, Single3 sum)
{
    return single3(single_fma(k, v.x, sum.x), single_fma(k, v.y, sum.y), single_fma(k, v.z, sum.z));
}

/* start + a . b */
INLINE Single single3_dot(Single3 a, Single3 b, Single start)
{
    return single_fma(a.z, b.z, single_fma(a.y, b.y, single_fma(a.x, b.x, start)));
}

/* c0 + c1 t + c2 t^2 + c3 t^3 */
INLINE Single single_cubic(Single t, float c0, float c1, float c2, float c3)
{
    return single_fma(single_fma(single_fma(single_of(c3), t, single_of(c2)), t, single_of(c1)), t, single_of(c0));
}

#endif
