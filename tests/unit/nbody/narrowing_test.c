/* The floats that a device makes from patterns are those that the CPU makes by conversion. */
#include "kernels/nbody/fast/narrowing.h"

#include "common/maths/random.h"
#include "tests/support/suite.h"

static const FastUnits units = {.length = 0x1p-13};

static bool is_plain(float given, double length)
{
    return float_bits(given) == float_bits((float)fast_length(length, units));
}

/* Tries the length, in fast units, and its two neighbours, with either sign and along each axis. */
static size_t wrong_near(double fast)
{
    size_t wrong = 0;
    for (uint64_t i = 0; i < 6; i++) {
        const double length = (i % 2 ? -1.0 : 1.0) * double_from_bits(double_bits(fast / units.length) + i / 2 - 1);
        const Single3 x = narrow_offset(vec3(length, 0.0, 0.3), units);
        wrong += !is_plain(x.x, length) || !is_plain(x.y, 0.0) || !is_plain(x.z, 0.3) ||
                 !is_plain(narrow_offset(vec3(0.0, length, 0.0), units).y, length) ||
                 !is_plain(narrow_offset(vec3(0.0, 0.0, length), units).z, length);
    }
    return wrong;
}

static void lengths_of_every_size_are_the_same(void)
{
    Random random;
    size_t wrong = 0;
    random_start(&random, 1);
    for (int exponent = -60; exponent <= 23; exponent++)
        for (int i = 0; i < 1000; i++)
            wrong += wrong_near(random_one_to_two(&random) * power_of_two(exponent));
    CU_ASSERT_EQUAL(wrong, 0);
}

/* A length is rounded twice: to a step of 2^-44, and then to a float. */
static void ties_of_either_rounding_and_the_ends_of_the_range_are_the_same(void)
{
    size_t wrong = 0;
    for (int exponent = -40; exponent <= 9; exponent++)
        for (int halves = -5; halves <= 5; halves++)
            for (int quarters = -7; quarters <= 7; quarters++)
                wrong += wrong_near(power_of_two(exponent) * (1.0 + halves * 0x1p-24) + quarters * 0x1p-46);
    CU_ASSERT_EQUAL(wrong, 0);
}

static void masses_are_the_same_in_any_unit(void)
{
    static const uint64_t tails[] = {0, 0x0fffffff, 0x10000000, 0x10000001, 0x1fffffff};
    Random random;
    size_t wrong = 0;
    random_start(&random, 2);
    for (int unit = -171; unit <= 230; unit++)
        for (int i = 0; i < 42 * 5 * 2; i++) {
            const FastUnits own = {.mass = power_of_two(unit)};
            const double digits = i < 42 * 5 ? random_one_to_two(&random) : 0x1.fffffffp0; /* these carry */
            const uint64_t head = double_bits(digits * power_of_two(i % 42 - 12 - unit)) >> 29 << 29;
            const double mass = double_from_bits(head | tails[i % 5]);
            wrong += float_bits(narrow_mass(mass, own)) != float_bits((float)(mass * own.mass));
        }
    CU_ASSERT_EQUAL(wrong, 0);
}

SUITE(TEST(lengths_of_every_size_are_the_same), TEST(ties_of_either_rounding_and_the_ends_of_the_range_are_the_same),
      TEST(masses_are_the_same_in_any_unit))
