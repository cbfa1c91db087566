#include "common/fit/search.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/maths/maths.h"

/* It goes up whenever a search would ask for other points, which makes older checkpoints useless. */
enum { SEARCH_REVISION = 1 };

#define INVENTED_STEP 1e9 /* far beyond any real score */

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
    search->answer = NULL;
    if (row < history->count || known < early->count) {
        search->answer = history_row(row < history->count ? history : early, known);
        *score = search->answer[ROW_SCORE];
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

/* A saved score is only ever used for the very point that it belongs to. */
bool search_ask(Search *search, uint32_t seed, double *score)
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
    search->answer = history_row(history, row);
    *score = search->answer[ROW_SCORE];
    search->cursor = row + 1;
    return true;
}

const double *search_adopt_best(Search *search)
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
        if (!search_ask(search, search->seed, &search->findings.scan_scores[i]))
            return false;
    }
    return plan->method != FIT_NONE || search_adopt_best(search);
}

static bool run_ensemble(Search *search)
{
    const FitPlan *plan = search->problem->plan;

    /* A point that was chosen for its score with one seed owes part of that score to luck. */
    const uint32_t first = search->seed + (plan->method != FIT_NONE || plan->scan_axes > 0);
    begin_stage(search, STAGE_ENSEMBLE);
    for (size_t i = 0; i < plan->ensemble; i++)
        if (!search_ask(search, first + (uint32_t)i, &search->findings.ensemble_scores[i]))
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
        if (!search_ask(search, search->problem->noisy ? seed : 0, &score))
            return false;
    }
    return search_adopt_best(search);
}

static void run(void *context)
{
    Search *search = context;
    const FitPlan *plan = search->problem->plan;

    plan_expand(plan, &plan->start, search->findings.values);
    search->findings.seed = search->seed;
    search->is_done =
        (plan->method == FIT_NONE || (plan->method == FIT_POSTERIOR ? search_infer : search_optimise)(search)) &&
        (plan->scan_axes == 0 || run_scan(search)) && run_ensemble(search) && (!plan->points || run_points(search));
}

static bool allocate(Search *search, const FitProblem *problem, uint32_t seed, Status *status)
{
    const FitPlan *plan = problem->plan;
    const size_t asked = ROW_VALUES + plan->parameter_count, variables = plan->space.count;
    const History empty = {.width = asked + problem->cells.count, .cells = problem->cells.count};
    Findings *findings = &search->findings;

    *search = (Search){.problem = problem, .seed = seed, .history = empty, .early = empty, .batch.width = asked};
    return (search->request = array_new(search->history.width, sizeof(double), "parameters", status)) &&
           (findings->values = array_new(plan->parameter_count, sizeof(double), "parameters", status)) &&
           (findings->covariance = array_new(variables * variables, sizeof(double), "covariances", status)) &&
           (findings->scan_scores = array_new(plan_scan_size(plan), sizeof(double), "scores", status)) &&
           (findings->ensemble_scores = array_new(plan->ensemble, sizeof(double), "scores", status));
}

Digest search_identity(const FitProblem *problem)
{
    Digest identity = problem->identity;
    plan_digest(problem->plan, &identity);
    digest_integer(&identity, SEARCH_REVISION);
    return identity;
}

bool search_uses_seed(const FitProblem *problem)
{
    const FitPlan *plan = problem->plan;
    return (problem->noisy && !(plan->points && plan->points->has_seeds)) || plan->method == FIT_GLOBAL;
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
    history_free(&search->batch);
    free(search->request);
    free(search->findings.covariance);
    posterior_free(&search->findings.posterior);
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
        checkpoint_doubles(checkpoint, "request", search->request + ROW_STAGE, search->batch.width - ROW_STAGE);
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

/* A rehearsal would go through all the earlier rounds again. */
static bool foresee_batch(const Search *search, size_t most, History *rows, Status *status)
{
    for (size_t i = search->batch_next; i < search->batch.count && rows->count < most; i++) {
        const double *row = history_row(&search->batch, i);
        if (history_find(&search->early, 0, row) == search->early.count && !history_add(rows, row, status))
            return false;
    }
    return true;
}

bool search_foresee(const Search *search, size_t most, History *rows, Status *status)
{
    if (search->batch_next < search->batch.count &&
        history_asks_alike(rows, history_row(&search->batch, search->batch_next), search->request))
        return foresee_batch(search, most, rows, status);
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

static double defined_or_nan(double value)
{
    return isfinite(value) ? value : maths_canonical(NAN);
}

bool search_tell(Search *search, const double *row, double score, const double *cells, Status *status)
{
    History *early = &search->early;
    const size_t asked = history_asked_width(early);
    if (!history_add(early, search->request, status)) /* for its length alone */
        return false;
    double *added = memcpy(early->rows + (early->count - 1) * early->width, row, asked * sizeof *row);
    added[ROW_SCORE] = defined_or_nan(score);
    for (size_t i = 0; i < early->cells; i++)
        added[asked + i] = defined_or_nan(cells[i]);
    return take_early_answer(search, status);
}
