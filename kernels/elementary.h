/* exp and log from exactly rounded operations alone, good to about one unit in the last place. */
#ifndef KERNELS_ELEMENTARY_H
#define KERNELS_ELEMENTARY_H

#include "kernels/real.h"

#define LN2_HIGH 0x1.62e42fefa3800p-1 /* ends in zeros, so its product with an exponent is exact */
#define LN2_LOW 0x1.ef35793c76730p-45
#define LOG2_E 0x1.71547652b82fep+0
#define ROUNDING_SHIFT 0x1.8p52 /* adding it rounds to a whole number, and leaves that in the low bits */

/* One step of Horner's rule. */
INLINE Real horner(Real sum, Real x, double coefficient)
{
    return real_fma(sum, x, real_of(coefficient));
}

/* 2^k for a whole k from -1022 to 1023. */
INLINE Real real_power_of_two(Real k)
{
    return real_from_bits((real_bits(k + ROUNDING_SHIFT) + 1023) << 52);
}

/* Right for every argument: it passes through the subnormal numbers to 0, and overflows to infinity. */
INLINE Real real_exp(Real x)
{
    x = real_min(real_of(710.0), real_max(real_of(-746.0), x));
    const Real k = horner(x, real_of(LOG2_E), ROUNDING_SHIFT) - ROUNDING_SHIFT;
    const Real r = real_fma(k, real_of(-LN2_LOW), real_fma(k, real_of(-LN2_HIGH), x));

    /* Taylor's series; with |r| <= 0.347 the first term left out is 4e-18. */
    Real sum = horner(real_of(1.0 / 6227020800.0), r, 1.0 / 479001600.0);
    sum = horner(horner(horner(sum, r, 1.0 / 39916800.0), r, 1.0 / 3628800.0), r, 1.0 / 362880.0);
    sum = horner(horner(horner(sum, r, 1.0 / 40320.0), r, 1.0 / 5040.0), r, 1.0 / 720.0);
    sum = horner(horner(horner(sum, r, 1.0 / 120.0), r, 1.0 / 24.0), r, 1.0 / 6.0);
    sum = horner(horner(horner(sum, r, 0.5), r, 1.0), r, 1.0);

    const Real half_k = real_floor(0.5 * k); /* 2^k itself may not be a normal number */
    return sum * real_power_of_two(half_k) * real_power_of_two(k - half_k);
}

/* For a positive, normal, finite x only. */
INLINE Real real_log_normal(Real x)
{
    /* x = 2^k m, with m from sqrt(1/2) to sqrt(2). */
    const RealBits biased = (real_bits(x) + (0x3ff0000000000000UL - 0x3fe6a09e667f3bcdUL)) >> 52;
    const Real k = real_from_bits(biased | 0x4330000000000000UL) - (0x1p52 + 1023.0);
    const Real f = real_from_bits(real_bits(x) - ((biased - 1023) << 52)) - 1.0;

    /* ln m = 2 atanh s = 2s + s z (2/3 + 2z/5 + ...), and 2s = f - s f keeps the leading term exact. */
    const Real s = f / (2.0 + f), z = s * s;
    Real sum = horner(real_of(2.0 / 21.0), z, 2.0 / 19.0);
    sum = horner(horner(horner(horner(sum, z, 2.0 / 17.0), z, 2.0 / 15.0), z, 2.0 / 13.0), z, 2.0 / 11.0);
    sum = horner(horner(horner(horner(sum, z, 2.0 / 9.0), z, 2.0 / 7.0), z, 2.0 / 5.0), z, 2.0 / 3.0);
    const Real rest = real_fma(s, real_fma(z, sum, -f), k * LN2_LOW);
    return real_fma(k, real_of(LN2_HIGH), f + rest);
}

/* Right for every argument. */
INLINE Real real_log(Real x)
{
    const Mask tiny = real_lt(x, real_of(0x1p-1022));
    const Real value =
        real_log_normal(real_select(tiny, x * 0x1p54, x)) - real_keep(tiny, real_of(0x1.2b708872320e2p5));
    const Real infinity = real_of(double_from_bits(0x7ff0000000000000UL));
    const Real undefined = real_of(double_from_bits(0x7ff8000000000000UL));
    const Real outside = real_select(real_eq(x, real_of(0.0)), -infinity, undefined);
    return real_select(real_lt(real_of(0.0), x), real_select(real_lt(x, infinity), value, x), outside);
}

#endif
