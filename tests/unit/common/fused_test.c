/* The software fused multiply-add against the C library's, which is the processor's own where it has one. */
#include <float.h>

#include "common/base/array.h"
#include "common/maths/fused.h"
#include "common/maths/random.h"
#include "kernels/dialect.h"
#include "tests/support/suite.h"
#include "tests/support/texts.h"

double __real_fma(double a, double b, double c);

enum { DRAWS = 1000000 };

static bool is_right(double a, double b, double c)
{
    const double ours = fused_in_software(a, b, c), theirs = __real_fma(a, b, c);
    return same_bits(ours, theirs) || (isnan(ours) && isnan(theirs));
}

static void special_values(void)
{
    static const double sizes[] = {0, DBL_TRUE_MIN,    DBL_MIN, 0x1p-851, 0x1p-850, 0x1p-790, 0x1.8p-790, 0x1p-425,
                                   1, 1 + DBL_EPSILON, 0x1p495, 0x1p990,  0x1p991,  DBL_MAX,  INFINITY,   NAN};
    enum { COUNT = 2 * COUNT_OF(sizes) };
    double values[COUNT];
    int wrong = 0;
    for (size_t i = 0; i < COUNT; i++)
        values[i] = i % 2 ? -sizes[i / 2] : sizes[i / 2];
    for (size_t i = 0; i < (size_t)COUNT * COUNT * COUNT; i++)
        wrong += !is_right(values[i % COUNT], values[i / COUNT % COUNT], values[i / COUNT / COUNT]);
    CU_ASSERT_EQUAL(wrong, 0);
}

/* Long runs of zeros or of ones make the ties that rounding twice gets wrong. */
static double draw_sparse(Random *random, int exponent)
{
    double x = 1;
    for (uint32_t bits = draw_below(random, 4); bits > 0; bits--) {
        const double bit = ldexp(1, -1 - (int)draw_below(random, 53));
        x += draw_below(random, 2) ? bit : -bit;
    }
    return ldexp(draw_below(random, 2) ? x : -x, exponent);
}

static void ties_and_cancellations_at_every_scale(void)
{
    Random random;
    int wrong = 0;
    random_start(&random, 1);
    for (int i = 0; i < DRAWS; i++) {
        const int first = (int)draw_below(&random, 2100) - 1075, product = (int)draw_below(&random, 2100) - 1075;
        const double a = draw_sparse(&random, first);
        const double b = draw_sparse(&random, product - first);
        const double c = draw_sparse(&random, product + (int)draw_below(&random, 221) - 110);
        wrong += !is_right(a, b, c) + !is_right(a, b, -(a * b));
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

static void any_digits(void)
{
    Random random;
    int wrong = 0;
    random_start(&random, 2);
    for (int i = 0; i < DRAWS; i++) {
        const double a = draw_any_double(&random);
        const double b = draw_any_double(&random);
        const double c = draw_any_double(&random);
        const double share = 4 * random_open_open(&random) - 2;
        wrong += !is_right(a, b, c) + !is_right(a, b, -(a * b)) + !is_right(a, b, share * (a * b));
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

SUITE(TEST(special_values), TEST(ties_and_cancellations_at_every_scale), TEST(any_digits))
