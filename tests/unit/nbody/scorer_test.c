#include "nbody/score/scorer.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/random.h"
#include "nbody/score/binning/clip.h"
#include "nbody/score/observe.h"
#include "tests/support/suite.h"

enum { BODIES = 3001 };

/* A clump with long tails, so that there are crowded bins, sparse ones and outliers. Every third body is dark. */
static Bodies make_bodies(uint32_t seed)
{
    Random random;
    random_start(&random, seed);
    Bodies bodies = {calloc(BODIES, sizeof(Body)), BODIES};
    REQUIRE(bodies.items);
    for (size_t i = 0; i < BODIES; i++) {
        const double reach = 1.0 / random_between(&random, 0.05, 1.0);
        const Vec3 offset = vec3_scale(reach, random_cube_point(&random));
        const Vec3 motion = vec3_scale(10.0 * reach, random_cube_point(&random));
        bodies.items[i] = (Body){.position = vec3_add(vec3(-11.0, -14.0, 15.0), offset),
                                 .velocity = vec3_add(vec3(-185.0, 55.0, 147.0), motion),
                                 .mass = 1e-3 + 1e-9 * (double)i,
                                 .dark = i % 3 == 0};
    }
    return bodies;
}

static ScorerSetup make_setup(void)
{
    ScorerSetup setup = {.params = {128.79, 54.39, 90.70, 0.0, 50.0, -12.0, 12.0, 9, 3, {0}},
                         .settings = score_settings_default()};
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++) {
        setup.settings.switches[c] = true;
        setup.settings.clippings[c] = (Clipping){1.0 + 0.25 * (double)c, 1.4 - 0.05 * (double)c};
    }
    return setup;
}

static Scorer *open_scorer(const ScorerSetup *setup, const Bodies *bodies)
{
    Status status = {0};
    Scorer *scorer = scorer_new(setup, bodies, &status);
    REQUIRE_OK(scorer, &status);
    return scorer;
}

static Score score_once(const ScorerSetup *setup, const Bodies *bodies)
{
    Scorer *scorer = open_scorer(setup, bodies);
    const Score score = scorer_score(scorer, bodies->items);
    scorer_free(scorer);
    return score;
}

/* The definition, one step at a time. */
static Statistics plain_statistics(const double *values, size_t count, Clipping clipping, int rounds)
{
    Statistics result = STATISTICS_MISSING;
    double mean = 0.0, deviation = 0.0, n = 0.0, size = 0.0;
    for (int round = 0; round <= rounds && count > 10; round++) {
        const double centre = mean, reach = round ? clipping.cut * deviation : (double)INFINITY;
        double sum = 0.0, scatter = 0.0;
        size = 0.0;
        for (size_t i = 0; i < count; i++)
            if (fabs(values[i] - centre) < reach) {
                sum += values[i];
                size++;
            }
        mean = sum / size;
        for (size_t i = 0; i < count; i++)
            scatter += fabs(values[i] - centre) < reach ? pow(values[i] - mean, 2.0) : 0.0;
        if (size > 10.0) {
            deviation = sqrt((round ? clipping.correction : 1.0) * scatter / (size - 1.0));
            n = size;
        }
        result.dispersion = (Measure){deviation, deviation * sqrt((n + 1.0) / (n * (n - 1.0)))};
    }
    if (size > 10.0)
        result.average = (Measure){mean, deviation / sqrt(size)};
    return result;
}

static void check_measure(Measure got, Measure want)
{
    CHECK_NEAR(got.value, want.value, 1e-12 * (1.0 + fabs(want.value)));
    CHECK_NEAR(got.error, want.error, 1e-12);
}

static double plain_quantity(Quantity quantity, const Observer *observer, const Body *body)
{
    const Observables seen = observe(observer, body->position, body->velocity);
    const double values[] = {[QUANTITY_BETA] = seen.beta,
                             [QUANTITY_VLOS] = seen.vlos,
                             [QUANTITY_DISTANCE] = seen.distance,
                             [QUANTITY_PM_DEC] = seen.pm_dec,
                             [QUANTITY_PM_RA] = seen.pm_ra};
    _Static_assert(COUNT_OF(values) == QUANTITIES, "each quantity has its definition here");
    return values[quantity];
}

/* Returns the bin's count. */
static size_t check_bin(const ScorerSetup *setup, const Bodies *bodies, const HistogramBin *bin)
{
    const ScoreSettings *s = &setup->settings;
    const Observer observer = observer_make(s->sun, &setup->params);
    double values[QUANTITIES][BODIES];
    size_t count = 0;
    for (size_t i = 0; i < bodies->count; i++) {
        const Observables seen = observe(&observer, bodies->items[i].position, bodies->items[i].velocity);
        if (bodies->items[i].dark || fabs(seen.lambda - bin->lambda) > 25.0 / 9.0 || fabs(seen.beta - bin->beta) > 4.0)
            continue;
        for (Quantity q = 0; q < QUANTITIES; q++)
            values[q][count] = plain_quantity(q, &observer, &bodies->items[i]);
        count++;
    }
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++) {
        const ScoreComponentKind *kind = &score_components[c];
        if (kind->statistic == STATISTIC_NONE)
            continue;
        const Statistics want =
            plain_statistics(values[kind->quantity], count, score_settings_clipping(s, c), (int)s->clipping_rounds);
        check_measure(bin->columns[kind->column.place],
                      kind->statistic == STATISTIC_AVERAGE ? want.average : want.dispersion);
    }
    return count;
}

static void histograms_follow_the_definition(void)
{
    const Bodies bodies = make_bodies(1);
    const double rounds[] = {0.0, 1.9, 6.0, 40.0};
    for (size_t r = 0; r < COUNT_OF(rounds); r++) {
        ScorerSetup setup = make_setup();
        setup.settings.clipping_rounds = rounds[r];
        Scorer *scorer = open_scorer(&setup, &bodies);
        const Histogram *histogram = scorer_histogram(scorer, bodies.items);
        CU_ASSERT(histogram->simulated == 2000 && histogram->body_mass == bodies.items[2999].mass);
        double total = 0.0;
        for (size_t j = 0; j < histogram_size(histogram); j++) {
            const double count = (double)check_bin(&setup, &bodies, &histogram->bins[j]);
            const double n = (double)histogram->total, c = fmax(count, 1.0), p = c / 2000.0;
            check_measure(histogram->bins[j].columns[COLUMN_FRACTION], (Measure){count / n, sqrt(c * p * (1 - p)) / n});
            total += count;
        }
        CU_ASSERT(total == (double)histogram->total && total > 1000.0 && total < 2000.0);
        scorer_free(scorer);
    }
    free(bodies.items);
}

static void variances_survive_a_distant_outlier(void)
{
    double values[101] = {0.0};
    for (size_t i = 1; i < COUNT_OF(values); i++)
        values[i] = 1e6 + (i % 2 ? 0x1p-20 : -0x1p-20);
    const Statistics got = clip_code_scalar.run(values, COUNT_OF(values), (Clipping){2.5, 0.99}, 6);
    CHECK_NEAR(got.dispersion.value, 0x1p-20, 1e-18);
    CHECK_NEAR(got.average.value, 1e6, 0.0);

    values[7] = NAN;
    CU_ASSERT(clip_code_scalar.run(values, COUNT_OF(values), (Clipping){2.5, 1.0}, 6).average.error == -1.0);
}

static bool same_bits(const Measure *a, const Measure *b)
{
    for (size_t c = 0; c < HISTOGRAM_COLUMNS; c++)
        if (double_bits(a[c].value) != double_bits(b[c].value) || double_bits(a[c].error) != double_bits(b[c].error))
            return false;
    return true;
}

static void bits_depend_on_the_bodies_alone(void)
{
    const Bodies seen = make_bodies(1), made = make_bodies(2);
    ScorerSetup setup = make_setup();
    setup.targets = (ScoreTargets){.range_limits = {2, {0.0, 50.0}}, .range_limit_count = 2};
    Scorer *source = open_scorer(&setup, &seen);
    Histogram data = *scorer_histogram(source, seen.items);
    setup.data = &data;
    Scorer *plain = open_scorer(&setup, &made);
    const Histogram *want = scorer_histogram(plain, made.items);
    Status status = {0};
    Score compared;
    const Comparison comparison = comparison_of_files(&data, want, EVERY_COMPONENT, RULES_1_93);
    REQUIRE_OK(score_compare(&comparison, want, &compared, &status), &status);
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++) {
        CU_ASSERT(compared.components[c] > 0.0);
        /* It is the same when no other switch is on. */
        ScorerSetup alone = setup;
        memset(alone.settings.switches, 0, sizeof alone.settings.switches);
        if (score_components[c].key)
            alone.settings.switches[component_of_key(score_components[c].key)] = true;
        CHECK_NEAR(score_once(&alone, &made).components[c], compared.components[c], 0.0);
    }

    for (unsigned variant = 0; variant < 3 * ISA_COUNT; variant++) {
        setup.isa = (Isa)(variant / 3);
        if (!isa_available(setup.isa))
            continue;
        REQUIRE_OK(setup.pool = pool_new(1 + 2 * (variant % 3), &status), &status);
        Scorer *scorer = open_scorer(&setup, &made);
        CHECK_NEAR(scorer_score(scorer, seen.items).total, SCORE_BEST, 0.0);
        CHECK_NEAR(scorer_score(scorer, made.items).total, compared.total, 0.0);
        const Histogram *got = scorer_histogram(scorer, made.items);
        for (size_t j = 0; j < histogram_size(want); j++)
            CU_ASSERT(same_bits(got->bins[j].columns, want->bins[j].columns));
        scorer_free(scorer);
        pool_free(setup.pool);
    }
    scorer_free(plain);
    scorer_free(source);
    free(seen.items);
    free(made.items);
}

static void hopeless_states_get_the_worst_score_or_none(void)
{
    const Bodies bodies = make_bodies(1);
    ScorerSetup setup = make_setup();
    Scorer *source = open_scorer(&setup, &bodies);
    Histogram data = *scorer_histogram(source, bodies.items);
    setup.data = &data;

    data.total = 0;
    Score score = score_once(&setup, &bodies);
    CU_ASSERT(score.total == SCORE_WORST && isinf(score.components[COMPONENT_MASS]));

    setup.params.beta_bins = 4;
    CU_ASSERT(isnan(score_once(&setup, &bodies).total));

    for (size_t i = 0; i < bodies.count; i++)
        bodies.items[i].position.y = NAN;
    score = score_once(&setup, &bodies);
    CU_ASSERT(score.total == SCORE_WORST && score.components[COMPONENT_SHAPE] == SCORE_WORST);
    CU_ASSERT(score.components[COMPONENT_MASS] == 0.0);
    const Histogram *empty = scorer_histogram(source, bodies.items);
    check_measure(empty->bins[0].columns[COLUMN_FRACTION], (Measure){0.0, 0.0});

    setup.params.lambda_bins = 8;
    CU_ASSERT(isnan(score_once(&setup, &bodies).total));
    scorer_free(source);
    free(bodies.items);
}

SUITE(TEST(histograms_follow_the_definition), TEST(variances_survive_a_distant_outlier),
      TEST(bits_depend_on_the_bodies_alone), TEST(hopeless_states_get_the_worst_score_or_none))
