#include "common/driver/fit_job.h"

#include <string.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/base/output.h"
#include "common/base/system.h"
#include "common/fit/log.h"
#include "common/fit/summary.h"

/* It goes up whenever a search would ask for other points, which makes older checkpoints useless. */
enum { SEARCH_REVISION = 1 };

typedef struct {
    Driver *driver;
    const FitProblem *problem;
    const FitEnding *ending;
    Digest identity;
    Search search;
    FitLog log;
    bool evaluating; /* the evaluator has begun on the search's request */

    /* For the progress line. */
    size_t counted, counts[STAGE_COUNT];
    double best;
} FitJob;

static bool uses_seed(const FitProblem *problem)
{
    return problem->noisy || problem->plan->method == FIT_GLOBAL;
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

static bool begin_evaluation(FitJob *job, Checkpoint *saved, Status *status)
{
    const Evaluator *evaluator = &job->problem->evaluator;
    const double *request = job->search.request;
    job->evaluating =
        evaluator->begin(evaluator->self, request + ROW_VALUES, (uint32_t)request[ROW_SEED], saved, status);
    return job->evaluating;
}

/* Says in `*partial` whether the evaluator's own fields follow. */
static bool transfer(FitJob *job, Checkpoint *checkpoint, bool *partial, Status *status)
{
    if (!search_checkpoint(&job->search, checkpoint, status))
        return false;
    checkpoint_bool(checkpoint, "evaluating", partial);
    if (*partial && !job->search.is_asking)
        checkpoint_reject(checkpoint, "it has an evaluation that nothing asked for");
    return checkpoint_ok(checkpoint, status);
}

static bool save(void *self, Checkpoint *checkpoint, Status *status)
{
    FitJob *job = self;
    const Evaluator *evaluator = &job->problem->evaluator;
    bool partial = job->evaluating && !evaluator->is_done(evaluator->self);
    return transfer(job, checkpoint, &partial, status) &&
           (!partial || evaluator->save(evaluator->self, checkpoint, status));
}

static void release(FitJob *job)
{
    Status ignored = {0};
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
    bool partial = false;

    release(job);
    if (!search_init(&job->search, job->problem, uses_seed(job->problem) ? driver_seed(driver) : 0, status) ||
        (saved && !transfer(job, saved, &partial, status)) || (partial && !begin_evaluation(job, saved, status)))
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

static bool evaluate(FitJob *job, Status *status)
{
    const Evaluator *evaluator = &job->problem->evaluator;

    if (!job->evaluating)
        return begin_evaluation(job, NULL, status);
    if (!evaluator->is_done(evaluator->self) && !evaluator->advance(evaluator->self, status))
        return false;
    if (!evaluator->is_done(evaluator->self))
        return true;
    job->evaluating = false;
    if (!search_answer(&job->search, evaluator->score(evaluator->self), status))
        return false;
    note_new_rows(job);
    return true;
}

static bool advance(void *self, Status *status)
{
    FitJob *job = self;

    if (!job->search.is_asking)
        return search_advance(&job->search, status);
    if (evaluate(job, status))
        return true;
    job->evaluating = false;
    if (status->kind != ERROR_TAINTED)
        return false;
    *status = (Status){0};
    return true;
}

/* How many evaluations a stage takes. For a smooth fit that is a guess. */
static double stage_size(const FitProblem *problem, Stage stage)
{
    const FitPlan *plan = problem->plan;
    const double n = (double)plan->space.count, climbs = plan->method == FIT_GLOBAL ? 3 : 1;

    if (stage == STAGE_SEARCH)
        return fmin((double)plan->evaluations, problem->noisy ? INFINITY : climbs * (n + 1) * (10 + 6 * n));
    if (stage == STAGE_ERRORS)
        return problem->noisy ? 0 : n * (n + 3);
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
    const Evaluator *evaluator = &problem->evaluator;
    const Stage now = current_stage(job);
    double done = problem->scout.round_cost * (double)job->search.shortlist.rounds;
    double all = problem->scout.round_cost * (double)problem->scout.rounds;

    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        const double size = stage_size(problem, stage);
        double count = (double)job->counts[stage];
        if (job->evaluating)
            count += evaluator->progress(evaluator->self);
        if (stage == STAGE_SEARCH && !problem->noisy && count > 0)
            count *= size / sqrt(size * size + count * count); /* it slows down, rather than overrun the guess */
        done += stage < now ? size : stage == now ? fmin(count, size) : 0;
        all += size;
    }
    return job->search.is_done ? 1 : done / all;
}

static void describe(const void *self, char *text, size_t size)
{
    static const char *const stages[STAGE_COUNT] = {"search", "errors", "scan", "ensemble"};
    const FitJob *job = self;
    const Shortlist *list = &job->search.shortlist;
    const size_t rounds = job->problem->scout.rounds;

    if (list->rounds < rounds)
        snprintf(text, size, "exploring, round %zu of %zu", list->rounds + 1, rounds);
    else if (isnan(job->best))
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

static bool finish(void *self, Result *result, Status *status)
{
    FitJob *job = self;
    const Search *search = &job->search;

    summary_print(search, stdout);
    if (driver_report(job->driver))
        summary_report(search, driver_report(job->driver));
    if (!job->ending->run(job->ending->self, search->findings.values, search->seed, status) ||
        !summary_add_tags(search, result, status))
        return false;
    describe_inputs(job);
    return write_parameters(job, status) && fit_log_close(&job->log, status);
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
               .describe = describe};
    digest_integer(&job.identity, seed.given && uses_seed(problem) ? seed.value : UINT64_MAX);

    const FitOptions *options = &driver_options(driver)->fit;
    const bool ok = driver_check_output(driver, options->log, status) &&
                    driver_check_output(driver, options->output, status) &&
                    driver_run(driver, &job, ending->keep_checkpoint, status);
    release(&self);
    return ok;
}
