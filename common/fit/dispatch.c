#include "common/fit/dispatch.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"

#define WAIT_SECONDS 0.1

/* Rows for each worker: the most in a batch, and the fewest where a first evaluation costs more than later ones. */
enum { MOST_ROUNDS = 256, LEAST_WARM_ROUNDS = 8 };

bool dispatch_open(Dispatch *dispatch, Search *search, DispatchOptions options, Status *status)
{
    const size_t width = history_asked_width(&search->history);
    *dispatch = (Dispatch){.search = search, .options = options, .batch.width = width};
    return (dispatch->cells = array_new(search->history.cells, sizeof(double), "cells", status)) &&
           (dispatch->shelf = shelf_new(width, status));
}

static void dismiss_crew(Dispatch *dispatch)
{
    crew_free(dispatch->crew);
    dispatch->crew = NULL;
}

void dispatch_close(Dispatch *dispatch)
{
    dismiss_crew(dispatch);
    history_free(&dispatch->batch);
    shelf_free(dispatch->shelf);
    free(dispatch->cells);
    *dispatch = (Dispatch){0};
}

static bool has_busy_crew(const Dispatch *dispatch)
{
    return dispatch->crew && !crew_is_idle(dispatch->crew);
}

static bool tell(Dispatch *dispatch, const double *row, double score, const double *cells, Status *status)
{
    dispatch->has_news = true;
    shelf_drop(dispatch->shelf, row);
    return search_tell(dispatch->search, row, score, cells, status);
}

/* ---- One at a time ---- */

static bool begin_alone(Dispatch *dispatch, Status *status)
{
    const Search *search = dispatch->search;
    dispatch->evaluating = shelf_begin(dispatch->shelf, search->request, &search->problem->evaluator, status);
    if (dispatch->evaluating)
        shelf_drop(dispatch->shelf, search->request);
    return dispatch->evaluating;
}

static bool advance_alone(Dispatch *dispatch, Status *status)
{
    const Search *search = dispatch->search;
    const Evaluator *evaluator = &search->problem->evaluator;

    const bool ok = evaluator->is_done(evaluator->self) || evaluator->advance(evaluator->self, status);
    dispatch->evaluating = ok && !evaluator->is_done(evaluator->self);
    if (!ok || dispatch->evaluating)
        return ok;
    if (evaluator->cell_count > 0)
        evaluator->cells(evaluator->self, dispatch->cells);
    return tell(dispatch, search->request, evaluator->score(evaluator->self), dispatch->cells, status);
}

/* ---- Many at once ---- */

static size_t most_jobs(const Dispatch *dispatch)
{
    const EvaluatorMaker *maker = &dispatch->search->problem->maker;
    size_t most = dispatch->options.jobs > 0 ? dispatch->options.jobs
                  : maker->by_default        ? backend_useful_forks(dispatch->options.backend)
                                             : 1;
    if (dispatch->options.jobs == 0 && maker->suits_one_at_a_time &&
        (backend_on_device(dispatch->options.backend) || dispatch->search->request[ROW_STAGE] == (double)STAGE_SEARCH))
        return 1;
    if (dispatch->ceiling > 0)
        most = size_min(most, dispatch->ceiling);
    return most > 1 ? size_min(most, backend_room_for(dispatch->options.backend, maker->bytes)) : 1;
}

static bool nearly_fills(size_t rows, size_t jobs)
{
    return 4 * rows >= 3 * jobs;
}

/* On a CPU, the rows of a last round that would leave many threads idle wait for a crew of fewer and larger teams. */
static size_t fit_batch(const Dispatch *dispatch, History *batch, size_t most)
{
    if (dispatch->options.jobs > 0 || backend_on_device(dispatch->options.backend))
        return size_min(most, batch->count);
    if (dispatch->search->problem->maker.suits_one_at_a_time)
        return batch->count >= LEAST_WARM_ROUNDS * most ? most : 1;
    const size_t jobs =
        nearly_fills(batch->count, most) ? size_min(most, batch->count) : most / pieces_of(most, batch->count);
    if (!nearly_fills(batch->count % jobs, jobs))
        batch->count -= batch->count % jobs;
    return jobs;
}

/* A crew may fail where fewer workers would not: for lack of memory, say. One at a time, a failure is the run's. */
static bool recover(Dispatch *dispatch, Status *status)
{
    dismiss_crew(dispatch);
    if (status->kind == ERROR_DEVICE)
        return backend_fall_back(dispatch->options.backend, status);
    dispatch->ceiling = size_max(dispatch->crew_size / 2, 1);
    log_note("Going on with %zu evaluation%s at a time: %s", dispatch->ceiling, dispatch->ceiling == 1 ? "" : "s",
             status->message);
    *status = (Status){0};
    return true;
}

static bool start_crew(Dispatch *dispatch, size_t jobs, Status *status)
{
    Backend *backend = dispatch->options.backend;

    if (!dispatch->announced)
        log_note("Making up to %zu evaluations at once", most_jobs(dispatch));
    dispatch->announced = true;
    dispatch->crew_size = jobs;
    if (dispatch->crew && !crew_suits(dispatch->crew, backend, jobs))
        dismiss_crew(dispatch);
    if (!dispatch->crew)
        dispatch->crew = crew_new(&dispatch->search->problem->maker, backend, dispatch->shelf, jobs, status);
    return (dispatch->crew && crew_start(dispatch->crew, &dispatch->batch, status)) || recover(dispatch, status);
}

static bool begin(Dispatch *dispatch, Status *status)
{
    const EvaluatorMaker *maker = &dispatch->search->problem->maker;
    History *batch = &dispatch->batch;

    batch->count = 0;
    if (most_jobs(dispatch) > 1 && !search_foresee(dispatch->search, MOST_ROUNDS * most_jobs(dispatch), batch, status))
        return false;
    if (batch->count > 1 && maker->choose_backend && !maker->choose_backend(maker->self, batch->count, status))
        return false;
    const size_t most = batch->count > 1 ? most_jobs(dispatch) : 1; /* the back end may have changed */
    const size_t jobs = most > 1 ? fit_batch(dispatch, batch, most) : 1;
    return jobs > 1 ? start_crew(dispatch, jobs, status) : begin_alone(dispatch, status);
}

static bool advance_crew(Dispatch *dispatch, Status *status)
{
    const DispatchOptions *options = &dispatch->options;
    CrewAnswer answer;

    if (history_find(&dispatch->batch, 0, dispatch->search->request) == dispatch->batch.count) {
        dismiss_crew(dispatch); /* the search went another way than was foreseen */
        return true;
    }
    do {
        if (!crew_collect(dispatch->crew, WAIT_SECONDS, &answer, status))
            return recover(dispatch, status);
    } while (!answer.row && options->is_patient && pulse_beat(options->pulse, &(Status){0}));
    return !answer.row || tell(dispatch, answer.row, answer.score, answer.cells, status);
}

/* ---- Either ---- */

bool dispatch_advance(Dispatch *dispatch, Status *status)
{
    if (has_busy_crew(dispatch))
        return advance_crew(dispatch, status);
    if (dispatch->evaluating ? advance_alone(dispatch, status) : begin(dispatch, status))
        return true;
    if (status->kind != ERROR_TAINTED) /* that evaluation begins again, without that device */
        return false;
    *status = (Status){0};
    return true;
}

/* A worker's failure is left for the next piece to find. */
bool dispatch_gather(Dispatch *dispatch, double age, double patience, Status *status)
{
    CrewAnswer answer;
    if (has_busy_crew(dispatch))
        crew_shelve(dispatch->crew, age, patience);
    while (has_busy_crew(dispatch) && crew_collect(dispatch->crew, 0, &answer, &(Status){0}) && answer.row)
        if (!tell(dispatch, answer.row, answer.score, answer.cells, status))
            return false;
    return true;
}

bool dispatch_rest(Dispatch *dispatch, double patience, Status *status)
{
    const bool ok = dispatch_gather(dispatch, 0, patience, status);
    dismiss_crew(dispatch);
    return ok;
}

bool dispatch_checkpoint(Dispatch *dispatch, Checkpoint *checkpoint, Status *status)
{
    const Evaluator *evaluator = &dispatch->search->problem->evaluator;
    const double *request = dispatch->search->request;
    bool partial = dispatch->evaluating && !evaluator->is_done(evaluator->self);

    dispatch->has_news = false;
    if (!shelf_checkpoint(dispatch->shelf, checkpoint, status))
        return false;
    checkpoint_bool(checkpoint, "evaluating", &partial);
    if (partial && !dispatch->search->is_asking)
        checkpoint_reject(checkpoint, "it has an evaluation that nothing asked for");
    if (!checkpoint_ok(checkpoint, status))
        return false;
    if (!partial || !checkpoint_is_reading(checkpoint))
        return !partial || evaluator->save(evaluator->self, checkpoint, status);
    dispatch->evaluating =
        evaluator->begin(evaluator->self, request + ROW_VALUES, (uint32_t)request[ROW_SEED], checkpoint, status);
    return dispatch->evaluating;
}

double dispatch_progress(const Dispatch *dispatch)
{
    const Evaluator *evaluator = &dispatch->search->problem->evaluator;
    if (has_busy_crew(dispatch))
        return (double)dispatch->search->early.count +
               fmax(crew_progress(dispatch->crew), shelf_progress(dispatch->shelf));
    return (double)dispatch->search->early.count + shelf_progress(dispatch->shelf) +
           (dispatch->evaluating ? evaluator->progress(evaluator->self) : 0);
}
