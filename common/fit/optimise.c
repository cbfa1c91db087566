#include "common/fit/optimise.h"

#include <nlopt.h>

#include "common/base/array.h"

#define CURVATURE_STEP 1e-3 /* of a variable's range_scale, like the next two */
#define RIPPLE_CURVATURE_STEP 0.03
#define LARGEST_UNIT 0.05
#define SMOOTH_STEP 1e-4 /* for a gradient, in standard deviations */
#define RIPPLE_STEP 4.0
#define STEP_TOLERANCE 1e-2 /* one step's gain, over that of a whole run */
#define UNDEFINED_LOSS 1e12 /* a line search needs a number to back away from */

#define NOISE_STEP 2e-3 /* of the range, like the next two */
#define FIRST_SIMPLEX 0.15
#define WIDEST_SIMPLEX 0.4
#define LEAST_SIMPLEX 0.15 /* of its size at the start of a run */
#define MOST_GROWTH 2.0    /* from one run to the next */
#define MOST_SHRINKAGE 0.2
#define SIGNAL_TO_NOISE 4.0

enum {
    MAX_CLIMBS = 50,
    CALLS_PER_VARIABLE = 40,
    SIMPLEX_CALLS_PER_VARIABLE = 7,
    NOISE_PROBES = 3,
    TURNS_PER_NOISE = 3
};

/* One call of NLopt, which minimises a loss of x, where a point is origin + unit x. */
typedef struct {
    const FitSpace *space;
    Objective objective;
    double nats;
    Candidate *best;
    FitPoint origin, unit;
    FitPoint reach; /* how far each variable may go from the origin, as a share of its range */
    double zero;    /* the score whose loss is 0 */
    nlopt_opt optimiser;
    size_t calls; /* of the objective */
    bool stopped;
} Run;

static bool is_same(const FitSpace *space, const FitPoint *a, const FitPoint *b)
{
    for (size_t i = 0; i < space->count; i++)
        if (a->at[i] != b->at[i])
            return false;
    return true;
}

static double score_at(Run *run, FitPoint point)
{
    double score = NAN;
    space_confine(run->space, &point);
    if (!isnan(run->best->score) && is_same(run->space, &point, &run->best->point))
        return run->best->score;
    run->calls++;
    run->stopped = run->stopped || !run->objective.score(run->objective.context, &point, &score);
    if (run->stopped)
        return NAN;
    if (score_is_better(score, run->best->score))
        *run->best = (Candidate){point, score};
    return score;
}

static double score_beside(Run *run, FitPoint point, size_t i, double offset)
{
    point.at[i] += offset;
    return score_at(run, point);
}

/* The score's slope for each unit of x. */
static double slope(Run *run, const FitPoint *point, double score, size_t i)
{
    const FitRange range = run->space->ranges[i];
    const bool centred = range.rippled;
    const double step = centred ? RIPPLE_STEP : SMOOTH_STEP, offset = step * run->unit.at[i];
    const bool up = range_allows(range, point->at[i] + offset);
    const bool down = !up || (centred && range_allows(range, point->at[i] - offset));
    const double above = up ? score_beside(run, *point, i, offset) : score;
    const double below = down ? score_beside(run, *point, i, -offset) : score;
    return isnan(above - below) ? 0 : (above - below) / (up && down ? 2 * step : step);
}

static double loss(unsigned count, const double *x, double *gradient, void *context)
{
    Run *run = context;
    FitPoint point = run->origin;

    for (size_t i = 0; i < count; i++)
        point.at[i] = range_confine(run->space->ranges[i], point.at[i] + run->unit.at[i] * x[i]);
    const double score = score_at(run, point);
    for (size_t i = 0; gradient && i < count; i++)
        gradient[i] = isnan(score) || run->reach.at[i] == 0 ? 0 : -run->nats * slope(run, &point, score, i);
    if (run->stopped)
        nlopt_force_stop(run->optimiser);
    return isnan(score) ? UNDEFINED_LOSS : run->nats * (run->zero - score);
}

/* Centres x on the best point. The units and reaches must be set. */
static bool prepare(Run *run, nlopt_algorithm algorithm, size_t calls)
{
    const FitSpace *space = run->space;
    FitPoint lower, upper;

    run->origin = run->best->point;
    run->zero = isnan(run->best->score) ? 0 : run->best->score;
    for (size_t i = 0; i < space->count; i++) {
        const FitRange range = space->ranges[i];
        const double at = run->origin.at[i], reach = run->reach.at[i] * range_width(range);
        lower.at[i] = -fmin(reach, range.period > 0 ? 0.5 * range.period : at - range.least) / run->unit.at[i];
        upper.at[i] = fmin(reach, range.period > 0 ? 0.5 * range.period : range.most - at) / run->unit.at[i];
    }
    nlopt_opt optimiser = run->optimiser = nlopt_create(algorithm, (unsigned)space->count);
    run->stopped = run->stopped || !optimiser || nlopt_set_lower_bounds(optimiser, lower.at) < 0 ||
                   nlopt_set_upper_bounds(optimiser, upper.at) < 0 ||
                   nlopt_set_min_objective(optimiser, loss, run) < 0 || nlopt_set_maxeval(optimiser, (int)calls) < 0;
    if (run->stopped)
        nlopt_destroy(optimiser);
    return !run->stopped;
}

/* NLopt's other failures, such as a line search lost in rounding, only end a run early. */
static bool complete(Run *run)
{
    FitPoint x = {{0}};
    double least = 0;
    const nlopt_result outcome = nlopt_optimize(run->optimiser, x.at, &least);
    nlopt_destroy(run->optimiser);
    return !run->stopped && outcome != NLOPT_OUT_OF_MEMORY;
}

/* Makes each variable's unit its standard deviation with the others held, so that the identity is a fair first guess
 * at the Hessian. */
static void measure_units(Run *run)
{
    const Candidate centre = *run->best;

    for (size_t i = 0; i < run->space->count; i++) {
        const FitRange range = run->space->ranges[i];
        const double at = centre.point.at[i], scale = range_scale(range, at), largest = LARGEST_UNIT * scale;
        double step = (range.rippled ? RIPPLE_CURVATURE_STEP : CURVATURE_STEP) * scale;
        if (!range_allows(range, at + step))
            step = -step;
        const bool centred = range_allows(range, at - step);
        const double near = score_beside(run, centre.point, i, step);
        const double other = score_beside(run, centre.point, i, centred ? -step : 2 * step);
        const double bend = centred ? near + other - 2 * centre.score : centre.score + other - 2 * near;
        const double deviation = fabs(step) / sqrt(fabs(bend) * run->nats);
        run->unit.at[i] = deviation > 0 && deviation < largest ? deviation : largest;
    }
}

static bool climb(Run *run, double tolerance)
{
    for (int attempt = 0; attempt < MAX_CLIMBS && !isnan(run->best->score); attempt++) {
        const double before = run->best->score;
        measure_units(run);
        if (!prepare(run, NLOPT_LD_SLSQP, CALLS_PER_VARIABLE * run->space->count))
            return false;
        nlopt_set_ftol_abs(run->optimiser, STEP_TOLERANCE * tolerance);
        if (!complete(run))
            return false;
        if (run->nats * (run->best->score - before) < tolerance)
            break;
    }
    return !run->stopped;
}

bool optimise_climb(const FitSpace *space, Objective objective, double nats, double tolerance, Candidate *best)
{
    Run run = {.space = space, .objective = objective, .nats = nats, .best = best};
    size_t smooth = 0;

    for (size_t i = 0; i < space->count; i++)
        run.reach.at[i] = 1;
    best->score = NAN;
    score_at(&run, best->point);
    if (!climb(&run, tolerance))
        return false;

    /* Ripples defeat the line search near the top, so the other variables finish without them. */
    for (size_t i = 0; i < space->count; i++) {
        run.reach.at[i] = !space->ranges[i].rippled;
        smooth += !space->ranges[i].rippled;
    }
    return smooth == 0 || smooth == space->count || climb(&run, tolerance);
}

/* How much the score differs between the best point and ones that are all but the same. */
static double measure_noise(Run *run, Random *random)
{
    const Candidate centre = *run->best;
    double squares = 0;

    for (int probe = 0; probe < NOISE_PROBES; probe++) {
        FitPoint point = centre.point;
        for (size_t i = 0; i < run->space->count; i++)
            point.at[i] += random_between(random, -NOISE_STEP, NOISE_STEP) * range_width(run->space->ranges[i]);
        const double change = score_at(run, point) - centre.score;
        squares += isnan(change) ? 0 : change * change;
    }
    return sqrt(squares / (double)NOISE_PROBES);
}

/* Moves each unit towards the step that lowers the score by `fall`. A simplex that is too narrow along a variable sees
 * only noise there, and shrinks to nothing without having moved. */
static void adapt_units(Run *run, double fall)
{
    for (size_t i = 0; i < run->space->count; i++) {
        const Candidate centre = *run->best;
        const double unit = run->unit.at[i], width = range_width(run->space->ranges[i]);
        const double above = score_beside(run, centre.point, i, unit);
        const double below = score_beside(run, centre.point, i, -unit);
        const double seen = centre.score - 0.5 * (above + below);
        const double factor = isnan(seen) ? 0.5 : seen > 0 ? sqrt(fall / seen) : MOST_GROWTH;
        run->unit.at[i] = fmin(WIDEST_SIMPLEX * width, unit * fmin(MOST_GROWTH, fmax(MOST_SHRINKAGE, factor)));
        run->unit.at[i] = fmax(NOISE_STEP * width, run->unit.at[i]);
    }
}

bool optimise_wander(const FitSpace *space, Objective objective, Random *random, Candidate *best)
{
    Run run = {.space = space, .objective = objective, .nats = 1, .best = best};
    double noise = 0;

    for (size_t i = 0; i < space->count; i++) {
        run.unit.at[i] = FIRST_SIMPLEX * range_width(space->ranges[i]);
        run.reach.at[i] = 1;
    }
    for (size_t turn = 0;; turn++) {
        const size_t calls = run.calls;
        if (turn % TURNS_PER_NOISE == 0)
            noise = measure_noise(&run, random);
        adapt_units(&run, SIGNAL_TO_NOISE * noise);

        /* Sizes and signs differ from run to run, or one that found nothing better would be repeated exactly. */
        FitPoint steps;
        for (size_t i = 0; i < space->count; i++) {
            const double size = random_between(random, 0.5, 1);
            steps.at[i] = random_close_open(random) < 0.5 ? -size : size;
        }
        if (!prepare(&run, NLOPT_LN_SBPLX, SIMPLEX_CALLS_PER_VARIABLE * space->count))
            return false;
        nlopt_set_initial_step(run.optimiser, steps.at);
        nlopt_set_xtol_abs1(run.optimiser, LEAST_SIMPLEX);
        if (!complete(&run))
            return false;
        if (run.calls == calls) /* the ranges are too narrow to hold another point */
            return true;
    }
}

bool optimise_sample(const FitSpace *space, Objective objective, double reach, size_t evaluations, Candidate *best)
{
    Run run = {.space = space, .objective = objective, .nats = 1, .best = best};

    for (size_t i = 0; i < space->count; i++) {
        run.unit.at[i] = range_width(space->ranges[i]);
        run.reach.at[i] = reach;
    }
    best->score = NAN;
    score_at(&run, best->point);
    return evaluations == 0 ? !run.stopped : prepare(&run, NLOPT_GN_DIRECT_L, evaluations) && complete(&run);
}
