/* The optimisers, the errors and the search, on scores whose answers are known. */
#include <stdlib.h>

#include "common/base/array.h"
#include "common/fit/search.h"
#include "common/maths/digest.h"
#include "common/maths/maths.h"
#include "tests/support/suite.h"

typedef struct {
    double (*formula)(const double *x);
    const FitSpace *space;
    size_t calls, most;
} Probe;

static bool probe_score(void *context, const FitPoint *point, double *score)
{
    Probe *probe = context;
    for (size_t i = 0; i < probe->space->count; i++)
        CU_ASSERT(point->at[i] >= probe->space->ranges[i].least && point->at[i] <= probe->space->ranges[i].most);
    *score = probe->formula(point->at);
    return ++probe->calls <= probe->most;
}

static Candidate climb_and_measure(double (*formula)(const double *), const FitSpace *space, FitPoint start,
                                   Uncertainty *errors)
{
    Probe probe = {formula, space, 0, 5000};
    Candidate best = {start, 0};
    REQUIRE(optimise_climb(space, (Objective){probe_score, &probe}, 1, 1e-6, &best));
    double covariance[8 * 8];
    REQUIRE(errors_measure(space, (Objective){probe_score, &probe}, 1, &best, errors, covariance));
    return best;
}

/* Means 1 and 200, deviations 0.01 and 30, and a correlation of 0.9. */
static double gaussian(const double *x)
{
    const double u = (x[0] - 1) / 0.01, v = (x[1] - 200) / 30;
    return -0.5 * (u * u - 1.8 * u * v + v * v) / (1 - 0.81);
}

static void errors_are_a_correlated_gaussians_own(void)
{
    Uncertainty errors[2];
    const FitSpace space = {{{.least = 0, .most = 3}, {.least = -1000, .most = 1000}}, 2};
    const Candidate best = climb_and_measure(gaussian, &space, (FitPoint){{3, -500}}, errors);
    CHECK_NEAR(best.point.at[0], 1, 1e-4);
    CHECK_NEAR(best.point.at[1], 200, 0.3);
    CHECK_NEAR(errors[0].error, 0.01, 1e-6);
    CHECK_NEAR(errors[1].error, 30, 3e-3);
    CU_ASSERT(errors[0].verdict == VERDICT_SOUND && errors[1].verdict == VERDICT_SOUND);
}

static void a_variable_at_its_bound_is_held(void)
{
    Uncertainty errors[2];
    const FitSpace space = {{{.least = 0, .most = 3}, {.least = -1000, .most = 170}}, 2};
    const Candidate best = climb_and_measure(gaussian, &space, (FitPoint){{2, 0}}, errors);
    CHECK_NEAR(best.point.at[0], 0.991, 1e-4);
    CHECK_NEAR(errors[0].error, 0.01 * sqrt(0.19), 1e-6);
    CU_ASSERT(errors[1].verdict == VERDICT_AT_BOUND && isnan(errors[1].error));
}

/* Only the sum of the first two counts, and the fourth does not count at all. */
static double valley(const double *x)
{
    return -50 * (x[0] + x[1]) * (x[0] + x[1]) - 2 * x[2] * x[2];
}

static void degeneracies_leave_the_other_errors_alone(void)
{
    Uncertainty errors[4];
    const FitSpace space = {
        {{.least = -5, .most = 5}, {.least = -5, .most = 5}, {.least = -5, .most = 5}, {.least = -5, .most = 5}}, 4};
    climb_and_measure(valley, &space, (FitPoint){{1, 1, 1, 1}}, errors);
    CU_ASSERT((errors[0].verdict == VERDICT_DEGENERATE) != (errors[1].verdict == VERDICT_DEGENERATE));
    CHECK_NEAR(errors[2].error, 0.5, 1e-4);
    CU_ASSERT(errors[3].verdict == VERDICT_DEGENERATE);
}

static void a_flat_variable_near_its_bound_is_degenerate(void)
{
    Uncertainty errors[4];
    const FitSpace space = {
        {{.least = -5, .most = 5}, {.least = -5, .most = 5}, {.least = -1e-3, .most = 5}, {.least = -5, .most = 1.01}},
        4};
    climb_and_measure(valley, &space, (FitPoint){{1, 1, 1, 1}}, errors);
    CU_ASSERT(errors[2].verdict == VERDICT_AT_BOUND && errors[3].verdict == VERDICT_DEGENERATE);
}

/* A peak at 25 with a deviation of 0.5, and nothing to see far from it. */
static double bump(const double *x)
{
    return 100 * maths_exp(-(x[0] - 25) * (x[0] - 25) / 50);
}

static void bounds_may_be_as_good_as_none(void)
{
    const FitRange ranges[] = {{.least = 0, .most = 1e6}, {.least = 0, .most = 1e9}, {.least = -1e300, .most = 1e300}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        Uncertainty error;
        CHECK_NEAR(climb_and_measure(bump, &(FitSpace){{ranges[i]}, 1}, (FitPoint){{22}}, &error).point.at[0], 25,
                   1e-2);
        CHECK_NEAR(error.error, 0.5, 1e-3);
    }
}

static double wave(const double *x)
{
    return 100 * maths_cos(x[0] + 3);
}

static void an_angle_passes_through_its_bounds(void)
{
    Uncertainty error;
    const FitSpace space = {{{.least = -3.2, .most = 3.2, .period = 2 * PI}}, 1};
    CHECK_NEAR(climb_and_measure(wave, &space, (FitPoint){{2.8}}, &error).point.at[0], -3, 1e-3);
    CHECK_NEAR(error.error, 0.1, 1e-3);
}

static double cliff(const double *x)
{
    return x[0] > 1.2 ? NAN : x[0] - maths_exp(10 * (x[0] - 1)) / 10;
}

static void a_climb_backs_away_from_undefined_scores(void)
{
    Uncertainty error;
    const FitSpace space = {{{.least = -20, .most = 20}}, 1};
    CHECK_NEAR(climb_and_measure(cliff, &space, (FitPoint){{-10}}, &error).point.at[0], 1, 1e-2);
}

/* Like a stream's score: far steeper in mass than in radius, with a scatter of 7 that never repeats. */
static double noisy(const double *x)
{
    Digest digest = {0};
    Random random;
    double noise = -6;

    digest_doubles(&digest, x, 2);
    random_start(&random, (uint32_t)digest.value);
    for (int i = 0; i < 12; i++)
        noise += random_close_open(&random);
    const double radius = (x[0] - 0.2) / 0.08, mass = x[1] - 12 - 0.3 * radius;
    return -40 - 25 * radius * radius - 160 * mass * mass + 7 * noise;
}

typedef struct {
    FitParameter parameters[2];
    FitPlan plan;
    FitProblem problem;
    Search search;
} Example;

static void example_start(Example *example, bool is_noisy, uint32_t seed)
{
    Status status = {0};
    *example = (Example){.parameters = {{.name = "radius", .value = 0.33, .varies = true, .least = 0.12, .most = 0.4},
                                        {.name = "mass", .value = 8, .varies = true, .least = 5, .most = 25}}};
    REQUIRE_OK(plan_make(&example->plan, &(FitOptions){.method = FIT_LOCAL}, example->parameters, 2, is_noisy, &status),
               &status);
    example->problem = (FitProblem){.plan = &example->plan, .noisy = is_noisy, .nats = 1};
    REQUIRE_OK(search_init(&example->search, &example->problem, seed, &status), &status);
}

/* Returns how many evaluations it made. */
static size_t example_run(Example *example, double (*formula)(const double *), size_t most)
{
    Search *search = &example->search;
    Status status = {0};
    size_t made = 0;

    while (!search->is_done && made < most) {
        REQUIRE_OK(search_advance(search, &status), &status);
        made += search->is_asking;
        if (search->is_asking)
            REQUIRE_OK(search_tell(search, search->request, formula(search->request + ROW_VALUES), NULL, &status),
                       &status);
    }
    return made;
}

/* The score falls by its scatter at 0.042 from the true radius. */
static void a_noisy_fit_follows_a_narrow_valley(void)
{
    enum { FITS = 40 };
    double squares = 0, sum = 0;
    for (uint32_t seed = 1; seed <= FITS; seed++) {
        Example example;
        example_start(&example, true, seed);
        CU_ASSERT_EQUAL(example_run(&example, noisy, SIZE_MAX), 100);
        const double miss = example.search.findings.values[0] - 0.2;
        squares += miss * miss;
        sum += miss;
        CHECK_NEAR(example.search.findings.values[1], 12, 0.5);
        search_free(&example.search);
    }
    CHECK_NEAR(sum / (double)FITS, 0, 0.015);
    CHECK_NEAR(sqrt(squares / (double)FITS), 0, 0.03);
}

static double bowl(const double *x)
{
    return gaussian((const double[]){x[0] + 0.8, 15 * x[1]});
}

/* Resumes from the first rows of a history, one of which may be for a point that this machine would not ask for. */
static size_t resume(Example *example, const History *saved, size_t rows, size_t altered)
{
    Status status = {0};
    example_start(example, false, 0);
    for (size_t i = 0; i < rows; i++) {
        double row[ROW_VALUES + 2];
        memcpy(row, history_row(saved, i), sizeof row);
        if (i >= altered) {
            row[ROW_VALUES] += 1e-3;
            row[ROW_SCORE] = bowl(row + ROW_VALUES);
        }
        REQUIRE_OK(history_add(&example->search.history, row, &status), &status);
    }
    return example_run(example, bowl, SIZE_MAX);
}

static void replay_uses_a_saved_score_only_for_its_own_point(void)
{
    Example whole, same, other;

    example_start(&whole, false, 0);
    const size_t total = example_run(&whole, bowl, SIZE_MAX);
    REQUIRE(total > 20);
    CU_ASSERT_EQUAL(resume(&same, &whole.search.history, 15, 15), total - 15);
    CU_ASSERT(same.search.findings.values[0] == whole.search.findings.values[0]);

    CU_ASSERT_EQUAL(resume(&other, &whole.search.history, 15, 6), total - 6);
    CU_ASSERT_EQUAL(other.search.history.count, total + 9);
    CU_ASSERT(other.search.findings.values[0] == whole.search.findings.values[0]);
    search_free(&whole.search);
    search_free(&same.search);
    search_free(&other.search);
}

/* Tells each foreseen batch from its last row to its first. Returns how many batches there were. */
static size_t run_in_batches(Example *example, double (*formula)(const double *))
{
    Search *search = &example->search;
    Status status = {0};
    size_t batches = 0;

    while (!search->is_done) {
        History batch = {.width = search->history.width};
        REQUIRE_OK(search_advance(search, &status), &status);
        batches += search->is_asking;
        REQUIRE_OK(!search->is_asking || search_foresee(search, 100, &batch, &status), &status);
        while (batch.count > 0) {
            const double *row = history_row(&batch, --batch.count);
            REQUIRE_OK(search_tell(search, row, formula(row + ROW_VALUES), NULL, &status), &status);
        }
        history_free(&batch);
    }
    return batches;
}

static void batches_told_in_any_order_leave_the_same_history(void)
{
    for (int is_noisy = 0; is_noisy <= 1; is_noisy++) {
        Example alone, together;
        example_start(&alone, is_noisy, 1);
        example_start(&together, is_noisy, 1);
        const size_t count = example_run(&alone, is_noisy ? noisy : bowl, SIZE_MAX);
        CU_ASSERT(3 * run_in_batches(&together, is_noisy ? noisy : bowl) < 2 * count);
        REQUIRE(together.search.history.count == count);
        for (size_t i = 0; i < count * alone.search.history.width; i++)
            CU_ASSERT(together.search.history.rows[i] == alone.search.history.rows[i]);
        CU_ASSERT_EQUAL(together.search.early.count, 0); /* nothing was foreseen in vain */
        search_free(&alone.search);
        search_free(&together.search);
    }
}

static void a_search_can_be_dropped_at_any_point(void)
{
    for (size_t evaluations = 0; evaluations < 60; evaluations += 3) {
        Example example;
        example_start(&example, evaluations % 2, 1);
        CU_ASSERT(example_run(&example, bowl, evaluations) == evaluations || example.search.is_done);
        search_free(&example.search);
    }
}

SUITE(TEST(errors_are_a_correlated_gaussians_own), TEST(a_variable_at_its_bound_is_held),
      TEST(degeneracies_leave_the_other_errors_alone), TEST(a_flat_variable_near_its_bound_is_degenerate),
      TEST(bounds_may_be_as_good_as_none), TEST(an_angle_passes_through_its_bounds),
      TEST(a_climb_backs_away_from_undefined_scores), TEST(a_noisy_fit_follows_a_narrow_valley),
      TEST(replay_uses_a_saved_score_only_for_its_own_point), TEST(batches_told_in_any_order_leave_the_same_history),
      TEST(a_search_can_be_dropped_at_any_point))
