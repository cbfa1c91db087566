#include "nbody/format/histogram.h"

#include <string.h>

#include "common/base/array.h"
#include "tests/support/texts.h"

#define GRID "lambdaBins = 1\nbetaBins = 1\n"
#define ROW "1 -25 0 0.4 0.06 1.2 0.1 -1 -1"
#define AVERAGES " 10 11 12 13 14 15"

static bool parse(const char *string, Histogram *histogram, Status *status)
{
    Text text = text_of_string(string);
    const bool ok = histogram_parse(histogram, &text, NULL, status);
    text_free(&text);
    return ok;
}

static void keys_are_read(void)
{
    Histogram histogram;
    Status status = {0};
    REQUIRE_OK(parse("<histogram>\nN=100\nphi = 1, theta = 2, psi = 3\nmassperparticle = 1D-2\ntotalSimulated = 120\n"
                     "betaDispBins = 3\nEMDRange = {{-33, -27}, (24,28.5)}\n" GRID "!\n" ROW AVERAGES
                     " further\n</histogram>",
                     &histogram, &status),
               &status);
    CU_ASSERT(histogram.total == 100 && histogram.body_mass == 0.01 && histogram.simulated == 120);
    CU_ASSERT(histogram.smoothing == 3 && histogram.columns == COLUMNS_WITH_AVERAGES);
    REQUIRE(histogram.has_ranges && histogram.range_limit_count == 4);
    CU_ASSERT(histogram.range_limits[1] == -27 && histogram.range_limits[3] == 28.5);
    CU_ASSERT(histogram.bins[0].used && histogram.bins[0].columns[COLUMNS_WITH_AVERAGES - 1].error == 15);
    histogram_free(&histogram);

    REQUIRE_OK(parse("EMDRange = {}\nhasPM = 1\n" GRID ROW AVERAGES, &histogram, &status), &status);
    CU_ASSERT(histogram.has_ranges && histogram.range_limit_count == 0 && histogram.columns == COLUMNS_BASIC);
    histogram_free(&histogram);
}

static void malformed_files_name_the_line(void)
{
    static const char *const cases[][2] = {
        {"1 -48.5 0.01 0.002", "in:1: found a histogram of an older client, with 4 columns, expected the lines n, "},
        {"lambdaBins = 1\n" ROW, "in:2: found no betaBins"},
        {GRID, "in:2: found 0 rows, expected lambdaBins x betaBins = 1"},
        {GRID ROW "\n" ROW "\n" ROW, "in:4: found \"1 -25"},
        {GRID "!\n" ROW, "in:4: found 9 columns, expected 15"},
        {GRID "!\nhasPM = 1\n" ROW AVERAGES, "in:5: found 15 columns, expected 19"},
        {GRID "0.5 -25 0 0.4 0.06 1.2 0.1 -1 -1", "in:3: found 0.5, expected 0 or 1"},
        {GRID GRID ROW, "in:3: found lambdaBins again"},
        {"n = many\n" GRID ROW, "in:1: found \"many\", expected a whole number"},
        {"massPerParticle = -1\n" GRID ROW, "in:1: found \"-1\", expected a mass"},
        {"EMDRange = 1, 2\n" GRID ROW, "in:1: found \"1, 2\", expected a list"},
        {"EMDRange = {1, x}\n" GRID ROW, "in:1: found \"x\""},
        {"lambdaBins = 65536\nbetaBins = 65536\n" ROW, "found a grid of 4294967296 bins"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Histogram histogram;
        Status status = {0};
        CU_ASSERT_FALSE(parse(cases[i][0], &histogram, &status));
        CHECK_MESSAGE(&status, cases[i][1]);
    }
}

/* Fifteen decimals hold every bit of a number above 16; ECSV holds every bit of any. */
static double draw(Random *random, bool ecsv)
{
    return ecsv ? draw_any_double(random) : random_between(random, 16, 500);
}

static Histogram draw_histogram(Random *random, bool ecsv)
{
    static const unsigned kinds[] = {COLUMNS_BASIC, COLUMNS_WITH_AVERAGES, COLUMNS_WITH_MOTIONS, HISTOGRAM_COLUMNS};
    Histogram histogram = {.columns = kinds[draw_below(random, COUNT_OF(kinds))]};
    histogram.total = draw_below(random, UINT32_MAX);
    histogram.simulated = draw_below(random, UINT32_MAX);
    histogram.body_mass = fabs(draw(random, ecsv));
    const uint32_t lambda_bins = 1 + draw_below(random, 4);
    Status status = {0};
    REQUIRE_OK(histogram_allocate(&histogram, lambda_bins, 1 + draw_below(random, 3), &status), &status);
    for (HistogramBin *bin = histogram.bins; bin < histogram.bins + histogram_size(&histogram); bin++) {
        bin->used = draw_below(random, 2);
        bin->lambda = draw(random, ecsv);
        bin->beta = draw(random, ecsv);
        for (unsigned i = 0; i < histogram.columns; i++) {
            bin->columns[i].value = draw(random, ecsv);
            bin->columns[i].error = draw(random, ecsv);
        }
    }
    return histogram;
}

static void check_same(const Histogram *a, const Histogram *b)
{
    CU_ASSERT(a->total == b->total && a->simulated == b->simulated && same_bits(a->body_mass, b->body_mass));
    REQUIRE(a->lambda_bins == b->lambda_bins && a->beta_bins == b->beta_bins && a->columns == b->columns);
    for (size_t bin = 0; bin < histogram_size(a); bin++) {
        const HistogramBin *p = &a->bins[bin], *q = &b->bins[bin];
        CU_ASSERT(p->used == q->used && same_bits(p->lambda, q->lambda) && same_bits(p->beta, q->beta));
        for (unsigned i = 0; i < a->columns; i++)
            CU_ASSERT(same_bits(p->columns[i].value, q->columns[i].value) &&
                      same_bits(p->columns[i].error, q->columns[i].error));
    }
}

static void every_output_reads_back(void)
{
    const HistogramParams params = {.lambda_bins = 1, .beta_bins = 1};
    const HistogramOrigin origin = {.potential = "two lines,\nn = 7"};
    const EcsvEntry command = {.key = "command", .text = "-p \"}, n: 7\" 'x\n"};
    for (uint32_t seed = 0; seed < 80; seed++) {
        const HistogramOutput output = {.params = seed & 1 ? &params : NULL,
                                        .origin = seed & 1 ? &origin : NULL,
                                        .ecsv = seed & 2,
                                        .tagged = seed & 4,
                                        .provenance = {&command, 1}};
        Random random;
        random_start(&random, seed);
        Histogram histogram = draw_histogram(&random, output.ecsv), back;
        FILE *file = tmpfile();
        REQUIRE(file);
        histogram_write(file, &histogram, &output);
        Text text = text_of_stream(file);
        Status status = {0};
        REQUIRE_OK(histogram_parse(&back, &text, NULL, &status), &status);
        check_same(&histogram, &back);
        if (output.origin && !output.ecsv)
            CU_ASSERT_PTR_NOT_NULL(strstr(text.data, "# Criterion = TreeCode\n# Theta = 0.000000\n"));
        text_free(&text);
        histogram_free(&back);
        histogram_free(&histogram);
    }
}

SUITE(TEST(keys_are_read), TEST(malformed_files_name_the_line), TEST(every_output_reads_back))
