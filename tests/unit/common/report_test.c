#include "common/report/sections.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "common/text/text.h"
#include "tests/support/suite.h"

#define MARKUP "</script><img src=x onerror=console.error(1)><!-- {{script}} &amp; β"

static Report *open_report(void)
{
    Status status = {0};
    Report *report = report_new(MARKUP, &status);
    REQUIRE_OK(report, &status);
    return report;
}

/* Writes and frees the report, and returns the data as a browser would find it. The page is left at `path`. */
static json_t *read_back(Report *report, const char *path)
{
    Status status = {0};
    Text page;
    REQUIRE_OK(report_write(report, path, &status) && text_load(&page, path, TEXT_LIMIT_SMALL, &status), &status);
    const char *opening = "type=\"application/json\">", *start = strstr(page.data, opening);
    REQUIRE(start);
    start += strlen(opening);
    json_t *data = json_loadb(start, strcspn(start, "<"), 0, NULL);
    REQUIRE(data);
    text_free(&page);
    report_free(report);
    return data;
}

static json_t *member(const json_t *data, size_t block, const char *key)
{
    return json_object_get(json_array_get(json_object_get(data, "blocks"), block), key);
}

static void any_text_stays_text(void)
{
    Report *report = open_report();
    report_note(report, "%s", "caf\xe9");
    json_t *data = read_back(report, "report_text.html");
    CU_ASSERT_STRING_EQUAL(json_string_value(json_object_get(data, "title")), MARKUP);
    CU_ASSERT_STRING_EQUAL(json_string_value(member(data, 0, "text")), "caf?");
    json_decref(data);
}

static void clouds_are_packed_along_their_axes(void)
{
    Report *report = open_report();
    const CloudCoordinate x = {{"x", NULL, 2.0, 0.0}, (float[]){2.0F, 1.0F, 3.0F, NAN}};
    report_cloud(report, &(ReportCloud){.groups = &(CloudGroup){.count = 4},
                                        .group_count = 1,
                                        .coordinates = &x,
                                        .coordinate_count = 1,
                                        .frame_count = 1});
    json_t *data = read_back(report, "report_cloud.html");
    const json_t *packed = json_object_get(json_array_get(member(data, 0, "coordinates"), 0), "packed");
    CU_ASSERT_STRING_EQUAL(json_string_value(packed), "AAB///////8"); /* 0000 7fff ffff ffff */
    json_decref(data);
}

static void an_abandoned_report_is_not_written(void)
{
    Report *report = open_report();
    CU_ASSERT_PTR_NULL(report_array(report, SIZE_MAX, 8));
    Status status = {0};
    CU_ASSERT(!report_write(report, "report_abandoned.html", &status) && strstr(status.message, "memory"));
    report_free(report);
}

/* test_reports.py opens this page in a browser. */
static void a_fit_and_its_scans_pass_over_failed_points(void)
{
    enum { ACROSS = 21, UP = 15, COUNT = ACROSS * UP };
    double surface[COUNT], history[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const int column = i / UP;
        const double x = column - 12.0, y = i % UP - 6.0;
        surface[i] = i == 0 ? (double)NAN : i == 1 ? -999.0 : -2.964 - 1e-6 * (x * x + x * y + y * y);
        history[i] = i % 50 == 7 ? -999.0 : -2.964 - 0.01 * exp(-i / 40.0) * (1.1 + sin(i * i));
    }
    const ReportScanAxis axes[] = {{"radius", "kpc", 10.0, 30.0, ACROSS}, {MARKUP, NULL, 1.4, 0.0, UP}};
    const ReportParameter parameters[] = {{"radius", "kpc", 22.0, 0.31, 10.0, 30.0, NULL},
                                          {MARKUP, NULL, 0.8, NAN, 0.0, 0.8, "at its bound"}};
    Report *report = open_report();
    report_scan(report, axes, 2, surface);
    report_scan(report, &axes[1], 1, surface + 3 * UP);
    report_convergence(report, history, COUNT);
    report_convergence(report, history, 0);
    report_parameters(report, "Parameters", parameters, 2);
    json_t *data = read_back(report, "report_fit.html");

    double x = 0.0, y = 0.0, least = 0.0;
    REQUIRE(json_unpack(member(data, 2, "mark"), "[FF]", &x, &y) == 0);
    REQUIRE(json_unpack(member(data, 2, "colour"), "{sF}", "start", &least) == 0);
    CHECK_NEAR(x, 22.0, 1e-9);
    CHECK_NEAR(y, 0.8, 1e-9);
    CHECK_NEAR(least, -2.964, 1e-3);
    CU_ASSERT(json_is_null(json_array_get(member(data, 2, "values"), 0)));
    json_decref(data);
}

SUITE(TEST(any_text_stays_text), TEST(clouds_are_packed_along_their_axes), TEST(an_abandoned_report_is_not_written),
      TEST(a_fit_and_its_scans_pass_over_failed_points))
