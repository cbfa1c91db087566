/* Functions whose bits are the same on every machine. Nothing that reaches a result may call libm's, apart
 * from the exactly rounded ones (sqrt, fma, fabs, floor, ceil, round, trunc, fmod, ldexp, frexp). */
#ifndef COMMON_MATHS_MATHS_H
#define COMMON_MATHS_MATHS_H

#include <stddef.h>

#include "common/base/status.h"
#include "kernels/dialect.h"

double maths_exp(double x); /* the kernels' real_exp */
double maths_log(double x); /* the kernels' real_log */
double maths_erf(double x);

double maths_sin(double x);
double maths_cos(double x);
double maths_tan(double x);
double maths_asin(double x);
double maths_acos(double x);
double maths_atan(double x);
double maths_sinh(double x);
double maths_cosh(double x);
double maths_tanh(double x);
double maths_exp2(double x);
double maths_exp10(double x);
double maths_expm1(double x);
double maths_log10(double x);
double maths_log1p(double x);
double maths_cbrt(double x);
double maths_lgamma(double x);
double maths_pow(double x, double y);
double maths_atan2(double y, double x);
double maths_hypot(double x, double y);

/* The regularised incomplete gamma functions P(a, x) and Q(a, x) = 1 - P, for an a from 0 to a few thousand. Each keeps
 * its digits where it is small. They take ln x, since P can be far from 0 where x itself underflows. */
typedef struct {
    double lower, upper;
} GammaShares;

GammaShares maths_gamma_shares(double a, double log_x);

/* The Gauss-Legendre rule of that order on [-1, 1], nodes ascending. */
void maths_gauss_legendre(size_t order, double *nodes, double *weights);

/* A library built with -ffast-math, as Debian's BOINC is, flushes subnormal numbers to zero in whichever thread loads
 * it. This undoes that, for the calling thread and those that it starts afterwards. */
void maths_restore_arithmetic(void);

/* Does that, and fails if this build's functions do not give their known answers. Programs call it at start-up. */
bool maths_check(Status *status);

static inline double maths_radians(double degrees)
{
    return degrees * (PI / 180.0);
}

static inline double maths_degrees(double radians)
{
    return radians * (180.0 / PI);
}

/* Processors disagree about a NaN's sign and payload, so values go through this to be printed or digested. */
static inline double maths_canonical(double value)
{
    return isnan(value) ? double_from_bits(0x7ff8000000000000UL) : value;
}

#endif
