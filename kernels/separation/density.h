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
} Sight;

INLINE void quad_horner(Real *sum, const Real *x, double coefficient)
{
    FOR_QUAD(i)
    sum[i] = horner(sum[i], x[i], coefficient);
}

/* 2^(-a b) for a b >= 0, good to 4e-16, and 0 where it would not be a normal number. */
INLINE void quad_falloff(const Real *a, const Real *b, Real *out)
{
    const double shift = ROUNDING_SHIFT + 1023.0;
    Real scale[QUAD], rest[QUAD];
    FOR_QUAD(i)
    {
        const Real shifted = real_fma(-a[i], b[i], real_of(shift));
        rest[i] = real_fma(-a[i], b[i], shift - shifted);
#if LANES == 1
        /* The same as below, but it leaves a GPU's scarce double-precision units alone. */
        const int64_t bits = (int64_t)double_bits(shifted);
        scale[i] = double_from_bits(bits > (int64_t)double_bits(ROUNDING_SHIFT) ? (uint64_t)bits << 52 : 0);
#else
        scale[i] = real_from_bits(real_bits(real_max(shifted, real_of(ROUNDING_SHIFT))) << 52);
#endif
    }

    /* The polynomial that equals 2^x at the 11 Chebyshev points of [-1/2, 1/2]. */
    FOR_QUAD(i)
    out[i] = real_of(0x1.e6063f7217bc7p-28);
    quad_horner(out, rest, 0x1.b675bca4eeebbp-24);
    quad_horner(out, rest, 0x1.62bfd47773353p-20);
    quad_horner(out, rest, 0x1.ffcb54062e698p-17);
    quad_horner(out, rest, 0x1.430913096fd9fp-13);
    quad_horner(out, rest, 0x1.5d87fe9d7a584p-10);
    quad_horner(out, rest, 0x1.3b2ab6fba1ddap-7);
    quad_horner(out, rest, 0x1.c6b08d703ce49p-5);
    quad_horner(out, rest, 0x1.ebfbdff82c598p-3);
    quad_horner(out, rest, 0x1.62e42fefa3a19p-1);
    quad_horner(out, rest, 1.0);
    FOR_QUAD(i)
    out[i] = out[i] * scale[i];
}

INLINE Real falloff(Real exponent)
{
    const Real a[QUAD] = {exponent, exponent, exponent, exponent}, one = real_of(1.0), b[QUAD] = {one, one, one, one};
    Real out[QUAD];
    quad_falloff(a, b, out);
    return out[0];
}

INLINE Real row_dot(Vec3 row, Real3 v)
{
    return real_fma(real_of(row.x), v.x, real_fma(real_of(row.y), v.y, row.z * v.z));
}

INLINE Sight sight_of(const Term *term, Real3 direction)
{
    const Vec3 sun = term->sun;
    Real3 v =
        real3(row_dot(term->rows[0], direction), row_dot(term->rows[1], direction), row_dot(term->rows[2], direction));

    /* Along a stream's axis v vanishes, and any negligible vector serves instead. */
    v.x = real_select(real_lt(real3_dot(v, v), real_of(1e-280)), real_of(1e-130), v.x);
    Sight sight;
    sight.slope = real_sqrt(real3_dot(v, v));
    v = real3_scale(1.0 / sight.slope, v);
    const Real3 across = real3(sun.y * v.z - sun.z * v.y, sun.z * v.x - sun.x * v.z, sun.x * v.y - sun.y * v.x);
    sight.offset = row_dot(sun, v);
    sight.miss_squared = real3_dot(across, across);
    sight.rise = (DISK_VERTICAL_FALLOFF * LOG2_E) * real_abs(direction.z);
    return sight;
}

INLINE Real halo_density(const Term *term, Real t_squared)
{
    const Real outer = real_log(real_sqrt(t_squared) + HALO_RADIUS);
    return real_exp(-0.5 * term->shape[0] * real_log(t_squared) - term->shape[1] * outer);
}

INLINE Real broken_density(const Term *term, Real t_squared)
{
    const Mask inside = real_lt(t_squared, real_of(HALO_RADIUS * HALO_RADIUS));
    const Real power = real_select(inside, real_of(-0.5 * term->shape[0]), real_of(-0.5 * term->shape[1]));
    return real_exp(power * real_log(t_squared * (1.0 / (SUN_DISTANCE * SUN_DISTANCE))));
}

/* Adds weight times density at four distances to four sums. `kind` is the term's, as a constant. */
INLINE void quad_add(TermKind kind, const Term *term, const Sight *sight, const Real *distance, const Real *weight,
                     Real *sum)
{
    Real along[QUAD], t_squared[QUAD], density[QUAD];
    FOR_QUAD(i)
    {
        along[i] = real_fma(sight->slope, distance[i], sight->offset);
        t_squared[i] = real_fma(along[i], along[i], sight->miss_squared);
    }
    if (kind == TERM_STREAM) {
        quad_falloff(along, along, density); /* quad_total supplies the rest, which is the same all along the line */
    } else if (kind == TERM_DISK) {
        const Real one = real_of(1.0), ones[QUAD] = {one, one, one, one};
        Real exponent[QUAD];
        FOR_QUAD(i)
        exponent[i] = real_fma(sight->rise, distance[i], real_sqrt(t_squared[i]));
        quad_falloff(exponent, ones, density);
    } else if (kind == TERM_HERNQUIST) {
        FOR_QUAD(i)
        {
            const Real t = real_sqrt(t_squared[i]), outer = t + HALO_RADIUS;
            density[i] = 1.0 / ((t * outer) * (outer * outer));
        }
    } else {
        FOR_QUAD(i)
        if (kind == TERM_HALO)
            density[i] = halo_density(term, t_squared[i]);
        else
            density[i] = broken_density(term, t_squared[i]);
    }
    FOR_QUAD(i)
    sum[i] = real_fma(weight[i], density[i], sum[i]);
}

INLINE Real quad_total(TermKind kind, const Sight *sight, const Real *sum)
{
    const Real total = (sum[0] + sum[1]) + (sum[2] + sum[3]);
    if (kind == TERM_STREAM)
        return total * falloff(sight->miss_squared);
    return total;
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
