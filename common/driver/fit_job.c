#include "common/driver/fit_job.h"

#include <string.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/base/output.h"
#include "common/base/system.h"
#include "common/fit/dispatch.h"
#include "common/fit/log.h"
#include "common/fit/summary.h"
#include "common/fit/tally.h"
#include "common/fit/verdict.h"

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
    SearchTally tally;
} FitJob;

static void describe_inputs(const FitJob *job)
{
    Result *result = driver_result(job->driver);
    result->inputs = job->identity;
    if (!search_uses_seed(job->problem))
        return;
    result->has_seed = true;
    result->seed = job->search.seed;
    digest_integer(&result->inputs, result->seed);
}

static void note_new_rows(FitJob *job)
{
    tally_update(&job->tally, &job->search);
    fit_log_update(&job->log, &job->search.history);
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
    *job = (FitJob){job->driver, job->problem, job->ending, job->identity, .tally.best = NAN};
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
    if (!search_init(&job->search, job->problem, search_uses_seed(job->problem) ? driver_seed(driver) : 0, status) ||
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
    if (job->tally.counted < job->search.history.count)
        note_new_rows(job);
    return ok;
}

static double progress(const void *self)
{
    const FitJob *job = self;
    return tally_progress(&job->tally, &job->search, dispatch_progress(&job->dispatch));
}

static void describe(const void *self, char *text, size_t size)
{
    const FitJob *job = self;
    tally_describe(&job->tally, &job->search, text, size);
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
    summary_warn(search);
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
    FitJob self = {driver, problem, ending, .identity = search_identity(problem)};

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
    digest_integer(&job.identity, seed.given && search_uses_seed(problem) ? seed.value : UINT64_MAX);

    const FitOptions *options = &driver_options(driver)->fit;
    const bool ok = driver_check_output(driver, options->log, status) &&
                    driver_check_output(driver, options->output, status) &&
                    driver_check_output(driver, options->samples, status) &&
                    driver_run(driver, &job, ending->keep_checkpoint, status);
    release(&self);
    return ok;
}
