/* Searches, evaluated here or by the caller. */
#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/system.h"
#include "common/checkpoint/container.h"
#include "common/fit/dispatch.h"
#include "common/fit/log.h"
#include "common/fit/summary.h"
#include "common/fit/tally.h"
#include "library/model.h"

/* How long runs in flight get to end their pieces and be kept, when a call's time is up and when it is cancelled. */
#define PATIENCE_SECONDS 5.0
#define CANCEL_PATIENCE_SECONDS 0.3

struct hs_search {
    hs_model *model;
    Words words;
    ModelProblem own;
    Search search;
    Dispatch dispatch;
    SearchTally tally;
    History asked; /* by the last ask; a row's score is NaN until it is told */
    char *saved;
};

/* ---- On this machine ---- */

static bool open_dispatch(hs_search *handle, Status *status)
{
    hs_model *model = handle->model;
    dispatch_close(&handle->dispatch);
    const DispatchOptions options = {model->backend, (size_t)handle->own.options.fit.jobs, false,
                                     caller_pulse(&model->caller)};
    return dispatch_open(&handle->dispatch, &handle->search, options, status);
}

static double progress_of(hs_search *handle)
{
    tally_update(&handle->tally, &handle->search);
    return tally_progress(&handle->tally, &handle->search, dispatch_progress(&handle->dispatch));
}

static bool beat(hs_search *handle, Status *status)
{
    Caller *caller = &handle->model->caller;
    if (system_seconds() >= caller->next_progress)
        caller->fraction = progress_of(handle);
    return pulse_beat(caller_pulse(caller), status);
}

static bool run(hs_search *handle, double seconds, Status *status)
{
    const double until = system_seconds() + seconds;
    Search *search = &handle->search;
    bool ok = true;

    handle->asked.count = 0;
    for (bool is_first = true; ok && !search->is_done && (is_first || system_seconds() < until); is_first = false)
        ok = beat(handle, status) &&
             (search->is_asking ? dispatch_advance(&handle->dispatch, status) : search_advance(search, status));
    return dispatch_rest(&handle->dispatch, ok ? PATIENCE_SECONDS : CANCEL_PATIENCE_SECONDS,
                         ok ? status : &(Status){0}) &&
           ok;
}

static void release(hs_search *handle)
{
    dispatch_close(&handle->dispatch);
    search_free(&handle->search);
    history_free(&handle->asked);
    if (handle->own.self)
        handle->model->kind->close_problem(handle->own.self);
    words_free(&handle->words);
    free(handle->saved);
    free(handle);
}

static hs_search *search_new(hs_model *model, Status *status)
{
    hs_search *handle = array_new(1, sizeof *handle, "searches", status);
    if (handle) {
        handle->model = model;
        handle->tally.best = NAN;
    }
    return handle;
}

/* The search itself fails if no point has a score, which here is no failure. */
bool model_score_points(hs_model *model, const FitProblem *problem, double *scores, Status *status)
{
    const size_t rows = problem->plan->points->count;
    hs_search *handle = search_new(model, status);
    if (!handle)
        return false;
    const History *history = &handle->search.history;
    const bool ok = search_init(&handle->search, problem, 0, status) && open_dispatch(handle, status) &&
                    (run(handle, INFINITY, status) || history->count == rows);
    for (size_t i = 0; ok && i < rows; i++)
        scores[i] = history_row(history, i)[ROW_SCORE];
    release(handle);
    return ok;
}

hs_status hs_search_run(hs_search *search, double seconds)
{
    Call call;
    if (!search)
        return call_refuse("the search is NULL");
    call_enter(&call, &search->model->caller);
    return call_leave(&call, run(search, seconds, &call.status));
}

/* ---- Opening and saving ---- */

static CheckpointLabel label_of(const hs_search *handle)
{
    CheckpointLabel label = {"libhalostream", handle->own.revision, search_identity(handle->own.problem)};
    digest_integer(&label.identity, handle->search.seed);
    return label;
}

static bool transfer(hs_search *handle, Checkpoint *checkpoint, Status *status)
{
    return checkpoint && search_checkpoint(&handle->search, checkpoint, status) &&
           dispatch_checkpoint(&handle->dispatch, checkpoint, status);
}

static bool restore(hs_search *handle, const void *bytes, size_t size, Status *status)
{
    const CheckpointLabel own = label_of(handle);
    CheckpointLabel label;
    if (checkpoint_examine(bytes, size, &label) != CHECKPOINT_SOUND || strcmp(label.program, own.program) != 0)
        return fail(status, "the saved search is damaged, or was not saved by this library");
    if (label.identity.value != own.identity.value)
        return fail(status, "the saved search is of another model, other options or another seed");
    if (label.physics_revision > own.physics_revision)
        return fail(status, "the saved search has a physics revision that only a later release has");
    if (label.physics_revision < own.physics_revision)
        log_warning("this search began under physics revision %u and goes on under revision %u: its result will match "
                    "neither's",
                    label.physics_revision, own.physics_revision);
    Checkpoint *reader = checkpoint_reader(bytes, size, status);
    const bool ok = transfer(handle, reader, status);
    checkpoint_free(reader);
    return ok;
}

static bool open_search(hs_search *handle, const char *const *options, uint32_t seed, Status *status)
{
    hs_model *model = handle->model;
    if (!words_add(&handle->words, options, SEARCH_FLAGS, status) ||
        !words_add(&handle->words, (const char *const *)model->words.items + 1, NULL, status) ||
        !model->kind->open_problem(model, &handle->words, &handle->own, status))
        return false;
    const FitProblem *problem = handle->own.problem;
    handle->asked.width = ROW_VALUES + problem->plan->parameter_count;
    return (fit_is_wanted(&handle->own.options.fit) || fail(status, "a search needs --fit, --scan or --ensemble")) &&
           search_init(&handle->search, problem, search_uses_seed(problem) ? seed : 0, status) &&
           open_dispatch(handle, status);
}

hs_status hs_search_open(hs_search **search, hs_model *model, const char *const *options, uint32_t seed,
                         const void *saved, size_t saved_size)
{
    Call call;
    if (!search || !model)
        return call_refuse("the model or the place for the search is NULL");
    call_enter(&call, &model->caller);
    hs_search *handle = search_new(model, &call.status);
    const bool ok = handle && open_search(handle, options, seed, &call.status) &&
                    (!saved || restore(handle, saved, saved_size, &call.status));
    if (handle && !ok)
        release(handle);
    *search = ok ? handle : NULL;
    return call_leave(&call, ok);
}

void hs_search_close(hs_search *search)
{
    Call call;
    if (!search)
        return;
    call_enter(&call, NULL);
    release(search);
    call_leave(&call, true);
}

static bool save(hs_search *handle, size_t *size, Status *status)
{
    const CheckpointLabel label = label_of(handle);
    free(handle->saved);
    handle->saved = NULL;
    FILE *stream = system_memory_stream(&handle->saved, size);
    if (!stream)
        return fail_with(status, ERROR_HOST, "no memory to save the search");
    Checkpoint *writer = checkpoint_writer(stream, &label, status);
    const bool ok = transfer(handle, writer, status) && checkpoint_end_writing(writer, status);
    checkpoint_free(writer);
    return (fclose(stream) == 0 || !ok || fail_with(status, ERROR_HOST, "no memory to save the search")) && ok;
}

hs_status hs_search_save(hs_search *search, const void **bytes, size_t *size)
{
    Call call;
    if (!search || !bytes || !size)
        return call_refuse("the search or the place for its bytes is NULL");
    call_enter(&call, &search->model->caller);
    bool ok = save(search, size, &call.status);
    if (!ok && call.status.kind == ERROR_TAINTED) { /* the run in hand is lost with its device */
        call.status = (Status){0};
        ok = open_dispatch(search, &call.status) && save(search, size, &call.status);
    }
    *bytes = search->saved;
    return call_leave(&call, ok);
}

void hs_get_search_state(hs_search *search, hs_search_state *state)
{
    Call call;
    if (!search || !state)
        return;
    const Search *own = &search->search;
    call_enter(&call, NULL);
    *state = (hs_search_state){own->problem->plan->parameter_count,
                               1 + own->history.cells,
                               search->own.revision,
                               search_identity(own->problem).value,
                               own->history.count + own->early.count,
                               progress_of(search),
                               own->is_done};
    call_leave(&call, true);
}

/* ---- By the caller ---- */

static bool ask(hs_search *handle, size_t most, Status *status)
{
    Search *search = &handle->search;
    bool ok = open_dispatch(handle, status); /* which drops any run that was begun here */
    while (ok && !search->is_done && !search->is_asking)
        ok = beat(handle, status) && search_advance(search, status);
    handle->asked.count = 0;
    ok = ok && (search->is_done || search_foresee(search, most, &handle->asked, status));
    for (size_t i = 0; i < handle->asked.count; i++)
        handle->asked.rows[i * handle->asked.width + ROW_SCORE] = NAN;
    return ok;
}

hs_status hs_search_ask(hs_search *search, size_t most, double *points, uint32_t *seeds, size_t *count)
{
    Call call;
    if (!search || most == 0 || !points || !seeds || !count)
        return call_refuse("the search is NULL, or there is no room for a point");
    call_enter(&call, &search->model->caller);
    const bool ok = ask(search, most, &call.status);
    const size_t size = search->asked.width - ROW_VALUES;
    *count = ok ? search->asked.count : 0;
    for (size_t i = 0; i < *count; i++) {
        const double *row = history_row(&search->asked, i);
        memcpy(points + i * size, row + ROW_VALUES, size * sizeof *row);
        seeds[i] = (uint32_t)row[ROW_SEED];
    }
    return call_leave(&call, ok);
}

hs_status hs_search_tell(hs_search *search, size_t index, const double *answer)
{
    Call call;
    double *row =
        search && answer && index < search->asked.count ? search->asked.rows + index * search->asked.width : NULL;
    if (!row || !isnan(row[ROW_SCORE]))
        return call_refuse("the last ask has no such point, or it has been answered");
    call_enter(&call, &search->model->caller);
    const bool ok = search_tell(&search->search, row, answer[0], answer + 1, &call.status);
    row[ROW_SCORE] = ok ? 0 : NAN;
    return call_leave(&call, ok);
}

static bool evaluate_once(hs_search *handle, const double *point, uint32_t seed, double *answer, Status *status)
{
    const Evaluator *evaluator = &handle->own.problem->evaluator;
    Caller *caller = &handle->model->caller;
    bool ok = evaluator->begin(evaluator->self, point, seed, NULL, status);
    while (ok && !evaluator->is_done(evaluator->self)) {
        caller->fraction = evaluator->progress(evaluator->self);
        ok = pulse_beat(caller_pulse(caller), status) && evaluator->advance(evaluator->self, status);
    }
    if (ok)
        answer[0] = evaluator->score(evaluator->self);
    if (ok && evaluator->cell_count > 0)
        evaluator->cells(evaluator->self, answer + 1);
    return ok;
}

hs_status hs_search_evaluate(hs_search *search, const double *point, uint32_t seed, double *answer)
{
    Call call;
    if (!search || !point || !answer)
        return call_refuse("the search, the point or the place for the answer is NULL");
    call_enter(&call, &search->model->caller);
    search->dispatch.evaluating = false; /* the evaluator is taken from it */
    bool ok = evaluate_once(search, point, seed, answer, &call.status);
    while (!ok && call.status.kind == ERROR_TAINTED) {
        call.status = (Status){0};
        ok = evaluate_once(search, point, seed, answer, &call.status);
    }
    return call_leave(&call, ok);
}

/* ---- What it found ---- */

static bool add_evaluations(hs_result *result, const Search *search, Status *status)
{
    const History *history = &search->history;
    const size_t width = 1 + history_asked_width(history);
    EcsvColumn *columns = array_new(width, sizeof *columns, "columns", status);
    double *row = array_new(width, sizeof *row, "columns", status);
    if (columns)
        fit_log_columns(search->problem->plan, columns);
    const bool ok = columns && row && answer_add_table(result, "evaluations", columns, width, history->count, status);
    for (size_t i = 0; ok && i < history->count; i++) {
        row[0] = (double)i + 1;
        memcpy(row + 1, history_row(history, i), (width - 1) * sizeof *row);
        answer_set_row(result, i, row);
    }
    free(columns);
    free(row);
    return ok;
}

static bool add_variables(hs_result *result, const Search *search, Status *status)
{
    const FitPlan *plan = search->problem->plan;
    const double *samples = search->findings.posterior.samples;
    EcsvColumn columns[FIT_MAX_VARIABLES];
    double indices[FIT_MAX_VARIABLES];
    for (size_t i = 0; i < plan->space.count; i++) {
        const FitParameter *parameter = &plan->parameters[plan->varied[i].parameter];
        columns[i] = (EcsvColumn){.name = parameter->name, .unit = parameter->unit};
        indices[i] = (double)plan->varied[i].parameter;
    }
    if (!answer_add_array(result, "varied", (EcsvColumn){.name = "index", .whole = true}, indices, plan->space.count,
                          status) ||
        (samples && !answer_add_table(result, "samples", columns, plan->space.count, POSTERIOR_SAMPLES, status)))
        return false;
    for (size_t i = 0; samples && i < POSTERIOR_SAMPLES; i++)
        answer_set_row(result, i, samples + i * plan->space.count);
    return true;
}

static bool add_summary(hs_result *result, const Search *search, Status *status)
{
    char *text = NULL;
    size_t size = 0;
    Result tags = {0};
    FILE *stream = system_memory_stream(&text, &size);
    if (stream)
        summary_print(search, stream);
    const bool is_written = stream && fclose(stream) == 0;
    answer_set_text(result, text);
    summary_warn(search);
    const bool ok = (is_written || fail_with(status, ERROR_HOST, "no memory for the summary")) &&
                    summary_add_tags(search, &tags, status) && answer_add_tags(result, &tags, status);
    result_free(&tags);
    return ok;
}

hs_status hs_search_result(hs_search *search, hs_result **result)
{
    Call call;
    if (!search || !result || !search->search.is_done)
        return call_refuse("the search is not done, or there is no place for its result");
    call_enter(&call, &search->model->caller);
    const Search *own = &search->search;
    hs_result *made = answer_new(&call.status);
    const bool ok = made && add_summary(made, own, &call.status) && add_variables(made, own, &call.status) &&
                    add_evaluations(made, own, &call.status);
    return call_leave(&call, answer_deliver(made, ok, result));
}
