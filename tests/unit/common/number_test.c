#include "common/text/number.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "tests/support/texts.h"

static bool reads_as(const char *text, double want)
{
    double got = NAN;
    if (number_parse(span_of(text), &got) && same_bits(got, want))
        return true;
    fprintf(stderr, "%.80s reads as %a, not %a\n", text, got, want);
    return false;
}

static void every_notation_is_read(void)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1E5", 1e5},
        {"1D5", 1e5},
        {"1.5d-03", 1.5e-3},
        {"+1.", 1},
        {"-.5", -0.5},
        {"1,25", 1.25},
        {"-0", -0.0},
        {"007", 7},
        {"\xe2\x88\x92"
         "2.5e\xe2\x88\x92"
         "1",
         -0.25},
        {"\x96"
         "3",
         -3},
        {"0x1.8p1", 3},
        {"0XfF", 255},
        {"1e-400", 0},
        {"1e400", INFINITY},
        {"-Infinity", -INFINITY},
        {"4.9e-324", 0x1p-1074},
        {"9007199254740993", 0x1p53},
        {"0e99999999999999999999999", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CU_ASSERT(reads_as(cases[i].text, cases[i].value));
}

static void near_misses_are_not_numbers(void)
{
    static const char *const cases[] = {"",   "-",  ".",   "e5",    "1e",    "1e+", "1.2.3", "1,234.5",
                                        "1,", ",5", "--1", "1 000", "12kpc", "0x",  "1-2",   "info"};
    double value;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CU_ASSERT_FALSE(number_parse(span_of(cases[i]), &value));
}

static void a_far_digit_breaks_a_tie(void)
{
    char text[3000] = "9007199254740993.";
    memset(text + strlen(text), '0', 2000);
    CU_ASSERT(reads_as(text, 0x1p53));
    text[strlen(text)] = '1';
    CU_ASSERT(reads_as(text, 0x1p53 + 2));
}

static void random_numerals_agree_with_strtod(void)
{
    Random random;
    random_start(&random, 1);
    for (int i = 0; i < 50000; i++) {
        char text[64];
        const int digits = (int)draw_below(&random, 21), power = (int)draw_below(&random, 200) - 100;
        snprintf(text, sizeof text, i % 2 ? "%.*e" : "%.*g", digits, ldexp(random_close_open(&random), power));
        CU_ASSERT(reads_as(text, strtod(text, NULL)));
    }
}

/* Halfway between two doubles, and one unit of the last digit to either side. */
static void ties_round_to_even(void)
{
    Random random;
    random_start(&random, 3);
    for (int i = 0; i < 3000; i++) {
        const double whole = floor(ldexp(random_one_to_two(&random), 52));
        char text[64];
        snprintf(text, sizeof text, "%.0f.%d", whole, 499 + i % 3);
        CU_ASSERT(reads_as(text, whole + (i % 3 == 1 ? fmod(whole, 2) : i % 3 == 2)));
    }
}

static void formatted_numbers_read_back(void)
{
    Random random;
    random_start(&random, 2);
    for (int i = 0; i < 20000; i++) {
        const double value = draw_any_double(&random);
        CU_ASSERT(reads_as(number_format(value).text, value));
    }
    CU_ASSERT_STRING_EQUAL(number_format(0.1).text, "0.1");
    CU_ASSERT_STRING_EQUAL(number_format(-NAN).text, "nan");
}

static void whole_numbers_are_checked(void)
{
    int64_t value = 0;
    CU_ASSERT(number_parse_whole(span_of("1e3"), 0, 1000, &value) && value == 1000);
    static const char *const cases[] = {"1001", "-1", "2.5", "1,000", "nan", "1e30"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CU_ASSERT_FALSE(number_parse_whole(span_of(cases[i]), 0, 1000, &value));
}

SUITE(TEST(every_notation_is_read), TEST(near_misses_are_not_numbers), TEST(a_far_digit_breaks_a_tie),
      TEST(random_numerals_agree_with_strtod), TEST(ties_round_to_even), TEST(formatted_numbers_read_back),
      TEST(whole_numbers_are_checked))
