/* The C library's software fma is exact too, but it switches the rounding mode twice, which takes many times longer
 * than the arithmetic. This one rounds to odd by hand, in Boldo and Melquiond's way. */
#include "common/maths/fused.h"

#include "kernels/dialect.h"

double __real_fma(double a, double b, double c); /* the C library's */
double __wrap_fma(double a, double b, double c);

/* high + low is the exact result. */
typedef struct {
    double high, low;
} Exact;

INLINE Exact exact_sum(double a, double b)
{
    const double sum = a + b, b_part = sum - a;
    return (Exact){sum, (a - (sum - b_part)) + (b - b_part)};
}

/* Two numbers of 26 bits each, whose products are exact. */
INLINE Exact halves(double x)
{
    const double scaled = (0x1p27 + 1) * x, high = scaled - (scaled - x);
    return (Exact){high, x - high};
}

INLINE Exact exact_product(double a, double b)
{
    const Exact x = halves(a), y = halves(b);
    const double product = a * b;
    return (Exact){product, (((x.high * y.high - product) + x.high * y.low) + x.low * y.high) + x.low * y.low};
}

/* An inexact sum becomes whichever neighbour has its last bit set, so that a second rounding cannot take it for a tie.
 */
INLINE double sum_rounded_to_odd(double a, double b)
{
    const Exact sum = exact_sum(a, b);
    const uint64_t bits = double_bits(sum.high), inexact = sum.low != 0;
    const uint64_t was_rounded_outwards = inexact & (bits ^ double_bits(sum.low)) >> 63;
    return double_from_bits((bits - was_rounded_outwards) | inexact);
}

double fused_in_software(double a, double b, double c)
{
    /* Between these, no step overflows or loses bits to underflow. */
    const double small = 0x1p-850, large = 0x1p990, product = fabs(a * b);
    if (product >= small && product <= large && fabs(a) <= large && fabs(b) <= large && fabs(c) <= large &&
        (fabs(c) >= small || c == 0)) {
        const Exact ab = exact_product(a, b), sum = exact_sum(c, ab.high);
        return sum.high + sum_rounded_to_odd(sum.low, ab.low);
    }
    const bool is_negligible = product < small && fabs(c) > 0x1p60 * small;
    return a == 0 || b == 0 || is_negligible ? a * b + c : __real_fma(a, b, c);
}

double __wrap_fma(double a, double b, double c)
{
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("fma"))
        return fused_in_software(a, b, c);
#endif
    return __real_fma(a, b, c);
}
