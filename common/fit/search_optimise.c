/* The stage that looks for the best score, and then for a smooth one's errors. */
#include "common/base/array.h"
#include "common/fit/search.h"
#include "common/maths/maths.h"

/* In nats, of which a shift by one standard deviation costs a half. */
#define FINE_TOLERANCE 1e-4
#define ROUGH_TOLERANCE 0.1
#define CONTENDING 15.0 /* how far the scout's figures may put a peak below its best, and it still be the highest */

/* A noisy fit looks around before it settles, even a local one: a lucky score would trap a simplex where it started. */
#define SAMPLING_SHARE 0.3 /* of the evaluations */
#define LOCAL_REACH 0.35   /* of the ranges */

#define AT_BOUND 1e-4 /* of the range */

enum { MAX_CONTENDERS = 4 };

static bool is_spent(const Search *search)
{
    return search->stage == STAGE_SEARCH && search->cursor >= search->problem->plan->evaluations;
}

static bool score_point(void *context, const FitPoint *point, double *score)
{
    Search *search = context;
    if (is_spent(search))
        return false;
    plan_expand(search->problem->plan, point, search->request + ROW_VALUES);
    return search_ask(search, search->seed, score);
}

static bool fit_noisy(Search *search)
{
    const FitPlan *plan = search->problem->plan;
    const Objective objective = {score_point, search};
    Candidate best = {plan->start, NAN};
    Random random;

    random_start(&random, search->seed);
    return optimise_sample(&plan->space, objective, plan->method == FIT_GLOBAL ? 1 : LOCAL_REACH,
                           (size_t)(SAMPLING_SHARE * (double)plan->evaluations), &best) &&
           optimise_wander(&plan->space, objective, &random, &best);
}

static bool climb(Search *search, const FitSpace *space, double tolerance, Candidate *candidate)
{
    const FitProblem *problem = search->problem;
    return optimise_climb(space, (Objective){score_point, search}, problem->nats, tolerance, candidate);
}

static bool run_scout(Search *search)
{
    const Scout *scout = &search->problem->scout;
    while (search->shortlist.rounds < scout->rounds) {
        Shortlist list = search->shortlist; /* a checkpoint may be written in mid-round */
        const bool ok = scout->round(scout->self, search->seed, search->relay, &list);
        search->cancelled = !relay_breathe(search->relay);
        if (!ok || search->cancelled)
            return false;
        list.rounds++;
        search->shortlist = list;
    }
    return true;
}

static bool fit_smooth(Search *search)
{
    const FitProblem *problem = search->problem;
    const Shortlist *list = &search->shortlist;
    Candidate best = {problem->plan->start, NAN};

    if (problem->plan->method == FIT_GLOBAL && !(run_scout(search) && score_point(search, &best.point, &best.score)))
        return false;
    for (size_t i = 0; i < size_min(list->count, MAX_CONTENDERS); i++) {
        Candidate contender = list->candidates[i];
        if (problem->nats * (list->candidates[0].score - contender.score) > CONTENDING && !isnan(best.score))
            break;
        if (!climb(search, &problem->plan->space, ROUGH_TOLERANCE, &contender))
            return false;
        if (score_is_better(contender.score, best.score))
            best = contender;
    }
    return climb(search, &problem->plan->space, FINE_TOLERANCE, &best);
}

/* Widens the ranges that carry on by symmetry. Returns whether the point is at one of the bounds that this lifts. */
static bool lift_bounds(const FitProblem *problem, const FitPoint *point, FitSpace *space)
{
    bool is_held = false;
    for (size_t i = 0; problem->symmetry.carries_on && i < space->count; i++) {
        FitRange *range = &space->ranges[i];
        const double width = range_width(*range);
        if (range->period > 0 || !problem->symmetry.carries_on(problem->plan, i))
            continue;
        is_held |= fmin(point->at[i] - range->least, range->most - point->at[i]) < AT_BOUND * width;
        range->least -= width;
        range->most += width;
    }
    return is_held;
}

/* False if the search is to end, or has used up its evaluations. */
static bool climb_beyond(Search *search, const FitSpace *space, Candidate *peak)
{
    const FitProblem *problem = search->problem;
    Findings *findings = &search->findings;

    findings->crossed_bound = true;
    const bool converged = climb(search, space, FINE_TOLERANCE, peak);
    plan_expand(problem->plan, &peak->point, findings->values);
    problem->symmetry.fold(problem->plan, findings->values);
    peak->point = plan_point_of(problem->plan, findings->values);
    search->stage = converged ? STAGE_ERRORS : search->stage;
    return converged && score_point(search, &peak->point, &peak->score);
}

/* An error in a logarithm is a share of the value. */
static void convert_errors(const FitPlan *plan, Findings *findings)
{
    const size_t n = plan->space.count;
    for (size_t i = 0; i < n; i++) {
        const double slope = plan->varied[i].is_log ? findings->values[plan->varied[i].parameter] : 1;
        findings->errors[i].error *= slope;
        for (size_t k = 0; k < n; k++) {
            findings->covariance[i * n + k] = maths_canonical(findings->covariance[i * n + k] * slope);
            findings->covariance[k * n + i] = maths_canonical(findings->covariance[k * n + i] * slope);
        }
    }
}

bool search_optimise(Search *search)
{
    const FitProblem *problem = search->problem;
    Findings *findings = &search->findings;

    bool converged = (problem->noisy ? fit_noisy : fit_smooth)(search);
    if (search->cancelled || (!converged && !is_spent(search)))
        return false;
    const double *best = search_adopt_best(search);
    if (!best || problem->noisy)
        return best != NULL;

    Candidate peak = {plan_point_of(problem->plan, findings->values), best[ROW_SCORE]};
    FitSpace space = problem->plan->space;
    if (converged && lift_bounds(problem, &peak.point, &space))
        converged = climb_beyond(search, &space, &peak);
    else
        space = problem->plan->space;
    findings->best_score = peak.score;
    findings->exhausted = !converged;
    if (!converged)
        return !search->cancelled && is_spent(search);

    search->stage = STAGE_ERRORS;
    findings->has_errors = errors_measure(&space, (Objective){score_point, search}, problem->nats, &peak,
                                          findings->errors, findings->covariance);
    convert_errors(problem->plan, findings);
    return findings->has_errors;
}
