#include "tests/support/suite.h"

static void checks(void)
{
    REQUIRE(sizeof(char) == 1);
}

static void gives_up(void)
{
}

SUITE(TEST(checks), TEST(gives_up))
