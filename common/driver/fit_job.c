#include "common/driver/fit_job.h"

#include <string.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/base/output.h"
#include "common/base/system.h"
#include "common/fit/dispatch.h"
#include "common/fit/log.h"
#include "common/fit/summary.h"
#include "common/fit/verdict.h"

/* It goes up whenever a search would ask for other points, which makes older checkpoints useless. */
enum { SEARCH_REVISION = 1 };

/* How long a checkpoint waits for the runs in flight to end their pieces. */
#define PATIENCE_SECONDS 1.0
#define STOP_PATIENCE_SECONDS 10.0

typedef struct {
    Driver *driver;
    const FitProblem *problem;
    const FitEnding *ending;
    Digest identity;
    Search search;
    Dispatch dispatch;
    FitLog log;

    /* For the progress line. */
    size_t counted, counts[STAGE_COUNT];
    double best;
} FitJob;

static bool uses_seed(const FitProblem *problem)
{
    const FitPlan *plan = problem->plan;
    return (problem->noisy && !(plan->points && plan->points->has_seeds)) || plan->method == FIT_GLOBAL;
}

static void describe_inputs(const FitJob *job)
{
    Result *result = driver_result(job->driver);
    result->inputs = job->identity;
    if (!uses_seed(job->problem))
        return;
    result->has_seed = true;
    result->seed = job->search.seed;
    digest_integer(&result->inputs, result->seed);
}

static void note_new_rows(FitJob *job)
{
    const History *history = &job->search.history;
    for (; job->counted < history->count; job->counted++) {
        const double *row = history_row(history, job->counted);
        job->counts[(size_t)row[ROW_STAGE]]++;
        if (row[ROW_STAGE] == history_row(history, 0)[ROW_STAGE] && score_is_better(row[ROW_SCORE], job->best))
            job->best = row[ROW_SCORE];
    }
    fit_log_update(&job->log, history);
}

static bool transfer(FitJob *job, Checkpoint *checkpoint, Status *status)
{
    return search_checkpoint(&job->search, checkpoint, status) &&
           dispatch_checkpoint(&job->dispatch, checkpoint, status);
}

/* A run that is much shorter than the time between checkpoints is worth saving only for a stop. */
static bool save(void *self, Checkpoint *checkpoint, Status *status)
{
    FitJob *job = self;
    const bool stops = driver_is_stopping(job->driver);
    const double age = stops ? 0 : 0.5 * driver_options(job->driver)->checkpoint_interval;

    if (!dispatch_gather(&job->dispatch, age, stops ? STOP_PATIENCE_SECONDS : PATIENCE_SECONDS, status))
        return false;
    note_new_rows(job);
    return transfer(job, checkpoint, status);
}

static bool has_news(const void *self)
{
    const FitJob *job = self;
    return job->dispatch.has_news && !driver_on_grid(job->driver);
}

/* Only the main thread obeys a BOINC client and records launches, and the flags that count pieces mean a run's steps.
 */
static size_t jobs_allowed(const Driver *driver)
{
    const SharedOptions *options = driver_options(driver);
    if (driver_on_grid(driver) || options->backend.device.capture_folder)
        return 1;
    return options->fit.jobs > 0 ? (size_t)options->fit.jobs : options->stop_after > 0 || options->checkpoint_every > 0;
}

static void release(FitJob *job)
{
    Status ignored = {0};
    dispatch_close(&job->dispatch);
    fit_log_close(&job->log, &ignored);
    search_free(&job->search);
    *job = (FitJob){job->driver, job->problem, job->ending, job->identity, .best = NAN};
}

/* Whether the file is there, and its header has another input digest. */
static bool is_anothers_log(const char *path, DigestText digest)
{
    Status ignored = {0};
    Text text = {0};
    const bool foreign = system_file_kind(path) == FILE_REGULAR && text_load(&text, path, TEXT_LIMIT_TABLE, &ignored) &&
                         !strstr(text.data, digest.text);
    text_free(&text);
    return foreign;
}

/* Where runs share a folder, one has the default name and each other a name with its digest. A resumed run keeps to the
 * name that it had, unless another's log has replaced its own there. */
static bool open_default_log(Output *output, const FitJob *job, bool resumed, Status *status)
{
    const char *usual = driver_options(job->driver)->fit.log;
    const DigestText digest = digest_format(driver_result(job->driver)->inputs);
    const int stem = (int)(strlen(usual) - strlen(".ecsv"));
    Path own = path_format("%.*s-%s.ecsv", stem, usual, digest.text);
    bool is_held = resumed && (system_file_kind(own.text) != FILE_MISSING || is_anothers_log(usual, digest));
    bool ok = !is_held && output_open_log(output, usual, &is_held, status);

    for (unsigned twin = 2; is_held; twin++) {
        *status = (Status){0};
        ok = output_open_log(output, own.text, &is_held, status);
        if (ok)
            log_note("%s is another run's, so this one's log is %s", usual, own.text);
        own = path_format("%.*s-%s-%u.ecsv", stem, usual, digest.text, twin);
    }
    return ok;
}

static bool open_log(FitJob *job, bool resumed, Status *status)
{
    const FitOptions *options = &driver_options(job->driver)->fit;
    const bool may_divert = options->log_is_default && !driver_on_grid(job->driver);
    Output output;

    if (!*options->log)
        return true;
    return (may_divert ? open_default_log(&output, job, resumed, status)
                       : output_open_log(&output, options->log, &(bool){false}, status)) &&
           fit_log_open(&job->log, output, job->problem->plan, driver_provenance(job->driver), status);
}

static bool start(void *self, Checkpoint *saved, Status *status)
{
    FitJob *job = self;
    Driver *driver = job->driver;
    const DispatchOptions options = {.backend = driver_backend(driver),
                                     .jobs = jobs_allowed(driver),
                                     .is_patient = driver_options(driver)->stop_after > 0,
                                     .pulse = driver_pulse(driver)};

    release(job);
    if (!search_init(&job->search, job->problem, uses_seed(job->problem) ? driver_seed(driver) : 0, status) ||
        !dispatch_open(&job->dispatch, &job->search, options, status) || (saved && !transfer(job, saved, status)))
        return false;
    describe_inputs(job);
    if (!open_log(job, saved != NULL, status))
        return false;
    note_new_rows(job);
    return true;
}

static bool is_done(const void *self)
{
    const FitJob *job = self;
    return job->search.is_done;
}

static bool advance(void *self, Status *status)
{
    FitJob *job = self;
    const bool ok =
        job->search.is_asking ? dispatch_advance(&job->dispatch, status) : search_advance(&job->search, status);
    if (job->counted < job->search.history.count)
        note_new_rows(job);
    return ok;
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

static Stage current_stage(const FitJob *job)
{
    const Search *search = &job->search;
    const size_t count = search->history.count;
    const double *row = search->is_asking || count == 0 ? search->request : history_row(&search->history, count - 1);
    return (Stage)row[ROW_STAGE];
}

static double progress(const void *self)
{
    const FitJob *job = self;
    const FitProblem *problem = job->problem;
    const Stage now = current_stage(job);
    const double in_flight = dispatch_progress(&job->dispatch);
    double done = problem->scout.round_cost * (double)job->search.shortlist.rounds;
    double all = problem->scout.round_cost * (double)problem->scout.rounds;

    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        const double size = stage_size(problem, stage);
        double count = (double)job->counts[stage] + in_flight;
        if (stage == STAGE_SEARCH && !problem->noisy && count > 0)
            count *= size / sqrt(size * size + count * count); /* it slows down, rather than overrun the guess */
        else if (stage == STAGE_SEARCH && problem->plan->method == FIT_POSTERIOR)
            count = fmin(count, 0.9 * size + 0.1 * size * count / (double)problem->plan->evaluations);
        done += stage < now ? size : stage == now ? fmin(count, size) : 0;
        all += size;
    }
    return job->search.is_done ? 1 : done / all;
}

static void describe(const void *self, char *text, size_t size)
{
    static const char *const stages[STAGE_COUNT] = {"search", "errors", "scan", "ensemble", "points"};
    const FitJob *job = self;
    const Shortlist *list = &job->search.shortlist;
    const size_t rounds = job->problem->scout.rounds;

    if (list->rounds < rounds)
        snprintf(text, size, "exploring, round %zu of %zu", list->rounds + 1, rounds);
    else if (isnan(job->best) || job->problem->plan->method == FIT_POSTERIOR)
        snprintf(text, size, "%s: %zu done", stages[current_stage(job)], job->counts[current_stage(job)]);
    else
        snprintf(text, size, "%s: %zu done, best %.10g", stages[current_stage(job)], job->counts[current_stage(job)],
                 job->best);
}

static bool write_parameters(const FitJob *job, Status *status)
{
    const char *path = driver_options(job->driver)->fit.output;
    Output output;

    if (!path || !*path)
        return true;
    if (!output_open(&output, path, status))
        return false;
    job->ending->write(job->ending->self, job->search.findings.values, output.file);
    return output_close(&output, status);
}

static bool write_samples(const FitJob *job, Status *status)
{
    const char *path = driver_options(job->driver)->fit.samples;
    Output output;

    if (!path || !*path)
        return true;
    if (!output_open(&output, path, status))
        return false;
    verdict_write_samples(&job->search, driver_provenance(job->driver), output.file);
    return output_close(&output, status);
}

static bool finish(void *self, Result *result, Status *status)
{
    FitJob *job = self;
    const Search *search = &job->search;

    dispatch_close(&job->dispatch);
    summary_print(search, stdout);
    if (driver_report(job->driver))
        summary_report(search, driver_report(job->driver));
    if (job->ending->conclude)
        job->ending->conclude(job->ending->self, &search->findings);
    if (!job->ending->run(job->ending->self, search->findings.values, search->findings.seed, status) ||
        !summary_add_tags(search, result, status))
        return false;
    describe_inputs(job);
    return write_parameters(job, status) && write_samples(job, status) && fit_log_close(&job->log, status);
}

bool fit_run(Driver *driver, const FitProblem *problem, const FitEnding *ending, Status *status)
{
    const Seed seed = driver_options(driver)->seed;
    FitJob self = {driver, problem, ending, .identity = problem->identity};

    plan_digest(problem->plan, &self.identity);
    digest_integer(&self.identity, SEARCH_REVISION);
    Job job = {.self = &self,
               .identity = self.identity,
               .start = start,
               .is_done = is_done,
               .advance = advance,
               .progress = progress,
               .save = save,
               .finish = finish,
               .saves_within_piece = true,
               .has_news = has_news,
               .describe = describe};
    digest_integer(&job.identity, seed.given && uses_seed(problem) ? seed.value : UINT64_MAX);

    const FitOptions *options = &driver_options(driver)->fit;
    const bool ok = driver_check_output(driver, options->log, status) &&
                    driver_check_output(driver, options->output, status) &&
                    driver_check_output(driver, options->samples, status) &&
                    driver_run(driver, &job, ending->keep_checkpoint, status);
    release(&self);
    return ok;
}
