/* The loop round a job: progress, checkpoints, and obeying signals and the BOINC client. */
#include <limits.h>
#include <math.h>

#include "common/base/log.h"
#include "common/base/system.h"
#include "common/driver/progress.h"
#include "common/driver/state.h"

enum { DEFAULT_CHECKPOINT_SECONDS = 900 };

#define GLANCE_SECONDS 0.05
#define SECONDS_AFTER_FAILED_WRITE 30.0

/* A job's news waits at least this long after a checkpoint, and this many times as long as that took to write. */
#define NEWS_SECONDS 0.5
#define NEWS_RARITY 25.0

/* Once a stop has been asked for, a piece gets a moment to end in a state that can be saved. Outside a client, where
 * checkpoints are far apart, it gets twice as long as the last piece took, within these bounds. */
#define LEAST_GRACE_SECONDS 0.7
#define MOST_GRACE_SECONDS 10.0
#define CHECKPOINT_GRACE_SECONDS 60.0      /* for writing one */
#define TASK_CHECKPOINT_GRACE_SECONDS 50.0 /* a client kills a task 60 s after it has asked it to quit */

#define STATUS_SECONDS 2.5 /* BOINC's library sends a status once a second, and the client looks for it as often */

static const char gave_up[] =
    "Stopped in the middle of a long step: the work since the last checkpoint will be done again";

typedef struct {
    Driver *driver;
    const Job *job;
    Progress progress;
    uint64_t pieces;
    double piece_seconds;               /* that the last one took */
    bool unsaved;                       /* there is work that no checkpoint holds */
    double last_checkpoint;             /* the time of the last attempt */
    double write_seconds;               /* that it took */
    double saved_at, saved_cpu_seconds; /* of the last that was written; 0 before the first */
    bool last_failed, may_resume;
    double next_glance;
} Loop;

/* The stock client says these things on stdout, which a BOINC client throws away. */
static void note_checkpoint(const Loop *loop, const char *what, const char *path)
{
    const double percent = floor(1000 * loop->job->progress(loop->job->self)) / 10;
    if (loop->driver->client) {
        log_note("%s the checkpoint %s at %.1f%%", what, path, percent);
    } else {
        printf("%s the checkpoint %s at %.1f%%\n", what, path, percent);
        fflush(stdout);
    }
}

static bool may_checkpoint(const Driver *driver)
{
    const SharedOptions *options = &driver->options;
    return (driver->client || options->checkpoint_interval >= 0) &&
           !(options->no_gpu_checkpoints && backend_on_device(driver->backend));
}

/* A run that has gone on under a corrected method says so for good, however often it is stopped. */
static void transfer_first_revision(Checkpoint *checkpoint, unsigned *revision)
{
    size_t stored = *revision;
    if (checkpoint_has(checkpoint, "resumed_from_revision", stored > 0))
        checkpoint_size(checkpoint, "resumed_from_revision", &stored, INT_MAX);
    *revision = (unsigned)stored;
}

static bool save(void *context, Checkpoint *checkpoint, Status *status)
{
    const Loop *loop = context;
    transfer_first_revision(checkpoint, &loop->driver->result.resumed_from_revision);
    return loop->job->save(loop->job->self, checkpoint, status);
}

/* The upper half stays, so that a file can be told from most others' before the job is set up. */
static Digest whole_identity(const Job *job)
{
    const uint64_t late = job->late_identity ? job->late_identity(job->self).value : 0;
    return (Digest){job->identity.value ^ (uint32_t)(late ^ late >> 32)};
}

static bool recognise(void *context, Checkpoint *checkpoint, Status *status)
{
    const Job *job = ((const Loop *)context)->job;
    const uint64_t stored = checkpoint_label(checkpoint)->identity.value;

    transfer_first_revision(checkpoint, &(unsigned){0});
    if (!job->recognise(job->self, checkpoint, status))
        return false;
    /* Release 0.1.0 left the late part out. */
    if (stored != whole_identity(job).value && stored != job->identity.value)
        checkpoint_reject(checkpoint, "it comes from other inputs");
    return checkpoint_ok(checkpoint, status);
}

/* Which methods a run uses, and so its revision, is known only once it has started. */
static bool restore(void *context, Checkpoint *checkpoint, Status *status)
{
    const Loop *loop = context;
    Result *result = &loop->driver->result;
    const unsigned stored = checkpoint_label(checkpoint)->physics_revision;
    unsigned first = 0;

    transfer_first_revision(checkpoint, &first);
    if (!loop->job->start(loop->job->self, checkpoint, status))
        return false;
    if (stored > result->physics_revision) {
        checkpoint_reject(checkpoint, "it comes from another physics revision, which only a later release has");
        return checkpoint_ok(checkpoint, status);
    }
    result->resumed_from_revision = first > 0 ? first : stored < result->physics_revision ? stored : 0;
    if (result->resumed_from_revision > 0)
        log_warning("this run began under physics revision %u and goes on under revision %u, which corrects a method "
                    "that it uses: its result will match neither's. --ignore-checkpoint starts it afresh",
                    result->resumed_from_revision, result->physics_revision);
    return true;
}

static bool write_checkpoint(Loop *loop, Status *status)
{
    Driver *driver = loop->driver;
    const double start = system_seconds();
    bool written = false;

    driver_allow(driver, driver->client ? TASK_CHECKPOINT_GRACE_SECONDS : CHECKPOINT_GRACE_SECONDS, gave_up);
    const bool ok = store_save(&driver->store, save, loop, &written, status);
    driver_allow(driver, LEAST_GRACE_SECONDS, NULL);
    if (driver->client)
        driver->client->checkpoint_done(written);
    loop->last_checkpoint = profile_phase(backend_profile(driver->backend), "checkpoints", start);
    loop->write_seconds = loop->last_checkpoint - start;
    if (written) {
        loop->saved_at = loop->last_checkpoint;
        loop->saved_cpu_seconds = system_cpu_seconds();
    }
    loop->last_failed = !written;
    loop->may_resume |= written;
    loop->unsaved = !written;
    return ok;
}

/* A client counts a task's time only up to the last checkpoint that it has heard of. */
static void report_last_checkpoint(const Loop *loop)
{
    if (loop->saved_at == 0 || system_seconds() - loop->saved_at > STATUS_SECONDS + LEAST_GRACE_SECONDS)
        return;
    driver_allow(loop->driver, STATUS_SECONDS + LEAST_GRACE_SECONDS, NULL);
    loop->driver->client->report_checkpoint(loop->saved_cpu_seconds, STATUS_SECONDS);
    driver_allow(loop->driver, LEAST_GRACE_SECONDS, NULL);
}

static bool save_if_unsaved(Loop *loop, Status *status)
{
    return !loop->unsaved || !may_checkpoint(loop->driver) || write_checkpoint(loop, status);
}

static bool checkpoint_is_due(const Loop *loop, double now)
{
    const Driver *driver = loop->driver;
    const int every = driver->options.checkpoint_every, interval = driver->options.checkpoint_interval;
    const double waited = now - loop->last_checkpoint;

    if (!may_checkpoint(driver))
        return false;
    if (every > 0 && loop->pieces % (uint64_t)every == 0)
        return true;
    if (loop->job->has_news && loop->job->has_news(loop->job->self) && !loop->last_failed &&
        waited >= fmax(NEWS_SECONDS, NEWS_RARITY * loop->write_seconds))
        return true;
    if (!driver->client)
        return waited >= (interval > 0 ? interval : DEFAULT_CHECKPOINT_SECONDS);
    /* The client goes on asking until a write succeeds. */
    return (!loop->last_failed || waited >= SECONDS_AFTER_FAILED_WRITE) && driver->client->wants_checkpoint();
}

static void show_progress(Loop *loop, double now, bool last)
{
    const Job *job = loop->job;
    const double fraction = job->progress(job->self);
    char detail[128] = "";

    if (loop->driver->client)
        loop->driver->client->report_progress(fraction);
    if (!loop->driver->options.progress || !(last || progress_is_due(&loop->progress, fraction, now)))
        return;
    if (job->describe)
        job->describe(job->self, detail, sizeof detail);
    (last ? progress_end : progress_show)(&loop->progress, fraction, detail, now);
}

/* What needs doing only a few times a second. */
static void glance(Loop *loop, double now)
{
    loop->next_glance = now + GLANCE_SECONDS;
    show_progress(loop, now, false);

    /* An OpenCL driver's compiler may take the handlers over whenever it first runs. */
    system_catch_signals();
    system_catch_stop_signals();
}

static double grace_seconds(const Loop *loop)
{
    const double most = loop->driver->client ? LEAST_GRACE_SECONDS : MOST_GRACE_SECONDS;
    return fmin(fmax(2 * loop->piece_seconds, LEAST_GRACE_SECONDS), most);
}

static bool advance(Loop *loop, Status *status)
{
    Driver *driver = loop->driver;
    const Job *job = loop->job;

    const double began = system_seconds();
    driver->grace_seconds = may_checkpoint(driver) ? grace_seconds(loop) : 0;
    driver_allow(driver, driver->grace_seconds, may_checkpoint(driver) ? gave_up : NULL);
    const bool ok = job->advance(job->self, status);
    driver_allow(driver, LEAST_GRACE_SECONDS, NULL);
    driver->grace_seconds = 0;
    loop->piece_seconds = system_seconds() - began;
    loop->unsaved = true;
    loop->pieces++;
    if (ok || driver->stop == STOP_NONE)
        return ok;
    if (!job->saves_within_piece) {
        if (status->kind == ERROR_STOPPED && driver->stop != STOP_ABORT && may_checkpoint(driver))
            log_note("%s", gave_up);
        return false;
    }
    *status = (Status){0};
    return true;
}

/* Returns when the job is done or must stop. */
static bool work(Loop *loop, Status *status)
{
    Driver *driver = loop->driver;
    const Job *job = loop->job;

    while (!job->is_done(job->self)) {
        const double now = system_seconds();
        if (now >= loop->next_glance)
            glance(loop, now);
        driver_obey(driver);
        if (driver->stop == STOP_NONE && loop->pieces > 0 && loop->pieces == (uint64_t)driver->options.stop_after)
            driver->stop = STOP_COUNTED;
        if (driver->stop != STOP_NONE)
            break;
        if (loop->unsaved && checkpoint_is_due(loop, now) && !write_checkpoint(loop, status))
            return false;
        if (!advance(loop, status))
            return false;
    }
    return true;
}

static bool start(Loop *loop, Status *status)
{
    Driver *driver = loop->driver;
    const Job *job = loop->job;
    const StoreSearch search = {job->recognise ? recognise : NULL, loop->may_resume ? restore : NULL, loop};
    CheckpointLabel label = {.physics_revision = driver->program->newest_revision, .identity = job->identity};

    snprintf(label.program, sizeof label.program, "%s", driver->program->syntax.program);
    driver->result.resumed_from_revision = 0;
    store_close(&driver->store);
    if (!store_open(&driver->store, driver->options.checkpoint, &label, status))
        return false;
    if (!store_find(&driver->store, search, status))
        return false;
    loop->unsaved = !(search.restore && driver->store.latest.path);
    if (!loop->unsaved)
        note_checkpoint(loop, "Resumed from", driver->store.latest.path);
    else if (!job->start(job->self, NULL, status))
        return false;
    driver->store.label.physics_revision = driver->result.physics_revision;
    driver->store.label.identity = whole_identity(job);
    if (loop->may_resume || may_checkpoint(driver))
        store_settle(&driver->store);
    return true;
}

/* From the job's start to its last checkpoint. */
static bool attempt(Loop *loop, Status *status)
{
    Driver *driver = loop->driver;
    const Job *job = loop->job;

    if (!start(loop, status))
        return false;
    const double started = loop->last_checkpoint = system_seconds();
    if (loop->pieces == 0)
        driver->result.setup_seconds = started - driver->start_time;
    loop->progress = progress_start(job->progress(job->self), started);

    const bool ok = work(loop, status);
    const double ended = system_seconds();
    driver->result.run_seconds += ended - started;
    show_progress(loop, ended, true);
    if (!ok && status->kind == ERROR_HOST && job->saves_within_piece)
        save_if_unsaved(loop, &(Status){0});
    return ok && (driver->stop == STOP_ABORT || save_if_unsaved(loop, status));
}

static bool attempt_within(Driver *driver, const Job *job, Status *status)
{
    bool ok = job->start(job->self, NULL, status);
    while (ok && !job->is_done(job->self))
        ok = pulse_beat(driver_pulse(driver), status) && job->advance(job->self, status);
    return ok;
}

static bool run_within(Driver *driver, const Job *job, Status *status)
{
    bool ok = attempt_within(driver, job, status);
    while (!ok && status->kind == ERROR_TAINTED) {
        *status = (Status){0};
        ok = attempt_within(driver, job, status);
    }
    return ok && job->finish(job->self, &driver->result, status);
}

bool driver_run(Driver *driver, const Job *job, bool keep_checkpoint, Status *status)
{
    Loop loop = {.driver = driver, .job = job, .may_resume = !driver->options.ignore_checkpoint};

    if (driver->finishing)
        return run_within(driver, job, status);
    driver->keep_checkpoint = keep_checkpoint;
    bool ok = attempt(&loop, status);
    while (!ok && status->kind == ERROR_TAINTED) { /* each time costs a device */
        log_note("The work since the last checkpoint is done again: %s", status->message);
        *status = (Status){0};
        ok = attempt(&loop, status);
    }
    if (driver->stop == STOP_QUIT)
        report_last_checkpoint(&loop);
    if (!ok)
        return false;
    driver->finishing = driver->stop == STOP_NONE;
    clearerr(stdout); /* so far it has had only progress, which is no output */
    if (driver->finishing) {
        driver_allow(driver, LEAST_GRACE_SECONDS,
                     loop.unsaved ? NULL : "Stopped while making the outputs; the checkpoint has the whole run");
        return job->finish(job->self, &driver->result, status);
    }
    if (!loop.unsaved)
        note_checkpoint(&loop, "Stopped with", driver->store.latest.path);
    return driver_fail_as_stopped(status);
}
