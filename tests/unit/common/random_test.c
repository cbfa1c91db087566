#include "common/maths/random.h"

#include "tests/support/suite.h"

static void seeds_wrap_as_workunits_expect(void)
{
    CU_ASSERT_EQUAL(random_seed_of(7854614814.0), 3559647518U);
    CU_ASSERT_EQUAL(random_seed_of(-1.0), 4294967295U);
    CU_ASSERT_EQUAL(random_seed_of(1.9), 1);
    CU_ASSERT_EQUAL(random_seed_of(1e300), 0);
    CU_ASSERT_EQUAL(random_seed_of(NAN), 0);
}

static void the_stream_is_the_stock_clients(void)
{
    Random random;
    random_start(&random, 34086709);
    CU_ASSERT(random_one_to_two(&random) == 1.9059796381036835);
    CU_ASSERT(random_close_open(&random) == 1.1920361971909605 - 1.0);
    CU_ASSERT(random_open_close(&random) == 2.0 - 1.8833193280577487);
}

/* Lua aligns a userdata to 8 bytes only. */
static void refills_work_at_any_alignment(void)
{
    _Alignas(16) struct {
        double padding;
        Random random;
    } odd;
    _Alignas(16) dsfmt_t library;
    random_start(&odd.random, 7);
    dsfmt_init_gen_rand(&library, 7);
    int differing = 0;
    for (int i = 0; i < 5 * DSFMT_N64; i++)
        differing += random_open_open(&odd.random) != dsfmt_genrand_open_open(&library);
    CU_ASSERT_EQUAL(differing, 0);
}

/* On a sphere the mean of z^4 is 1/5; scaled cube points would give 0.18. */
static void directions_are_isotropic(void)
{
    enum { COUNT = 100000 };
    Random random;
    random_start(&random, 3);
    double fourth = 0.0;
    for (int i = 0; i < COUNT; i++)
        fourth += pow(random_direction(&random).z, 4) / (double)COUNT;
    CHECK_NEAR(fourth, 0.2, 0.003);
}

SUITE(TEST(seeds_wrap_as_workunits_expect), TEST(the_stream_is_the_stock_clients), TEST(refills_work_at_any_alignment),
      TEST(directions_are_isotropic))
