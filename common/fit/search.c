#include "common/fit/search.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/maths/maths.h"

/* In nats, of which a shift by one standard deviation costs a half. */
#define FINE_TOLERANCE 1e-4
#define ROUGH_TOLERANCE 0.1
#define CONTENDING 15.0 /* how far the scout's figures may put a peak below its best, and it still be the highest */

/* A noisy fit looks around before it settles, even a local one: a lucky score would trap a simplex where it started. */
#define SAMPLING_SHARE 0.3 /* of the evaluations */
#define LOCAL_REACH 0.35   /* of the ranges */

#define INVENTED_STEP 1e9 /* far beyond any real score */

enum { MAX_CONTENDERS = 4 };

/* A search is rehearsed twice with invented scores, ever worse and then ever better. What both ask is foreseen. */
struct Rehearsal {
    History *rows; /* the first fills it, and the second goes along it */
    bool is_second;
    size_t count, most;
};

static bool rehearse_answer(Search *search, size_t row, double *score)
{
    Rehearsal *rehearsal = search->rehearsal;
    const History *history = &search->history, *early = &search->early;

    search->cursor = size_max(row, search->cursor) + 1;
    const size_t known = row < history->count ? row : history_find(early, 0, search->request);
    if (row < history->count || known < early->count) {
        *score = history_row(row < history->count ? history : early, known)[ROW_SCORE];
        return true;
    }
    search->cancelled =
        rehearsal->count == rehearsal->most ||
        !(rehearsal->is_second
              ? history_asks_alike(history, history_row(rehearsal->rows, rehearsal->count), search->request)
              : history_add(rehearsal->rows, search->request, &search->failure));
    rehearsal->count += !search->cancelled;
    *score = (rehearsal->is_second ? INVENTED_STEP : -INVENTED_STEP) * (double)rehearsal->count;
    return !search->cancelled;
}

/* Scores the values in `request`. A saved score is only ever used for the very point that it belongs to. */
static bool ask(Search *search, uint32_t seed, double *score)
{
    const History *history = &search->history;

    search->request[ROW_STAGE] = search->stage;
    search->request[ROW_SEED] = seed;
    const size_t row = history_find(history, search->cursor, search->request);
    if (search->rehearsal)
        return !search->cancelled && rehearse_answer(search, row, score);
    search->is_asking = row == history->count;
    search->strayed = search->is_asking && row > search->cursor;
    search->cancelled = !(search->is_asking ? relay_yield : relay_breathe)(search->relay);
    if (search->cancelled)
        return false;
    *score = history_row(history, row)[ROW_SCORE];
    search->cursor = row + 1;
    return true;
}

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
    return ask(search, search->seed, score);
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

static bool climb(Search *search, double tolerance, Candidate *candidate)
{
    const FitProblem *problem = search->problem;
    return optimise_climb(&problem->plan->space, (Objective){score_point, search}, problem->nats, tolerance, candidate);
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
        if (!climb(search, ROUGH_TOLERANCE, &contender))
            return false;
        if (score_is_better(contender.score, best.score))
            best = contender;
    }
    return climb(search, FINE_TOLERANCE, &best);
}

/* Makes the best point of the stage that has just ended the one to go on with. */
static const double *adopt_best(Search *search)
{
    if (search->cursor > search->history.count) /* a rehearsal cannot know it */
        return NULL;
    const double *best = history_best(&search->history, search->stage, search->cursor);
    if (!best) {
        status_set(&search->failure, ERROR_INPUT, "the likelihood is undefined at %s",
                   search->cursor == 1 && search->stage == STAGE_SEARCH ? "the fit's starting point"
                                                                        : "every point that was tried");
        return NULL;
    }
    memcpy(search->findings.values, best + ROW_VALUES, search->problem->plan->parameter_count * sizeof *best);
    search->findings.seed = (uint32_t)best[ROW_SEED];
    return best;
}

static bool run_fit(Search *search)
{
    const FitProblem *problem = search->problem;
    Findings *findings = &search->findings;

    const bool converged = (problem->noisy ? fit_noisy : fit_smooth)(search);
    if (search->cancelled || (!converged && !is_spent(search)))
        return false;
    const double *best = adopt_best(search);
    findings->exhausted = !converged && !problem->noisy;
    if (!best || !converged || problem->noisy)
        return best != NULL;

    const Candidate peak = {plan_point_of(problem->plan, findings->values), best[ROW_SCORE]};
    search->stage = STAGE_ERRORS;
    findings->has_errors =
        errors_measure(&problem->plan->space, (Objective){score_point, search}, problem->nats, &peak, findings->errors);
    return findings->has_errors;
}

static double *begin_stage(Search *search, Stage stage)
{
    search->stage = stage;
    return memcpy(search->request + ROW_VALUES, search->findings.values,
                  search->problem->plan->parameter_count * sizeof(double));
}

static bool run_scan(Search *search)
{
    const FitPlan *plan = search->problem->plan;
    double *values = begin_stage(search, STAGE_SCAN);

    for (size_t i = 0; i < plan_scan_size(plan); i++) {
        for (size_t axis = 0; axis < plan->scan_axes; axis++)
            values[plan->scan[axis].parameter] = plan_scan_value(plan, i, axis);
        if (!ask(search, search->seed, &search->findings.scan_scores[i]))
            return false;
    }
    return plan->method != FIT_NONE || adopt_best(search);
}

static bool run_ensemble(Search *search)
{
    const FitPlan *plan = search->problem->plan;

    /* A point that was chosen for its score with one seed owes part of that score to luck. */
    const uint32_t first = search->seed + (plan->method != FIT_NONE || plan->scan_axes > 0);
    begin_stage(search, STAGE_ENSEMBLE);
    for (size_t i = 0; i < plan->ensemble; i++)
        if (!ask(search, first + (uint32_t)i, &search->findings.ensemble_scores[i]))
            return false;
    return true;
}

static bool run_points(Search *search)
{
    const FitPlan *plan = search->problem->plan;
    double *values = begin_stage(search, STAGE_POINTS), score;

    for (size_t i = 0; i < plan->points->count; i++) {
        uint32_t seed = search->seed;
        points_get(plan->points, i, values, &seed);
        if (!ask(search, search->problem->noisy ? seed : 0, &score))
            return false;
    }
    return adopt_best(search);
}

static void run(void *context)
{
    Search *search = context;
    const FitPlan *plan = search->problem->plan;

    plan_expand(plan, &plan->start, search->findings.values);
    search->findings.seed = search->seed;
    search->is_done = (plan->method == FIT_NONE || run_fit(search)) && (plan->scan_axes == 0 || run_scan(search)) &&
                      run_ensemble(search) && (!plan->points || run_points(search));
}

static bool allocate(Search *search, const FitProblem *problem, uint32_t seed, Status *status)
{
    const FitPlan *plan = problem->plan;
    const History empty = {.width = ROW_VALUES + plan->parameter_count};
    Findings *findings = &search->findings;

    *search = (Search){.problem = problem, .seed = seed, .history = empty, .early = empty};
    return (search->request = array_new(search->history.width, sizeof(double), "parameters", status)) &&
           (findings->values = array_new(plan->parameter_count, sizeof(double), "parameters", status)) &&
           (findings->scan_scores = array_new(plan_scan_size(plan), sizeof(double), "scores", status)) &&
           (findings->ensemble_scores = array_new(plan->ensemble, sizeof(double), "scores", status));
}

bool search_init(Search *search, const FitProblem *problem, uint32_t seed, Status *status)
{
    return allocate(search, problem, seed, status) && (search->relay = relay_new(run, search, status));
}

void search_free(Search *search)
{
    relay_free(search->relay);
    history_free(&search->history);
    history_free(&search->early);
    free(search->request);
    free(search->findings.values);
    free(search->findings.scan_scores);
    free(search->findings.ensemble_scores);
    *search = (Search){0};
}

bool search_checkpoint(Search *search, Checkpoint *checkpoint, Status *status)
{
    Shortlist *list = &search->shortlist;
    size_t seed = search->seed;

    checkpoint_size(checkpoint, "seed", &seed, UINT32_MAX);
    search->seed = (uint32_t)seed;
    checkpoint_size(checkpoint, "rounds", &list->rounds, search->problem->scout.rounds);
    checkpoint_size(checkpoint, "candidates", &list->count, SHORTLIST_SIZE);
    checkpoint_strided(checkpoint, "their points", list->candidates->point.at, search->problem->plan->space.count,
                       list->count, sizeof(Candidate));
    checkpoint_strided(checkpoint, "their scores", &list->candidates->score, 1, list->count, sizeof(Candidate));
    if (!history_checkpoint(&search->history, "evaluations", "history", checkpoint, status) ||
        (checkpoint_has(checkpoint, "early evaluations", search->early.count > 0) &&
         !history_checkpoint(&search->early, "early evaluations", "their rows", checkpoint, status)))
        return false;
    checkpoint_bool(checkpoint, "has request", &search->is_asking);
    if (search->is_asking) {
        checkpoint_doubles(checkpoint, "request", search->request + ROW_STAGE, search->history.width - ROW_STAGE);
        history_check_row(&search->history, search->request, checkpoint);
    }
    return checkpoint_ok(checkpoint, status);
}

static bool take_early_answer(Search *search, Status *status)
{
    History *early = &search->early;
    const size_t row = search->is_asking ? history_find(early, 0, search->request) : early->count;
    if (row == early->count)
        return true;
    if (!history_add(&search->history, history_row(early, row), status))
        return false;
    history_remove(early, row);
    search->is_asking = false;
    return true;
}

bool search_advance(Search *search, Status *status)
{
    if (!relay_resume(search->relay) && !search->is_done)
        return fail(status, "%s", *search->failure.message ? search->failure.message : "no memory for the search");
    if (search->strayed)
        log_warning("this machine's NLopt takes another path than the saved one, after %zu evaluations; the fit goes "
                    "on along it, and keeps the best point of both",
                    search->cursor);
    search->strayed = false;
    return take_early_answer(search, status);
}

static bool rehearse(const Search *search, Rehearsal *rehearsal, Status *status)
{
    Search copy;
    const bool ok = allocate(&copy, search->problem, search->seed, status);
    if (ok) {
        copy.shortlist = search->shortlist;
        copy.history = search->history;
        copy.early = search->early;
        copy.rehearsal = rehearsal;
        run(&copy);
        copy.history = copy.early = (History){0};
    }
    search_free(&copy);
    return ok;
}

bool search_foresee(const Search *search, size_t most, History *rows, Status *status)
{
    Rehearsal first = {rows, .most = most};
    if (!rehearse(search, &first, status))
        return false;
    Rehearsal second = {rows, .is_second = true, .most = first.count};
    if (!rehearse(search, &second, status))
        return false;
    /* A request from another machine's checkpoint may lie off this one's path. */
    rows->count =
        second.count > 0 && history_asks_alike(rows, history_row(rows, 0), search->request) ? second.count : 0;
    return rows->count > 0 || history_add(rows, search->request, status);
}

bool search_tell(Search *search, const double *row, double score, Status *status)
{
    History *early = &search->early;
    if (!history_add(early, row, status))
        return false;
    early->rows[(early->count - 1) * early->width + ROW_SCORE] = isfinite(score) ? score : maths_canonical(NAN);
    return take_early_answer(search, status);
}
