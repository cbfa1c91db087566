#include "common/fit/tally.h"

#include <stdio.h>

void tally_update(SearchTally *tally, const Search *search)
{
    const History *history = &search->history;
    for (; tally->counted < history->count; tally->counted++) {
        const double *row = history_row(history, tally->counted);
        tally->counts[(size_t)row[ROW_STAGE]]++;
        if (row[ROW_STAGE] == history_row(history, 0)[ROW_STAGE] && score_is_better(row[ROW_SCORE], tally->best))
            tally->best = row[ROW_SCORE];
    }
}

/* How many evaluations a stage takes. For a smooth fit or a posterior that is a guess. */
static double stage_size(const FitProblem *problem, Stage stage)
{
    const FitPlan *plan = problem->plan;
    const double n = (double)plan->space.count, climbs = plan->method == FIT_GLOBAL ? 3 : 1;

    if (stage == STAGE_SEARCH && plan->method == FIT_POSTERIOR)
        return (double)posterior_likely_runs(plan->space.count, plan->evaluations);
    if (stage == STAGE_SEARCH)
        return fmin((double)plan->evaluations, problem->noisy ? INFINITY : climbs * (n + 1) * (10 + 6 * n));
    if (stage == STAGE_ERRORS)
        return problem->noisy ? 0 : n * (n + 3);
    if (stage == STAGE_POINTS)
        return plan->points ? (double)plan->points->count : 0;
    return (double)(stage == STAGE_SCAN ? plan_scan_size(plan) : plan->ensemble);
}

static Stage current_stage(const Search *search)
{
    const size_t count = search->history.count;
    const double *row = search->is_asking || count == 0 ? search->request : history_row(&search->history, count - 1);
    return (Stage)row[ROW_STAGE];
}

double tally_progress(const SearchTally *tally, const Search *search, double in_flight)
{
    const FitProblem *problem = search->problem;
    const Stage now = current_stage(search);
    double done = problem->scout.round_cost * (double)search->shortlist.rounds;
    double all = problem->scout.round_cost * (double)problem->scout.rounds;

    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        const double size = stage_size(problem, stage);
        double count = (double)tally->counts[stage] + in_flight;
        if (stage == STAGE_SEARCH && !problem->noisy && count > 0)
            count *= size / sqrt(size * size + count * count); /* it slows down, rather than overrun the guess */
        else if (stage == STAGE_SEARCH && problem->plan->method == FIT_POSTERIOR)
            count = fmin(count, 0.9 * size + 0.1 * size * count / (double)problem->plan->evaluations);
        done += stage < now ? size : stage == now ? fmin(count, size) : 0;
        all += size;
    }
    return search->is_done ? 1 : done / all;
}

void tally_describe(const SearchTally *tally, const Search *search, char *text, size_t size)
{
    static const char *const stages[STAGE_COUNT] = {"search", "errors", "scan", "ensemble", "points"};
    const Shortlist *list = &search->shortlist;
    const size_t rounds = search->problem->scout.rounds;

    if (list->rounds < rounds)
        snprintf(text, size, "exploring, round %zu of %zu", list->rounds + 1, rounds);
    else if (isnan(tally->best) || search->problem->plan->method == FIT_POSTERIOR)
        snprintf(text, size, "%s: %zu done", stages[current_stage(search)], tally->counts[current_stage(search)]);
    else
        snprintf(text, size, "%s: %zu done, best %.10g", stages[current_stage(search)],
                 tally->counts[current_stage(search)], tally->best);
}
