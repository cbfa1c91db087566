/* The posterior on a toy stream: a bump whose height, width and place are the parameters, with noise in each cell and a
 * shift of the whole. */
#include "common/fit/posterior/posterior.h"

#include <math.h>

#include "tests/support/suite.h"

enum { HEIGHT, WIDTH, PLACE, SPARE, VARIABLES, CELLS = 60 };

typedef struct {
    Random random;
    double noise, shift; /* of a run */
    double skew;         /* what only the data have */
    bool is_mirrored;    /* the place's sign makes no difference */
    double faintest;     /* a run has no value where it is lower */
    double tallest;      /* a taller bump gives no run at all, unless this is 0 */
    size_t runs, most_runs, n;
    FitAxis axes[VARIABLES];
} Toy;

static Toy toy_of(uint32_t seed)
{
    Toy toy = {.noise = 0.1,
               .shift = 0.01,
               .faintest = -INFINITY,
               .n = 3,
               .axes = {{.first = 3, .last = 15, .is_log = true},
                        {.first = 0.3, .last = 1.2},
                        {.first = -1, .last = 1},
                        {.first = 1, .last = 2}}};
    random_start(&toy.random, seed);
    return toy;
}

static double normal(Random *random)
{
    const double radius = sqrt(-2 * log(random_open_open(random)));
    return radius * cos(2 * PI * random_open_open(random));
}

static void draw(Toy *toy, const double *at, double noise, double skew, double *cells)
{
    const double place = (toy->is_mirrored ? fabs(at[PLACE]) : at[PLACE]) + toy->shift * normal(&toy->random);
    for (size_t i = 0; i < CELLS; i++) {
        const double x = ((double)i / 10 - 3 - place) / at[WIDTH];
        cells[i] = at[HEIGHT] * exp(-x * x / 2) * (1 + skew * sin(3 * x)) + noise * normal(&toy->random);
    }
}

static bool run(void *context, const double *points, size_t count, double *cells)
{
    Toy *toy = context;
    for (size_t k = 0; k < count; k++, cells += CELLS, points += toy->n) {
        draw(toy, points, toy->noise, 0, cells);
        for (size_t i = 0; i < CELLS; i++)
            if (cells[i] < toy->faintest || (toy->tallest > 0 && points[HEIGHT] > toy->tallest))
                cells[i] = NAN;
    }
    toy->runs += count;
    return true;
}

/* The data are a run with further errors. */
static bool try_fit(Toy *toy, const double *truth, Posterior *posterior, Status *status)
{
    const double error = 0.2;
    double values[CELLS];
    Cell cells[CELLS];
    draw(toy, truth, hypot(toy->noise, error), toy->skew, values);
    for (size_t i = 0; i < CELLS; i++)
        cells[i] = (Cell){values[i], error, 0, isfinite(toy->faintest)};
    PosteriorTask task = {toy->axes, toy->n, &(CellData){.items = cells, .count = CELLS}, 0, 7, run, toy};
    REQUIRE_OK(posterior_budget(toy->n, toy->most_runs, &task.most_runs, status), status);
    const bool ok = posterior_find(posterior, &task, status);
    CU_ASSERT(toy->runs <= task.most_runs);
    return ok;
}

static Posterior fit(Toy *toy, const double *truth)
{
    Posterior posterior;
    Status status = {0};
    REQUIRE_OK(try_fit(toy, truth, &posterior, &status), &status);
    posterior_free(&(Posterior){.samples = posterior.samples, .model = posterior.model, .spread = posterior.spread});
    return posterior;
}

static double pull(const Posterior *posterior, const double *truth, size_t i)
{
    return (posterior->moments.mean.at[i] - truth[i]) / sqrt(posterior->moments.covariance.at[i][i]);
}

static bool is_poor(const Posterior *posterior)
{
    return posterior->goodness.chance < POOR_FIT_CHANCE;
}

static const double usual[] = {8, 0.6, 0.5, 1.5};

static void errors_are_the_right_size(void)
{
    enum { MOCKS = 40 };
    double squares = 0, chi_squared = 0, relative_error = 0;
    size_t doubts = 0;
    for (uint32_t seed = 1; seed <= MOCKS; seed++) {
        Toy toy = toy_of(seed);
        const double truth[] = {4 + 0.2 * seed, 0.4 + 0.015 * (seed * 7 % MOCKS), -0.8 + 0.04 * (seed * 11 % MOCKS)};
        const Posterior posterior = fit(&toy, truth);
        for (size_t i = 0; i < SPARE; i++)
            squares += pow(pull(&posterior, truth, i), 2) / (3.0 * (double)MOCKS);
        chi_squared += posterior.goodness.chi_squared / posterior.goodness.freedom / (double)MOCKS;
        /* Against the least that any method could reach for the height. */
        const double least = hypot(0.1, 0.2) * sqrt(1.5 / (10 * sqrt(PI) * truth[WIDTH]));
        relative_error += sqrt(posterior.moments.covariance.at[HEIGHT][HEIGHT]) / least / (double)MOCKS;
        doubts +=
            is_poor(&posterior) || posterior.has_rival || !posterior.has_converged || !posterior.has_looked_around;
    }
    CHECK_NEAR(sqrt(squares), 1, 0.2);
    CHECK_NEAR(chi_squared, 1, 0.1);
    CHECK_NEAR(relative_error, 1.1, 0.15);
    CU_ASSERT(doubts <= 1);
}

static void a_wrong_model_is_a_poor_fit_with_wider_errors(void)
{
    Toy toy = toy_of(1);
    toy.skew = 0.3;
    const Posterior posterior = fit(&toy, usual);
    CU_ASSERT(is_poor(&posterior) && posterior.widening > 2);
}

static void an_idle_parameter_is_unconstrained(void)
{
    Toy toy = toy_of(2);
    toy.n = 4;
    const Posterior posterior = fit(&toy, usual);
    CU_ASSERT(posterior.verdicts[SPARE] == VERDICT_UNCONSTRAINED && posterior.verdicts[WIDTH] == VERDICT_SOUND);
    CHECK_NEAR(posterior.moments.mean.at[SPARE], 1.5,
               0.12); /* the prior is uniform, though the planes use logarithms */
    CU_ASSERT(posterior.has_converged && !posterior.has_rival && fabs(pull(&posterior, usual, WIDTH)) < 3);
}

static void a_truth_beyond_a_bound_is_near_it(void)
{
    Toy toy = toy_of(3);
    toy.axes[HEIGHT].last = 7.8;
    const Posterior posterior = fit(&toy, usual);
    CU_ASSERT(posterior.verdicts[HEIGHT] == VERDICT_NEAR_BOUND && posterior.moments.mean.at[HEIGHT] > 7.7);
}

static void a_poor_fit_in_a_corner_converges(void)
{
    Toy toy = toy_of(3);
    toy.axes[HEIGHT].last = 7;
    toy.axes[WIDTH].last = 0.5;
    toy.axes[PLACE].last = 0.4;
    const Posterior posterior = fit(&toy, usual);
    CU_ASSERT(is_poor(&posterior) && posterior.has_converged && posterior.verdicts[WIDTH] == VERDICT_NEAR_BOUND);
}

static void a_second_peak_is_found(void)
{
    for (uint32_t seed = 1; seed <= 5; seed++) {
        Toy toy = toy_of(seed);
        toy.is_mirrored = true;
        const Posterior posterior = fit(&toy, usual);
        CU_ASSERT(posterior.has_rival);
        CHECK_NEAR(fabs(posterior.moments.mean.at[PLACE]), 0.5, 0.06);
        CHECK_NEAR(posterior.rival.at[PLACE], -posterior.moments.mean.at[PLACE], 0.1);
    }
}

static void too_few_runs_do_not_converge(void)
{
    Toy toy = toy_of(4);
    toy.most_runs = 90;
    CU_ASSERT(!fit(&toy, usual).has_converged);
    CU_ASSERT(!posterior_budget(3, 89, &(size_t){0}, &(Status){0}));
}

static void empty_cells_count_against_the_model(void)
{
    Toy toy = toy_of(5);
    toy.faintest = 1;
    const Posterior posterior = fit(&toy, usual);
    CU_ASSERT(posterior.goodness.unmeasured > 20 && is_poor(&posterior));
    CU_ASSERT(fabs(pull(&posterior, usual, HEIGHT)) < 3 && fabs(pull(&posterior, usual, WIDTH)) < 3);
}

static void refused_runs_are_passed_over_unless_they_are_nearly_all(void)
{
    Toy toy = toy_of(6);
    toy.tallest = 9;
    const Posterior posterior = fit(&toy, usual);
    CU_ASSERT(posterior.has_converged && fabs(pull(&posterior, usual, HEIGHT)) < 3);

    Posterior none;
    Status status = {0};
    toy = toy_of(6);
    toy.tallest = 3.1;
    CU_ASSERT(!try_fit(&toy, usual, &none, &status) && strstr(status.message, "gave a result"));
    posterior_free(&none);
}

SUITE(TEST(errors_are_the_right_size), TEST(a_wrong_model_is_a_poor_fit_with_wider_errors),
      TEST(an_idle_parameter_is_unconstrained), TEST(a_truth_beyond_a_bound_is_near_it),
      TEST(a_poor_fit_in_a_corner_converges), TEST(a_second_peak_is_found), TEST(too_few_runs_do_not_converge),
      TEST(empty_cells_count_against_the_model), TEST(refused_runs_are_passed_over_unless_they_are_nearly_all))
