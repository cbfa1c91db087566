#include "common/maths/maths.h"

#include <fenv.h>
#include <sleef.h>

#include "common/base/array.h"
#include "kernels/elementary.h"

/* SLEEF's "cinz" functions use no fused operations, and promise the same bits on every processor. */
#define FROM_SLEEF(name)                                                                                               \
    double maths_##name(double x)                                                                                      \
    {                                                                                                                  \
        return Sleef_cinz_##name##d1_u10purec(x);                                                                      \
    }

FROM_SLEEF(sin)
FROM_SLEEF(cos)
FROM_SLEEF(tan)
FROM_SLEEF(asin)
FROM_SLEEF(acos)
FROM_SLEEF(atan)
FROM_SLEEF(sinh)
FROM_SLEEF(cosh)
FROM_SLEEF(tanh)
FROM_SLEEF(exp2)
FROM_SLEEF(exp10)
FROM_SLEEF(expm1)
FROM_SLEEF(log10)
FROM_SLEEF(log1p)
FROM_SLEEF(cbrt)
FROM_SLEEF(lgamma)

double maths_pow(double x, double y)
{
    return Sleef_cinz_powd1_u10purec(x, y);
}

double maths_atan2(double y, double x)
{
    return Sleef_cinz_atan2d1_u10purec(y, x);
}

double maths_hypot(double x, double y)
{
    return Sleef_cinz_hypotd1_u05purec(x, y);
}

double maths_exp(double x)
{
    return real_exp(x);
}

double maths_log(double x)
{
    return real_log(x);
}

/* erf x = (2/sqrt(pi)) exp(-x^2) sum of x (2x^2)^n / (2n + 1)!!, a series with no cancellation. */
double maths_erf(double x)
{
    if (!(fabs(x) < 6.0))
        return isnan(x) ? x : copysign(1.0, x);
    const double square = x * x;
    double sum = 1.0;
    for (int n = 20 + (int)(16.0 * fabs(x)); n > 0; n--)
        sum = 1.0 + sum * square / (n + 0.5);
    const double value = 0x1.20dd750429b6dp0 * x * sum * maths_exp(-square);
    return fabs(value) < 1.0 ? value : copysign(1.0, x);
}

/* The series and the continued fraction are 8.7.1 and 8.9.2 of the NIST Digital Library of Mathematical Functions. */
GammaShares maths_gamma_shares(double a, double log_x)
{
    enum { MOST_TERMS = 2000 };
    const double x = maths_exp(log_x), factor = isinf(x) ? 0.0 : maths_exp(a * log_x - x - maths_lgamma(a));
    if (x < a + 1.0) {
        double term = 1.0 / a, sum = term;
        for (int n = 1; n < MOST_TERMS && term > 0x1p-56 * sum; n++) {
            term *= x / (a + n);
            sum += term;
        }
        return (GammaShares){factor * sum, 1.0 - factor * sum};
    }
    if (factor == 0.0)
        return (GammaShares){1.0, 0.0};
    /* Lentz's ratios of successive numerators and denominators. None is near 0 when x > a + 1. */
    double fraction = x + 1.0 - a, above = fraction, below = 0.0, change = 0.0;
    for (int n = 1; n < MOST_TERMS && fabs(change - 1.0) > 0x1p-52; n++) {
        const double numerator = n * (a - n), denominator = x + 1.0 - a + 2.0 * n;
        above = denominator + numerator / above;
        below = 1.0 / (denominator + numerator * below);
        change = above * below;
        fraction *= change;
    }
    return (GammaShares){1.0 - factor / fraction, factor / fraction};
}

/* P_n(x), and its derivative in `slope`. */
static double legendre(size_t n, double x, double *slope)
{
    double value = 1.0, before = 0.0;
    for (size_t i = 0; i < n; i++) {
        const double k = (double)i, next = ((2.0 * k + 1.0) * x * value - k * before) / (k + 1.0);
        before = value;
        value = next;
    }
    *slope = (double)n * (before - x * value) / ((1.0 - x) * (1.0 + x));
    return value;
}

void maths_gauss_legendre(size_t order, double *nodes, double *weights)
{
    for (size_t i = 0; 2 * i < order; i++) {
        double x = 2 * i + 1 == order ? 0.0 : maths_cos(PI * ((double)i + 0.75) / ((double)order + 0.5)), slope = 1.0;
        for (int round = 0; round < 6; round++) {
            const double value = legendre(order, x, &slope);
            x -= value / slope;
        }
        nodes[i] = -x;
        nodes[order - 1 - i] = x;
        weights[i] = weights[order - 1 - i] = 2.0 / ((1.0 - x) * (1.0 + x) * slope * slope);
    }
}

static double two_arguments(double x)
{
    return maths_pow(x, -1.5) + maths_atan2(x, -0.3) + maths_hypot(x, 0.7);
}

/* Folds the function's bits at arguments spread over (0, limit). */
static uint64_t fingerprint(double (*function)(double), double limit)
{
    uint64_t folded = 0;
    for (int i = 1; i < 64; i++)
        folded = (folded ^ double_bits(function(limit * (i * i) / 4099.0))) * 0x100000001b3UL;
    return folded;
}

void maths_restore_arithmetic(void)
{
    fesetenv(FE_DFL_ENV);
}

bool maths_check(Status *status)
{
    maths_restore_arithmetic();
    static const struct {
        const char *name;
        double (*function)(double);
        double limit;
        uint64_t known;
    } rows[] = {
        {"exp", maths_exp, 40.0, 0x916419f69db36934UL},
        {"log", maths_log, 40.0, 0xd75f2c3a4495401dUL},
        {"erf", maths_erf, 5.0, 0x73f0e14c3586fe0aUL},
        {"sin", maths_sin, 40.0, 0xb2ea9630f312ddfdUL},
        {"cos", maths_cos, 40.0, 0xd8fa4c92c4b98d6eUL},
        {"tan", maths_tan, 40.0, 0x35d846a02d747e36UL},
        {"asin", maths_asin, 1.0, 0x72d9a5e4a6c51ee7UL},
        {"acos", maths_acos, 1.0, 0xc2668811ac78a1feUL},
        {"atan", maths_atan, 9.0, 0xf1f3f7107a4261daUL},
        {"sinh", maths_sinh, 9.0, 0x683f0128e6dcf7bdUL},
        {"cosh", maths_cosh, 9.0, 0x1f63c9d7f1338a61UL},
        {"tanh", maths_tanh, 9.0, 0xf82c259756d5d0daUL},
        {"exp2", maths_exp2, 40.0, 0x73a619db2ace87d1UL},
        {"exp10", maths_exp10, 9.0, 0x3a6af0f4e90d3d2dUL},
        {"expm1", maths_expm1, 3.0, 0xe79127e6c3e35d70UL},
        {"log10", maths_log10, 40.0, 0xe472ef3ebc79c2abUL},
        {"log1p", maths_log1p, 3.0, 0x563ae3f6d9301635UL},
        {"cbrt", maths_cbrt, 40.0, 0xa04a1aeca3855bacUL},
        {"lgamma", maths_lgamma, 40.0, 0x0ef32e153f968329UL},
        {"pow, atan2 or hypot", two_arguments, 9.0, 0x0b9253f665c85c22UL},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (fingerprint(rows[i].function, rows[i].limit) != rows[i].known)
            return fail(status, "this build's %s does not give its known answers, so results would not be reproducible",
                        rows[i].name);
    return true;
}
