#include "common/maths/maths.h"

#include <float.h>

#include "tests/support/suite.h"

static void known_answers_hold(void)
{
    Status status = {0};
    REQUIRE_OK(maths_check(&status), &status);
}

static void exp_and_log_are_within_two_units_of_long_double(void)
{
    for (int i = 0; i <= 20000; i++) {
        const double x = -745.0 + 0.07273 * i, exponential = (double)expl(x), near_one = 0.5 + i / 13333.0;
        CHECK_NEAR(maths_exp(x), exponential, DBL_EPSILON * exponential + DBL_TRUE_MIN);
        CHECK_NEAR(maths_log(exponential), (double)logl(exponential), DBL_EPSILON * fabs(x));
        CHECK_NEAR(maths_log(near_one), (double)logl(near_one), DBL_EPSILON * fabs(log(near_one)));
    }
}

static void exp_and_log_take_every_argument(void)
{
    CU_ASSERT(maths_exp(0.0) == 1.0 && maths_exp(-INFINITY) == 0.0 && maths_exp(-800.0) == 0.0);
    CU_ASSERT(maths_exp(709.9) == INFINITY && maths_exp(INFINITY) == INFINITY && isnan(maths_exp(NAN)));
    CU_ASSERT(maths_log(1.0) == 0.0 && maths_log(0.0) == -INFINITY && maths_log(INFINITY) == INFINITY);
    CU_ASSERT(isnan(maths_log(-1.0)) && isnan(maths_log(NAN)));
}

static void erf_agrees_with_long_double(void)
{
    for (int i = -700; i <= 700; i++)
        CHECK_NEAR(maths_erf(0.01 * i), (double)erfl(0.01 * i), 4e-15);
}

static void gauss_legendre_integrates_polynomials(void)
{
    double nodes[256], weights[256];
    for (size_t order = 1; order <= 256; order += order < 8 ? 1 : 31) {
        maths_gauss_legendre(order, nodes, weights);
        double sum = 0.0;
        for (size_t i = 0; i < order; i++)
            sum += weights[i] * pow(nodes[i], 2.0 * (double)order - 2.0);
        CHECK_NEAR(sum, 2.0 / (2.0 * (double)order - 1.0), 2e-15);
    }
}

SUITE(TEST(known_answers_hold), TEST(exp_and_log_are_within_two_units_of_long_double),
      TEST(exp_and_log_take_every_argument), TEST(erf_agrees_with_long_double),
      TEST(gauss_legendre_integrates_polynomials))
