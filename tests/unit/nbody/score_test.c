#include "nbody/score/score.h"

#include "tests/support/suite.h"

enum { BINS = 4, SHAPE_AND_MASS = 1 << COMPONENT_SHAPE | 1 << COMPONENT_MASS };

/* Two histograms of 100 counts, with centres at 0, 1, 2 and 3 degrees. */
typedef struct {
    HistogramBin bins[2][BINS];
    Histogram data, model;
} Pair;

static void make_pair(Pair *pair)
{
    static const double fractions[2][BINS] = {{0.4, 0.3, 0.2, 0.1}, {0.1, 0.3, 0.2, 0.4}};
    for (size_t side = 0; side < 2; side++) {
        for (size_t j = 0; j < BINS; j++)
            pair->bins[side][j] =
                (HistogramBin){.used = true, .lambda = (double)j, .columns = {{fractions[side][j], 0.05}}};
        *(side ? &pair->model : &pair->data) = (Histogram){.lambda_bins = BINS,
                                                           .beta_bins = 1,
                                                           .bins = pair->bins[side],
                                                           .columns = COLUMNS_BASIC,
                                                           .total = 100,
                                                           .simulated = 200,
                                                           .body_mass = 0.5};
    }
}

static Comparison comparison_of(const Pair *pair, ComponentSet use)
{
    return comparison_of_files(&pair->data, &pair->model, use, RULES_1_93);
}

static double penalty(const Pair *pair, ScoreComponent component)
{
    Status status = {0};
    Score score;
    const Comparison comparison = comparison_of(pair, EVERY_COMPONENT);
    REQUIRE_OK(score_compare(&comparison, &pair->model, &score, &status), &status);
    return score.components[component];
}

static double distance(const Pair *pair)
{
    return 50.0 * (1.0 - exp(-penalty(pair, COMPONENT_SHAPE) / 300.0));
}

static void set_ranges(Pair *pair, double *limits, size_t count)
{
    pair->data.has_ranges = true;
    pair->data.range_limits = limits;
    pair->data.range_limit_count = count;
}

static bool is_undefined_because(const Pair *pair, const char *words)
{
    const Comparison comparison = comparison_of(pair, SHAPE_AND_MASS);
    return isnan(distance(pair)) && strstr(score_why_undefined(&comparison, &pair->model), words);
}

static void ranges_are_weighted_with_a_rounded_factor(void)
{
    Pair pair;
    make_pair(&pair);
    CHECK_NEAR(distance(&pair), 0.9, 1e-12);
    set_ranges(&pair, NULL, 0);
    CHECK_NEAR(distance(&pair), 0.9, 1e-12);
    set_ranges(&pair, (double[]){0.0, 1.0}, 2);
    CHECK_NEAR(distance(&pair), 0.7 * (4.0 / 7.0 - 0.25), 1e-9);
    set_ranges(&pair, (double[]){2.0, 3.0}, 2);
    CHECK_NEAR(distance(&pair), 3.0 * 0.3 / 3.0, 1e-9);
    set_ranges(&pair, (double[]){0.0, 2.0, 1.0, 3.0}, 4);
    CHECK_NEAR(distance(&pair), 0.0, 0.0);

    /* In single precision, 0.1 is a little more. */
    pair.bins[0][0].lambda = 0.1;
    set_ranges(&pair, (double[]){0.1, 2.0}, 2);
    CHECK_NEAR(distance(&pair), 0.0, 0.0);
}

static void a_map_without_ranges_is_compared_in_part(void)
{
    Pair pair;
    make_pair(&pair);
    pair.data.lambda_bins = pair.data.beta_bins = pair.model.lambda_bins = pair.model.beta_bins = 2;
    for (size_t j = 0; j < BINS; j++) {
        pair.bins[0][j].lambda = pair.bins[1][j].lambda = j < 2 ? 0.0 : 4.0;
        pair.bins[0][j].beta = pair.bins[1][j].beta = j % 2 ? 3.0 : 0.0;
    }
    CHECK_NEAR(distance(&pair), 0.7 * 3.0 * (4.0 / 7.0 - 0.25), 1e-9);
    set_ranges(&pair, NULL, 0);
    CHECK_NEAR(distance(&pair), 0.3 * 5.0, 1e-9);

    make_pair(&pair);
    pair.data.lambda_bins = pair.model.lambda_bins = 1;
    CHECK_NEAR(distance(&pair), 0.0, 0.0);
}

static void undefined_distances_have_a_reason(void)
{
    Pair pair;
    make_pair(&pair);
    set_ranges(&pair, (double[]){0.0, 1.0, 2.0}, 3);
    CU_ASSERT(is_undefined_because(&pair, "odd number"));
    set_ranges(&pair, (double[]){1.0, 0.0}, 2);
    CU_ASSERT(is_undefined_because(&pair, "ends before"));
    set_ranges(&pair, (double[]){7.0, 8.0}, 2);
    CU_ASSERT(is_undefined_because(&pair, "no counts"));
    make_pair(&pair);
    pair.bins[0][1].columns[COLUMN_FRACTION].value = -0.01;
    CU_ASSERT(is_undefined_because(&pair, "negative"));
    make_pair(&pair);
    for (size_t j = 0; j < BINS; j++)
        pair.bins[1][j].beta = 51.0;
    CU_ASSERT(is_undefined_because(&pair, "above 50"));
    pair.data.body_mass = 0.0;
    CU_ASSERT(is_undefined_because(&pair, "massPerParticle"));
    pair.data.total = 0;
    CU_ASSERT(isinf(penalty(&pair, COMPONENT_SHAPE)));
    pair.model.lambda_bins = 3;
    CU_ASSERT(is_undefined_because(&pair, "lambdaBins"));
}

static void unused_bins_leave_only_the_models_mass(void)
{
    Pair pair;
    make_pair(&pair);
    CHECK_NEAR(penalty(&pair, COMPONENT_MASS), 0.0, 0.0);
    pair.bins[0][3].used = false;
    CHECK_NEAR(penalty(&pair, COMPONENT_MASS), 40.0 * 40.0 / (2.0 * (75.0 + 60.0 * 0.3 * 0.7)), 1e-13);
}

static void only_the_beta_dispersion_is_smoothed(void)
{
    Pair pair;
    make_pair(&pair);
    const Measure seen[BINS] = {{1.0, 4.0}, {0.0, -1.0}, {0.0, 0.0}, {2.0, 1.0}};
    const Measure made[BINS] = {{6.0, 3.0}, {8.0, 4.0}, {9.0, 0.0}, {9.0, -1.0}};
    for (size_t j = 0; j < BINS; j++)
        for (unsigned c = COLUMN_FRACTION + 1; c < COLUMNS_BASIC; c++) {
            pair.bins[0][j].columns[c] = seen[j];
            pair.bins[1][j].columns[c] = made[j];
        }
    pair.data.smoothing = 2;
    CHECK_NEAR(penalty(&pair, component_of_key("useBetaDisp")), 13.0, 1e-14);
    pair.data.smoothing = 4;
    CHECK_NEAR(penalty(&pair, component_of_key("useBetaDisp")), (36.0 / (16.0 + 6.25) + 25.0) / 2.0, 1e-14);
    CHECK_NEAR(penalty(&pair, component_of_key("useVelDisp")), 13.0, 1e-14);
    CU_ASSERT(isnan(penalty(&pair, component_of_key("useDist"))));
}

static void the_older_methods_sum_their_terms(void)
{
    Pair pair;
    make_pair(&pair);
    double want[SHAPE_METHODS] = {0.0};
    for (size_t j = 0; j < BINS; j++) {
        const double x = pair.bins[0][j].columns[0].value, a = pair.bins[1][j].columns[0].value;
        const double u = a / 100.0, c = 100.0 * x, miss = (x - u) * (x - u);
        want[SHAPE_ORIGINAL] += miss / 0.0025;
        want[SHAPE_ALT_ORIGINAL] += miss / (0.0025 + 0.995 / 2e6);
        want[SHAPE_CHISQ_ALT] += 0.5 * miss / (x + u);
        want[SHAPE_POISSON] += 2.0 * (x - u - u * log(x / u));
        want[SHAPE_KULLBACK_LEIBLER] += x * log(x) + u * log(u) - (x + u) * log((x + u) / 2.0);
        want[SHAPE_SAHA] += log(pow(a + c, a + c + 0.5) / pow(a, a + 0.5) / pow(c, c + 0.5) / sqrt(2.0 * PI));
    }
    want[SHAPE_KOLMOGOROV] = 0.399;
    for (ShapeMethod method = SHAPE_ORIGINAL; method < SHAPE_METHODS; method++) {
        Comparison comparison = comparison_of(&pair, SHAPE_AND_MASS);
        comparison.method = method;
        pair.model.total = 100;
        CHECK_NEAR(compare_histograms(&comparison, &pair.model, NULL).total, want[method], 1e-12);
        pair.model.total = 0;
        CU_ASSERT(isinf(compare_histograms(&comparison, &pair.model, NULL).total));
    }
}

static void rows_have_their_own_tags_and_columns(void)
{
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++) {
        const ScoreComponentKind *kind = &score_components[c];
        CU_ASSERT(kind->column.place < HISTOGRAM_COLUMNS);
        CU_ASSERT((kind->statistic == STATISTIC_NONE) == (kind->column.place == COLUMN_FRACTION));
        for (const ScoreComponentKind *other = score_components; other < kind; other++) {
            CU_ASSERT(strcmp(other->tag, kind->tag) != 0);
            if (kind->statistic != STATISTIC_NONE && other->statistic != STATISTIC_NONE)
                CU_ASSERT(other->column.place != kind->column.place &&
                          strcmp(other->column.name, kind->column.name) != 0);
        }
    }
}

SUITE(TEST(rows_have_their_own_tags_and_columns), TEST(ranges_are_weighted_with_a_rounded_factor),
      TEST(a_map_without_ranges_is_compared_in_part), TEST(undefined_distances_have_a_reason),
      TEST(unused_bins_leave_only_the_models_mass), TEST(only_the_beta_dispersion_is_smoothed),
      TEST(the_older_methods_sum_their_terms))
