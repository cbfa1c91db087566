#include "common/fit/crew.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/system.h"
#include "common/cpu/threads.h"

typedef struct {
    Crew *crew;
    Backend *backend;
    Evaluator evaluator;
    Thread *thread;
    _Atomic double progress;
    _Atomic double unsaved_since; /* infinite unless it has work that it could save */
} Worker;

struct Crew {
    const EvaluatorMaker *maker;
    Shelf *shelf;
    Worker *workers;
    size_t worker_count;
    const Device *device; /* NULL on the CPU */

    const History *rows; /* NULL while it is idle */
    atomic_size_t taken;
    atomic_bool dismissed;
    _Atomic double shelve_before; /* a run that has been unsaved since before this time is to be saved */

    Monitor *monitor; /* guards what follows */
    CrewAnswer *answers;
    double *cells; /* for each row; a worker has its own row's to itself */
    size_t answered, collected;
    bool has_failed;
    Status failure;
};

/* ---- A worker ---- */

static bool beat(void *context, Status *status)
{
    const Crew *crew = context;
    return !crew->dismissed || fail_with(status, ERROR_STOPPED, "asked to stop");
}

static bool shelve_if_asked(Worker *worker, const double *row, Status *status)
{
    Crew *crew = worker->crew;
    if (worker->unsaved_since >= crew->shelve_before)
        return true;
    const bool ok = shelf_put(crew->shelf, row, &worker->evaluator, status);
    monitor_enter(crew->monitor);
    worker->unsaved_since = system_seconds();
    monitor_wake_all(crew->monitor);
    monitor_leave(crew->monitor);
    return ok;
}

static bool evaluate(Worker *worker, CrewAnswer *answer, Status *status)
{
    const Evaluator *evaluator = &worker->evaluator;
    const double *row = answer->row;
    bool ok = shelf_begin(worker->crew->shelf, row, evaluator, status);
    worker->unsaved_since = system_seconds();
    while (ok && !evaluator->is_done(evaluator->self)) {
        worker->progress = evaluator->progress(evaluator->self);
        ok = beat(worker->crew, status) && shelve_if_asked(worker, row, status) &&
             (evaluator->is_done(evaluator->self) || evaluator->advance(evaluator->self, status));
    }
    if (ok)
        answer->score = evaluator->score(evaluator->self);
    if (ok && evaluator->cell_count > 0)
        evaluator->cells(evaluator->self, answer->cells);
    return ok;
}

static void work(void *argument)
{
    Worker *worker = argument;
    Crew *crew = worker->crew;

    for (size_t index; !crew->dismissed && (index = crew->taken++) < crew->rows->count;) {
        CrewAnswer answer = {history_row(crew->rows, index), NAN, crew->cells + index * worker->evaluator.cell_count};
        Status status = {0};
        const bool ok = evaluate(worker, &answer, &status);

        monitor_enter(crew->monitor);
        worker->progress = 0;
        worker->unsaved_since = INFINITY;
        if (ok)
            crew->answers[crew->answered++] = answer;
        else if (!crew->has_failed)
            crew->failure = status;
        crew->has_failed |= !ok;
        if (!ok)
            crew->dismissed = true;
        monitor_wake_all(crew->monitor);
        monitor_leave(crew->monitor);
    }
}

/* ---- The main thread ---- */

static bool hire(Crew *crew, Backend *backend, size_t jobs, Status *status)
{
    const size_t threads = size_max(pool_threads(backend_pool(backend)), jobs);
    const EvaluatorMaker *maker = crew->maker;

    while (crew->worker_count < jobs) {
        const size_t share = threads / jobs + (crew->worker_count < threads % jobs);
        Worker *worker = &crew->workers[crew->worker_count++];
        *worker = (Worker){.crew = crew, .unsaved_since = INFINITY};
        if (!(worker->backend = backend_fork(backend, (unsigned)share, jobs, status)) ||
            !maker->open(maker->self, worker->backend, (Pulse){beat, crew}, &worker->evaluator, status))
            return false;
    }
    return true;
}

Crew *crew_new(const EvaluatorMaker *maker, Backend *backend, Shelf *shelf, size_t jobs, Status *status)
{
    Crew *crew = array_new(1, sizeof *crew, "workers", status);
    if (!crew)
        return NULL;
    *crew = (Crew){.maker = maker,
                   .shelf = shelf,
                   .device = backend_device(backend),
                   .shelve_before = -INFINITY,
                   .monitor = monitor_new()};
    if ((crew->monitor || fail_with(status, ERROR_HOST, "no memory for workers")) &&
        (crew->workers = array_new(jobs, sizeof(Worker), "workers", status)) && hire(crew, backend, jobs, status))
        return crew;
    crew_free(crew);
    return NULL;
}

static void end_batch(Crew *crew)
{
    for (size_t i = 0; i < crew->worker_count; i++) {
        if (crew->workers[i].thread)
            thread_join(crew->workers[i].thread);
        crew->workers[i].thread = NULL;
    }
    free(crew->answers);
    crew->answers = NULL;
    crew->rows = NULL;
}

void crew_free(Crew *crew)
{
    if (!crew)
        return;
    crew->dismissed = true;
    end_batch(crew);
    for (size_t i = 0; i < crew->worker_count; i++) {
        if (crew->workers[i].evaluator.self)
            crew->maker->close(crew->workers[i].evaluator.self);
        backend_close(crew->workers[i].backend);
    }
    monitor_free(crew->monitor);
    free(crew->cells);
    free(crew->workers);
    free(crew);
}

bool crew_suits(const Crew *crew, const Backend *backend, size_t jobs)
{
    return crew->worker_count == jobs && crew->device == backend_device(backend);
}

bool crew_start(Crew *crew, const History *rows, Status *status)
{
    crew->rows = rows;
    crew->taken = 0;
    crew->answered = crew->collected = 0;
    free(crew->cells);
    if (!(crew->cells =
              array_new(rows->count * crew->workers->evaluator.cell_count, sizeof(double), "cells", status)) ||
        !(crew->answers = array_new(rows->count, sizeof(CrewAnswer), "scores", status)))
        return false;
    for (Worker *worker = crew->workers; worker < crew->workers + crew->worker_count; worker++)
        if (!(worker->thread = thread_start(work, worker)))
            return fail_with(status, ERROR_HOST, "cannot start %zu threads", crew->worker_count);
    return true;
}

bool crew_is_idle(const Crew *crew)
{
    return !crew->rows;
}

bool crew_collect(Crew *crew, double seconds, CrewAnswer *answer, Status *status)
{
    monitor_enter(crew->monitor);
    if (seconds > 0 && crew->collected == crew->answered && !crew->has_failed)
        monitor_wait_for(crew->monitor, seconds);
    *answer = crew->collected < crew->answered ? crew->answers[crew->collected++] : (CrewAnswer){0};
    const bool ok = answer->row || !crew->has_failed;
    if (!ok)
        *status = crew->failure;
    monitor_leave(crew->monitor);
    if (crew->collected == crew->rows->count)
        end_batch(crew);
    return ok;
}

void crew_shelve(Crew *crew, double age, double patience)
{
    const double now = system_seconds();
    crew->shelve_before = now - age;
    monitor_enter(crew->monitor);
    for (size_t i = 0; i < crew->worker_count; i++)
        while (crew->workers[i].unsaved_since < now - age && system_seconds() < now + patience)
            monitor_wait_for(crew->monitor, patience / 10);
    monitor_leave(crew->monitor);
}

double crew_progress(const Crew *crew)
{
    double sum = 0;
    for (size_t i = 0; i < crew->worker_count; i++)
        sum += crew->workers[i].progress;
    return sum;
}
