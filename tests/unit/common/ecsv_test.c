#include "common/text/ecsv.h"

#include <string.h>

#include "common/base/array.h"
#include "tests/support/texts.h"

#define TOP "# %ECSV 1.0\n# ---\n"
#define META TOP "# meta: !!omap\n"

/* The status then has the error, or "in:LINE: " and the value of the entry n, or else of the column r's unit. */
static bool look_up(Text text, Status *status)
{
    EcsvValue value;
    EcsvHeader *header = ecsv_open(&text, status);
    const bool ok = header && ecsv_find_entry(header, "n", &value, status) &&
                    (value.found || ecsv_find_in_column(header, span_of("r"), "unit", &value, status));
    if (ok && value.found)
        lines_report(&value.where, status, "%s", span_show(value.text).text);
    ecsv_close(header);
    text_free(&text);
    return ok;
}

static void values_are_found(void)
{
    static const char *const cases[][2] = {
        {META "# - selection: {survey: SDSS, n: 17}\n# - {N: 3}\n# - {n: 200}", "in:6: \"200\""},
        {TOP "# meta:\n#   a:\n#     n: 17\n#   N: 200\n# n: 3", "in:6: \"200\""},
        {META "# - {a: 'x,\n#     n: 17'}\n# - b: [{n: 17}]", ""},
        {META "# - {n: '{1,\n#     2}'}", "in:4: \"{1, 2}\""},
        {META "# - n: |\n#     {1\n#     2}\n", "in:4: \"{1 2}\""},
        {META "# - n: [1,\n#     2]", "in:4: \"[1; 2]\""},
        {META "# - a: &p [1, 2]\n# - n:\n#   - *p\n#   - - 3\n#     -", "in:6: \"[[1; 2]; [3; null]]\""},
        {TOP "# datatype:\n# - {name: l, meta: {name: r, unit: m}}\n# - {unit: pc, name: r}", "in:5: \"pc\""},
        {TOP "# datatype:\n# - {name: r, meta: {unit: m}}\n# - {unit: pc}", ""},
        {META "\n## a: [\n% b: [\n# A remark\n#- {c: \xe9\x93\x01\xe2\x80\xa8}\n# - {n: \xb0}", "in:9: \"\xc2\xb0\""},
        {"# %ECSV 1.0,,\n# ---,,\n\"# meta: {a: \"\"x\",\" y\"\"\", n: 2},\n", "in:3: \"2\""},
        {"# meta: {n: [", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Status status = {0};
        REQUIRE_OK(look_up(text_of_string(cases[i][0]), &status), &status);
        CU_ASSERT_STRING_EQUAL(status.message, cases[i][1]);
    }
}

static void faults_name_their_line(void)
{
    static const char *const cases[][2] = {
        {META "\n# - {a: 1\n# - {n: 2}", "in:6: the ECSV header is not valid YAML: "},
        {META "# - {n: *a}", "in:4: the ECSV header is not valid YAML: found undefined alias"},
        {META "# ...\n# - {n: 2}", "in:5: the ECSV header is not valid YAML"},
        {META "# - {n: 1}\n# - {n: 2}", "in:5: found this key again"},
        {META "# - n: !numpy.ndarray {order: C}", "in:4: found a YAML mapping"},
        {META "# - n: &a [*a, *a]", "in:4: found a value for n that is too long or too deeply nested"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Status status = {0};
        CU_ASSERT_FALSE(look_up(text_of_string(cases[i][0]), &status));
        CHECK_MESSAGE(&status, cases[i][1]);
    }
}

static void what_would_take_for_ever_is_refused(void)
{
    static const struct {
        const char *before, *repeated, *between, *repeated_next, *after;
        int times;
    } cases[] = {
        {"a: ", "[", "", "]", "", 1000000},
        {"a:\n# ", "- ", "", "", "", 1000000},
        {"a: [&p 1", ", *p", "", "", "]", 1000000},
        {"a: &p [", "1, ", "]\n# meta: {n: [", "*p, ", "]}", 20000},
        {"a: &p {", "k: 1, ", "}\n# meta: [", "*p, ", "]", 20000},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        FILE *file = tmpfile();
        REQUIRE(file);
        fprintf(file, "%s# %s", TOP, cases[i].before);
        for (int j = 0; j <= 2 * cases[i].times; j++)
            fputs(j < cases[i].times   ? cases[i].repeated
                  : j > cases[i].times ? cases[i].repeated_next
                                       : cases[i].between,
                  file);
        fputs(cases[i].after, file);
        Status status = {0};
        CU_ASSERT_FALSE(look_up(text_of_stream(file), &status));
        CU_ASSERT(strstr(status.message, "header may have") || strstr(status.message, "too long"));
    }
}

static void any_bytes_are_written_as_valid_yaml(void)
{
    Random random;
    random_start(&random, 1);
    for (int trial = 0; trial < 100; trial++) {
        char noise[4096] = {0};
        for (size_t i = 0; i + 1 < sizeof noise; i++)
            noise[i] = (char)(1 + draw_below(&random, 255));
        const EcsvEntry entries[] = {{.key = "command_line", .text = noise}, {.key = "n", .number = 1e-5}};
        FILE *file = tmpfile();
        REQUIRE(file);
        ecsv_write_header(file, &(EcsvTable){&(EcsvColumn){"x", noise, noise, false}, 1, entries, 2, {0}});
        Status status = {0};
        REQUIRE_OK(look_up(text_of_stream(file), &status), &status);
        CU_ASSERT_STRING_EQUAL(status.message, "in:8: \"1.0e-05\"");
    }
}

SUITE(TEST(values_are_found), TEST(faults_name_their_line), TEST(what_would_take_for_ever_is_refused),
      TEST(any_bytes_are_written_as_valid_yaml))
