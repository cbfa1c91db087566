#include "common/cpu/pool.h"

#include "tests/support/suite.h"

enum { ITEMS = 1001, ROUNDS = 300 };

static void count_visits(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    for (size_t i = first; i < end; i++)
        ((int *)context)[i]++;
}

static void every_item_is_done_once(void)
{
    for (unsigned threads = 1; threads <= 5; threads += 2) {
        Status status = {0};
        Pool *pool = pool_new(threads, &status);
        REQUIRE_OK(pool, &status);
        CU_ASSERT_EQUAL(pool_threads(pool), threads);
        int visits[ITEMS] = {0};
        for (size_t grain = 1; grain <= ROUNDS; grain++)
            pool_for(pool, ITEMS, grain, count_visits, visits);
        pool_for(pool, 0, 1, count_visits, visits);
        for (size_t i = 0; i < ITEMS; i++)
            CU_ASSERT_EQUAL(visits[i], ROUNDS);
        pool_free(pool);
    }
}

SUITE(TEST(every_item_is_done_once))
