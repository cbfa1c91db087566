/* The model's densities along a line of sight from the Sun. */
#ifndef KERNELS_SEPARATION_DENSITY_H
#define KERNELS_SEPARATION_DENSITY_H

#include "kernels/elementary.h"

#define SUN_DISTANCE 8.5
#define HALO_RADIUS 12.0
#define DISK_RADIAL_FALLOFF 0.285714286
#define DISK_VERTICAL_FALLOFF 1.428571429

/* Samples come four at a time, with each step taken for all four: one chain of fused operations alone would leave a
 * processor waiting for most of its cycles. */
#define QUAD 4
#if defined(__OPENCL_VERSION__)
#define FOR_QUAD(i) _Pragma("unroll") for (int i = 0; i < QUAD; i++)
#else
#define FOR_QUAD(i) _Pragma("GCC unroll 4") for (int i = 0; i < QUAD; i++)
#endif

/* With t = |B (x - c)| for a term's matrix B and centre c: */
typedef enum {
    TERM_NONE,
    TERM_STREAM,    /* 2^(-t^2) */
    TERM_DISK,      /* 2^-t exp(-DISK_VERTICAL_FALLOFF |Z|) */
    TERM_HERNQUIST, /* 1 / (t (t + 12)^3) */
    TERM_HALO,      /* t^-shape[0] (t + 12)^-shape[1] */
    TERM_BROKEN,    /* (8.5 / t)^shape[0] below t = 12, and (8.5 / t)^shape[1] from there on */
    TERM_AUXILIARY, /* shape[0] G^2 + shape[1] G + shape[2], in the magnitude G alone */
} TermKind;

/* One summand of the model's density, without its weight. It has no padding, so that equal terms have equal bytes. */
typedef struct {
    Vec3 rows[3]; /* B; they are orthogonal */
    Vec3 sun;     /* B (s - c), for the Sun's position s */
    double shape[3];
    int64_t kind;
} Term;

/* At distance R along a line, t^2 = (slope R + offset)^2 + miss_squared. Unlike the quadratic multiplied out, this
 * loses no digits where the line passes through a thin stream. */
typedef struct {
    Real slope, offset, miss_squared;
    Real rise; /* the disk's vertical exponent, to base 2, is -rise R */
} LineOfSight;

INLINE void quad_horner(Real *sum, const Real *x, double coefficient)
{
    FOR_QUAD (i)
        sum[i] = horner(sum[i], x[i], coefficient);
}

/* A value near 2^55, halved shifted - ROUNDING_SHIFT times. */
INLINE Real halved(Real value, Real shifted)
{
    const double limit = ROUNDING_SHIFT + 1074.0;
#if defined(__OPENCL_VERSION__)
    /* The same in whole numbers and on one half of the value, which leaves a GPU's double-precision units free. */
    const uint2 parts = as_uint2(value);
    const double result = as_double((uint2)(parts.x, parts.y - ((uint)double_bits(shifted) << 20)));
    return double_bits(shifted) <= double_bits(limit) ? result : 0.0;
#else
    return real_keep(real_le(shifted, real_of(limit)), real_from_bits(real_bits(value) - (real_bits(shifted) << 52)));
#endif
}

/* 2^(-a b) for a b >= 0, in units of FALLOFF_UNIT. It is good to 4e-15, and is 0 where a b is above 1074. */
#define FALLOFF_UNIT 0x1.ec5504c158fc9p-56
INLINE void quad_falloff(const Real *a, const Real *b, Real *out)
{
    Real shifted[QUAD], rest[QUAD];
    FOR_QUAD (i) {
        shifted[i] = real_fma(a[i], b[i], real_of(ROUNDING_SHIFT));
        rest[i] = real_fma(a[i], b[i], ROUNDING_SHIFT - shifted[i]);
    }

    /* The polynomial through 2^(-x/2) at the 9 Chebyshev points of [-1/2, 1/2], scaled to start with x^8. Squaring it
     * takes fewer multiplications than one for 2^-x would. */
    FOR_QUAD (i)
        out[i] = rest[i] - 0x1.7166349f5cb93p+4;
    quad_horner(out, rest, 0x1.d1e06c6a9e4bcp+8);
    quad_horner(out, rest, -0x1.f8169e46948aep+12);
    quad_horner(out, rest, 0x1.c6876197ef9ffp+16);
    quad_horner(out, rest, -0x1.47df8d17573dep+20);
    quad_horner(out, rest, 0x1.62c40d71b1bccp+23);
    quad_horner(out, rest, -0x1.ffd1a3ae4a99ep+25);
    quad_horner(out, rest, 0x1.71330523f8e7cp+27);
    FOR_QUAD (i)
        out[i] = halved(out[i] * out[i], shifted[i]);
}

INLINE Real falloff(Real exponent)
{
    const Real a[QUAD] = {exponent, exponent, exponent, exponent}, one = real_of(1.0), b[QUAD] = {one, one, one, one};
    Real out[QUAD];
    quad_falloff(a, b, out);
    return FALLOFF_UNIT * out[0];
}

INLINE Real row_dot(Vec3 row, Real3 v)
{
    return real_fma(real_of(row.x), v.x, real_fma(real_of(row.y), v.y, row.z * v.z));
}

INLINE LineOfSight sight_of(const Term *term, Real3 direction)
{
    const Vec3 sun = term->sun;
    Real3 v =
        real3(row_dot(term->rows[0], direction), row_dot(term->rows[1], direction), row_dot(term->rows[2], direction));

    /* Along a stream's axis v vanishes, and any negligible vector serves instead. */
    v.x = real_select(real_lt(real3_dot(v, v), real_of(1e-280)), real_of(1e-130), v.x);
    LineOfSight sight;
    sight.slope = real_sqrt(real3_dot(v, v));
    v = real3_scale(1.0 / sight.slope, v);
    const Real3 across = real3(sun.y * v.z - sun.z * v.y, sun.z * v.x - sun.x * v.z, sun.x * v.y - sun.y * v.x);
    sight.offset = row_dot(sun, v);
    sight.miss_squared = real3_dot(across, across);
    sight.rise = (DISK_VERTICAL_FALLOFF * LOG2_E) * real_abs(direction.z);
    return sight;
}

INLINE Real halo_exponent(const Term *term, Real t_squared)
{
    return -0.5 * term->shape[0] * real_log(t_squared) - term->shape[1] * real_log(real_sqrt(t_squared) + HALO_RADIUS);
}

INLINE Real broken_exponent(const Term *term, Real t_squared)
{
    const Mask inside = real_lt(t_squared, real_of(HALO_RADIUS * HALO_RADIUS));
    const Real power = real_select(inside, real_of(-0.5 * term->shape[0]), real_of(-0.5 * term->shape[1]));
    return power * real_log(t_squared * (1.0 / (SUN_DISTANCE * SUN_DISTANCE)));
}

INLINE void quad_power_law(TermKind kind, const Term *term, const Real *t_squared, Real *density)
{
    FOR_QUAD (i)
        if (kind == TERM_HALO)
            density[i] = halo_exponent(term, t_squared[i]);
        else
            density[i] = broken_exponent(term, t_squared[i]);
    FOR_QUAD (i)
        density[i] = real_exp(density[i]);
}

#if defined(NVIDIA_ROOTS)
/* Exactly rounded, like sqrt, but with one test for unusual arguments instead of four, so that the roots overlap:
 * a cubic step from the hardware's estimate of 1 / sqrt x, and Markstein's correction. */
INLINE void quad_roots(double *x)
{
    uint outlier = 0;
    FOR_QUAD (i)
        outlier = max(outlier, as_uint2(x[i]).y - 0x10000000U);
    if (outlier >= 0x60000000U) {
        FOR_QUAD (i)
            x[i] = sqrt(x[i]);
        return;
    }
    FOR_QUAD (i) {
        double y;
        asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x[i]));
        const double error = fma(x[i], -(y * y), 1.0);
        y = fma(fma(error, 0.375, 0.5), y * error, y);
        const double root = x[i] * y, half_y = as_double(as_uint2(y) - (uint2)(0, 1 << 20));
        x[i] = fma(fma(root, -root, x[i]), half_y, root);
    }
}
#else
INLINE void quad_roots(Real *x)
{
    FOR_QUAD (i)
        x[i] = real_sqrt(x[i]);
}
#endif

/* Four samples are taken in two stages, so that a loop can start the next four's square roots before it needs them.
 * `kind` is the term's, as a constant. The first stage gives what the density is a function of. */
INLINE void quad_start(TermKind kind, const LineOfSight *sight, const Real *distance, Real *argument)
{
    FOR_QUAD (i) {
        argument[i] = real_fma(sight->slope, distance[i], sight->offset);
        if (kind != TERM_STREAM)
            argument[i] = real_fma(argument[i], argument[i], sight->miss_squared);
    }
    if (kind == TERM_DISK || kind == TERM_HERNQUIST)
        quad_roots(argument);
    if (kind == TERM_DISK)
        FOR_QUAD (i)
            argument[i] = real_fma(sight->rise, distance[i], argument[i]);
}

/* Where there is no root to wait for, or a GPU has other work-items to turn to, starting early only takes registers. */
INLINE bool starts_early(TermKind kind)
{
    return LANES > 1 && (kind == TERM_DISK || kind == TERM_HERNQUIST);
}

/* Division is slow, so two samples share one. */
INLINE Real hernquist_pair(const Real *t, const Real *weight)
{
    const Real outer_0 = t[0] + HALO_RADIUS, outer_1 = t[1] + HALO_RADIUS;
    const Real below_0 = (t[0] * outer_0) * (outer_0 * outer_0), below_1 = (t[1] * outer_1) * (outer_1 * outer_1);
    return real_fma(weight[0], below_1, weight[1] * below_0) / (below_0 * below_1);
}

/* Adds weight times density to two sums. line_total supplies the factors that all samples share. */
INLINE void quad_add(TermKind kind, const Term *term, const Real *argument, const Real *weight, Real *sum)
{
    const Real one = real_of(1.0), ones[QUAD] = {one, one, one, one};
    Real density[QUAD];
    if (kind == TERM_HERNQUIST) {
        sum[0] = sum[0] + hernquist_pair(argument, weight);
        sum[1] = sum[1] + hernquist_pair(argument + 2, weight + 2);
        return;
    }
    if (kind == TERM_STREAM)
        quad_falloff(argument, argument, density);
    else if (kind == TERM_DISK)
        quad_falloff(argument, ones, density);
    else
        quad_power_law(kind, term, argument, density);
    FOR_QUAD (i)
        sum[i % 2] = real_fma(weight[i], density[i], sum[i % 2]);
}

/* A stream's greatest density on the line. Where it is 0 they need not be taken. */
INLINE Real line_peak(TermKind kind, const LineOfSight *sight)
{
    if (kind == TERM_STREAM)
        return falloff(sight->miss_squared);
    return real_of(1.0);
}

INLINE Mask is_lit(Real peak)
{
    return mask_not(real_eq(peak, real_of(0.0)));
}

INLINE Real line_total(TermKind kind, Real peak, const Real *sum)
{
    const double unit = kind == TERM_STREAM || kind == TERM_DISK ? FALLOFF_UNIT : 1.0;
    return real_keep(is_lit(peak), peak * (unit * (sum[0] + sum[1])));
}

/* Returns an expression in `kind`, which is the term's as a constant, so that each kind has a loop of its own.
 * A device's program is built for one kind of halo. */
#define RETURN_AS(constant, expression)                                                                                \
    do {                                                                                                               \
        const TermKind kind = constant;                                                                                \
        return expression;                                                                                             \
    } while (0)
#if defined(HALO_KIND)
#define RETURN_FOR_HALO(term, expression) RETURN_AS(HALO_KIND, expression)
#else
#define RETURN_FOR_HALO(term, expression)                                                                              \
    if ((term)->kind == TERM_HERNQUIST)                                                                                \
        RETURN_AS(TERM_HERNQUIST, expression);                                                                         \
    if ((term)->kind == TERM_HALO)                                                                                     \
        RETURN_AS(TERM_HALO, expression);                                                                              \
    RETURN_AS(TERM_BROKEN, expression)
#endif
#define RETURN_BY_KIND(term, expression)                                                                               \
    do {                                                                                                               \
        if ((term)->kind == TERM_STREAM)                                                                               \
            RETURN_AS(TERM_STREAM, expression);                                                                        \
        if ((term)->kind == TERM_DISK)                                                                                 \
            RETURN_AS(TERM_DISK, expression);                                                                          \
        RETURN_FOR_HALO(term, expression);                                                                             \
    } while (0)

#endif
