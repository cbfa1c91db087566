/* Every kind of operation that results rest on, for comparing a device with the CPU. */
#ifndef KERNELS_COMMON_ARITHMETIC_H
#define KERNELS_COMMON_ARITHMETIC_H

#include "kernels/elementary.h"

typedef struct {
    double a, b, c;
} Operands;

enum {
    OPERATION_SUM,
    OPERATION_PRODUCT,
    OPERATION_QUOTIENT,
    OPERATION_ROOT,
    OPERATION_OVER_ROOT,
    OPERATION_OVER_CONSTANT,
    OPERATION_FUSED,
    OPERATION_UNFUSED,
    OPERATION_ORDERED,
    OPERATION_FLOOR,
    OPERATION_CONVERSION,
    OPERATION_EXP,
    OPERATION_LOG,
    OPERATIONS
};

/* Several of these tempt an optimiser: to fuse, to reassociate, or to use a reciprocal. */
INLINE void operate(Operands x, GLOBAL double *results)
{
    results[OPERATION_SUM] = x.a + x.b;
    results[OPERATION_PRODUCT] = x.b * x.c;
    results[OPERATION_QUOTIENT] = x.a / x.b;
    results[OPERATION_ROOT] = sqrt(real_abs(x.a));
    results[OPERATION_OVER_ROOT] = 1.0 / sqrt(real_abs(x.b));
    results[OPERATION_OVER_CONSTANT] = x.a / 3.0;
    results[OPERATION_FUSED] = fma(x.a, x.b, x.c);
    results[OPERATION_UNFUSED] = x.a * x.b + x.c;
    results[OPERATION_ORDERED] = (x.a + x.c) - x.c;
    results[OPERATION_FLOOR] = floor(x.a);
    results[OPERATION_CONVERSION] = (double)double_bits(x.a);
    results[OPERATION_EXP] = real_exp(x.a);
    results[OPERATION_LOG] = real_log(real_abs(x.b));
}

/* The speed test does this many multiply-adds for each item and round. */
enum { SPEED_CHAINS = 4 };

#endif
