#include "common/fit/optimise.h"

#include <nlopt.h>

#define CURVATURE_STEP 1e-3 /* of a variable's range */
#define LARGEST_UNIT 0.05   /* likewise */
#define SMOOTH_STEP 1e-4    /* for a gradient, in standard deviations */
#define RIPPLE_STEP 0.5
#define STEP_TOLERANCE 1e-2 /* one step's gain, over that of a whole run */
#define UNDEFINED_LOSS 1e12 /* a line search needs a number to back away from */

/* A simplex much smaller than the noise allows learns nothing, so each run starts wide and is cut short. */
#define WIDEST_SIMPLEX 0.2 /* of the range */
#define NARROWEST_SIMPLEX 0.04
#define SIMPLEX_SHRINKAGE 0.1

enum { MAX_CLIMBS = 50, CALLS_PER_VARIABLE = 40, SIMPLEX_CALLS_PER_VARIABLE = 15 };

/* One call of NLopt, which minimises a loss of x, where a point is origin + unit x. */
typedef struct {
    const FitSpace *space;
    Objective objective;
    Likelihood likelihood;
    Candidate *best;
    FitPoint origin, unit;
    double zero; /* the score whose loss is 0 */
    nlopt_opt optimiser;
    bool stopped;
} Run;

static double score_at(Run *run, FitPoint point)
{
    double score = NAN;
    run->stopped = run->stopped || !objective_at(run->objective, run->space, &point, &score);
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
    const bool centred = run->likelihood.has_ripple;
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
        gradient[i] = isnan(score) ? 0 : -run->likelihood.nats * slope(run, &point, score, i);
    if (run->stopped)
        nlopt_force_stop(run->optimiser);
    return isnan(score) ? UNDEFINED_LOSS : run->likelihood.nats * (run->zero - score);
}

/* Centres x on the best point. The units must be set. */
static bool prepare(Run *run, nlopt_algorithm algorithm, size_t calls)
{
    const FitSpace *space = run->space;
    FitPoint lower, upper;

    run->origin = run->best->point;
    run->zero = isnan(run->best->score) ? 0 : run->best->score;
    for (size_t i = 0; i < space->count; i++) {
        const FitRange range = space->ranges[i];
        const double at = run->origin.at[i];
        lower.at[i] = (range.period > 0 ? -0.5 * range.period : range.least - at) / run->unit.at[i];
        upper.at[i] = (range.period > 0 ? 0.5 * range.period : range.most - at) / run->unit.at[i];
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
        const double at = centre.point.at[i], largest = LARGEST_UNIT * range_width(range);
        double step = CURVATURE_STEP * range_width(range) * (run->likelihood.has_ripple ? 10 : 1);
        if (!range_allows(range, at + step))
            step = -step;
        const bool centred = range_allows(range, at - step);
        const double near = score_beside(run, centre.point, i, step);
        const double other = score_beside(run, centre.point, i, centred ? -step : 2 * step);
        const double bend = centred ? near + other - 2 * centre.score : centre.score + other - 2 * near;
        const double deviation = fabs(step) / sqrt(fabs(bend) * run->likelihood.nats);
        run->unit.at[i] = deviation > 0 && deviation < largest ? deviation : largest;
    }
}

bool optimise_climb(const FitSpace *space, Objective objective, Likelihood likelihood, double tolerance,
                    Candidate *best)
{
    Run run = {.space = space, .objective = objective, .likelihood = likelihood, .best = best};

    best->score = NAN;
    score_at(&run, best->point);
    for (int climb = 0; climb < MAX_CLIMBS && !isnan(best->score); climb++) {
        const double before = best->score;
        measure_units(&run);
        if (!prepare(&run, NLOPT_LD_SLSQP, CALLS_PER_VARIABLE * space->count))
            return false;
        nlopt_set_ftol_abs(run.optimiser, STEP_TOLERANCE * tolerance);
        if (!complete(&run))
            return false;
        if (likelihood.nats * (best->score - before) < tolerance)
            break;
    }
    return !run.stopped;
}

bool optimise_wander(const FitSpace *space, Objective objective, Random *random, Candidate *best)
{
    Run run = {.space = space, .objective = objective, .likelihood = {.nats = 1}, .best = best};
    double width = WIDEST_SIMPLEX;

    /* Sizes and signs differ from run to run, or one that found nothing better would be repeated exactly. */
    for (;;) {
        FitPoint steps;
        for (size_t i = 0; i < space->count; i++) {
            run.unit.at[i] = width * random_between(random, 0.5, 1) * range_width(space->ranges[i]);
            steps.at[i] = random_close_open(random) < 0.5 ? -1 : 1;
        }
        if (!prepare(&run, NLOPT_LN_SBPLX, SIMPLEX_CALLS_PER_VARIABLE * space->count))
            return false;
        nlopt_set_initial_step(run.optimiser, steps.at);
        nlopt_set_xtol_abs1(run.optimiser, SIMPLEX_SHRINKAGE);
        if (!complete(&run))
            return false;

        double travel = 0;
        for (size_t i = 0; i < space->count; i++)
            travel = fmax(travel, fabs(best->point.at[i] - run.origin.at[i]) / range_width(space->ranges[i]));
        width = fmin(WIDEST_SIMPLEX, fmax(NARROWEST_SIMPLEX, fmax(travel, 0.5 * width)));
    }
}

bool optimise_survey(const FitSpace *space, Objective objective, size_t evaluations, Candidate *best)
{
    Run run = {.space = space, .objective = objective, .likelihood = {.nats = 1}, .best = best};

    for (size_t i = 0; i < space->count; i++)
        run.unit.at[i] = range_width(space->ranges[i]);
    return evaluations == 0 || (prepare(&run, NLOPT_GN_DIRECT_L, evaluations) && complete(&run));
}
