#include <math.h>
#include <string.h>

#include "common/result/compare.h"
#include "common/result/file.h"
#include "tests/support/suite.h"

#define EXACT (-1.0)

static Result sample(void)
{
    Status status = {0};
    Result result = {.inputs = {1}, .state = {2}, .has_seed = true, .seed = 4294967295, .program = "program"};
    REQUIRE(result_add_tag(&result, "number_WUs", TAG_COUNT, (double[]){2}, 1, &status) &&
            result_add_tag(&result, "stream_integral", TAG_LIST, (double[]){1.0 / 3e5, -INFINITY, -NAN}, 3, &status) &&
            result_add_tag(&result, "search_likelihood", TAG_SPACED, (double[]){-2.5}, 1, &status) &&
            result_add_tag(&result, "search_likelihood1", TAG_TIGHT, (double[]){-0.1}, 1, &status) &&
            result_add_milestone(&result, "step 1", (Digest){10}, &status) &&
            result_add_milestone(&result, "step 10", (Digest){11}, &status));
    return result;
}

static bool parse(Result *result, const char *contents, Status *status)
{
    Text text = {0};
    *result = (Result){0};
    const bool ok = text_from_bytes(&text, "file", contents, strlen(contents), TEXT_LIMIT_SMALL, status) &&
                    result_parse(result, &text, status);
    text_free(&text);
    return ok;
}

/* `words` are what the mismatch must say, or NULL for a match. */
static void check_against_sample(Result *other, double tolerance, const char *words)
{
    Status status = {0};
    Result own = sample();
    const bool match = result_compare(&own, "A", other, "B", tolerance, &status);
    result_free(&own);
    result_free(other);
    REQUIRE_OK(words ? !match && strstr(status.message, words) : match, &status);
}

static void tags_are_printed_in_the_stock_forms(void)
{
    static const char expected[] = "<number_WUs> 2 </number_WUs>\n"
                                   "<stream_integral>  0.000003333333333  -inf  nan </stream_integral>\n"
                                   "<search_likelihood> -2.500000000000000 </search_likelihood>\n"
                                   "<search_likelihood1>-0.100000000000000</search_likelihood1>\n";
    char printed[512] = "";
    Status status = {0};
    Result result = sample();
    FILE *file = tmpfile();

    REQUIRE(file);
    result_print_tags(&result, file);
    REQUIRE(fseek(file, 0, SEEK_SET) == 0 && fread(printed, 1, sizeof printed - 1, file) > 0);
    fclose(file);
    result_free(&result);
    CU_ASSERT_STRING_EQUAL(printed, expected);
    REQUIRE_OK(parse(&result, printed, &status), &status);
    check_against_sample(&result, EXACT, NULL);
}

static void a_file_reads_back_exactly(void)
{
    Status status = {0};
    Result written = sample(), read;
    REQUIRE_OK(result_write(&written, "result_test.json", &status), &status);
    result_free(&written);
    REQUIRE_OK(result_load(&read, "result_test.json", &status), &status);
    remove("result_test.json");
    CU_ASSERT(read.has_seed && read.seed == 4294967295 && !read.scores_only);
    check_against_sample(&read, EXACT, NULL);
}

static void a_mismatch_says_what_differs(void)
{
    Result other = sample();
    other.tags[1].values[0] = nextafter(other.tags[1].values[0], 1);
    check_against_sample(&other, EXACT, "stream_integral[1]");

    other = sample();
    other.tags[2].values[0] = -2.75;
    check_against_sample(&other, 0.2, "search_likelihood: -2.5 and -2.75 differ by 0.25");

    other = sample();
    other.tags[2].values[0] = NAN;
    check_against_sample(&other, 1e300, "search_likelihood");

    other = sample();
    other.milestones[1].state.value++;
    check_against_sample(&other, EXACT, "agree at step 1 and have parted by step 10");

    other = sample();
    other.state.value++;
    check_against_sample(&other, EXACT, "final states differ");

    other = sample();
    other.inputs.value++;
    check_against_sample(&other, EXACT, "inputs differ");

    other = sample();
    other.physics_revision++;
    check_against_sample(&other, EXACT, "physics revisions differ: 0");
}

static void a_tolerance_looks_at_scores_alone(void)
{
    Result other = sample();
    other.inputs.value++;
    other.state.value++;
    other.tags[2].values[0] += 1e-8;
    check_against_sample(&other, 1e-7, NULL);
}

static void a_log_needs_every_total(void)
{
    Status status = {0};
    Result log;
    REQUIRE(parse(&log,
                  "<search_application> x 1.93 </search_application>\r\na < b\r\n"
                  "<search_likelihood>7</search_likelihood><search_likelihood> -2.5 </search_likelihood>\r\n"
                  "<search_likelihood1>-0.1</search_likelihood1>",
                  &status));
    check_against_sample(&log, EXACT, NULL);
    REQUIRE(parse(&log, "<search_likelihood>-2.5</search_likelihood> <search_likelihood1>-0.1", &status));
    check_against_sample(&log, 1, "search_likelihood1 is missing from B");
}

static void other_files_are_refused(void)
{
    static const char *const cases[][2] = {
        {"no tags", "neither"},
        {"<search_likelihood>x</search_likelihood>", "not a number"},
        {"{\"format\": 1,\n", "file:2"},
        {"{\"format\": 2}", "format is 2"},
        {"{\"format\": 1}", "not a result file"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Status status = {0};
        Result result;
        CU_ASSERT_FALSE(parse(&result, cases[i][0], &status));
        result_free(&result);
        REQUIRE_OK(strstr(status.message, cases[i][1]), &status);
    }
}

SUITE(TEST(tags_are_printed_in_the_stock_forms), TEST(a_file_reads_back_exactly), TEST(a_mismatch_says_what_differs),
      TEST(a_tolerance_looks_at_scores_alone), TEST(a_log_needs_every_total), TEST(other_files_are_refused))
