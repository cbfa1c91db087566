#include "nbody/run/job.h"

#include <inttypes.h>

#include "common/base/log.h"
#include "common/base/system.h"
#include "nbody/report/report.h"
#include "nbody/run/checks.h"
#include "nbody/run/snapshots.h"
#include "nbody/simulation/revision.h"

typedef struct {
    Driver *driver;
    RunInputs inputs;
    RunFiles *files;
    Setup setup;
    Simulation *simulation;
    Film *film; /* only for a report */
    Snapshots snapshots;
    bool is_evaluated; /* `setup` is as a quiet evaluation left it */
} SimulationJob;

static void release(SimulationJob *job)
{
    simulation_free(job->simulation);
    film_free(job->film);
    job->simulation = NULL;
    job->film = NULL;
    job->is_evaluated = false;
    snapshots_free(&job->snapshots);
    setup_free(&job->setup);
}

static void transfer_seed(Checkpoint *checkpoint, uint32_t *seed)
{
    size_t stored = *seed;
    checkpoint_size(checkpoint, "seed", &stored, UINT32_MAX);
    *seed = (uint32_t)stored;
}

/* A resumed run has said and written already whatever its workunit does. */
static bool evaluate(SimulationJob *job, uint32_t seed, bool quiet, Status *status)
{
    const double began = system_seconds();
    RunInputs inputs = job->inputs;

    if (job->is_evaluated && quiet && job->setup.inputs.lua.seed == seed)
        return true;
    release(job);
    inputs.lua.seed = seed;
    inputs.lua.sandbox.quiet |= quiet;
    job->is_evaluated = setup_evaluate(&job->setup, &inputs, status);
    system_return_memory();
    profile_phase(backend_profile(driver_backend(job->driver)), "workunit", began);
    return job->is_evaluated;
}

/* Body files and the gravity method hardly ever depend on the seed, so one evaluation serves for many checkpoints. */
static bool recognise(void *self, Checkpoint *saved, Status *status)
{
    SimulationJob *job = self;
    uint32_t seed = 0;
    uint64_t digest = 0;

    transfer_seed(saved, &seed);
    checkpoint_integer(saved, "input_digest", &digest);
    if (!checkpoint_ok(saved, status))
        return false;
    if (!(job->is_evaluated && setup_digest(&job->setup, seed).value == digest) && !evaluate(job, seed, true, status))
        return false;
    if (setup_digest(&job->setup, seed).value != digest)
        checkpoint_reject(saved,
                          "it comes from other body files, other rules, or another method of gravity or stepping");
    return checkpoint_ok(saved, status);
}

static Digest late_identity(const void *self)
{
    const Workunit *workunit = &((const SimulationJob *)self)->setup.workunit;
    Digest digest = workunit->files;
    if (workunit->context.gravity.method != GRAVITY_REFERENCE)
        digest_integer(&digest, workunit->context.gravity.method);
    context_digest(&digest, &workunit->context);
    return digest;
}

static bool set_up(SimulationJob *job, uint32_t seed, bool resumed, Status *status)
{
    Backend *backend = driver_backend(job->driver);
    Result *result = driver_result(job->driver);

    if (!evaluate(job, seed, resumed, status))
        return false;
    job->is_evaluated = false; /* the simulation moves its bodies */
    job->files->setup = &job->setup;
    driver_use_revision(job->driver, workunit_revision(&job->setup.workunit));
    result->has_seed = true;
    result->seed = seed;
    result->inputs = job->setup.digest;
    job->simulation = simulation_new(&job->setup, backend, status);
    if (!job->simulation || !driver_report(job->driver))
        return job->simulation != NULL;
    job->film = film_new(&job->setup.workunit.context, &job->setup.workunit.bodies, backend_pool(backend),
                         backend_isa(backend), status);
    return job->film != NULL;
}

static bool wants_frame(void *film, uint64_t step)
{
    return film_wants(film, (uint32_t)step);
}

static bool see_frame(void *film, const Moment *moment, Status *status)
{
    (void)status;
    film_record(film, (uint32_t)moment->step, moment->bodies->items, moment->lmc.position);
    return true;
}

static bool restore(SimulationJob *job, Checkpoint *saved, Status *status)
{
    if (!simulation_restore(job->simulation, saved, status))
        return false;
    film_checkpoint(job->film, saved);
    const Moment moment = simulation_first_moment(job->simulation);
    return snapshots_checkpoint(&job->snapshots, saved, status) && checkpoint_ok(saved, status) &&
           see_frame(job->film, &moment, status);
}

static bool start(void *self, Checkpoint *saved, Status *status)
{
    SimulationJob *job = self;
    uint32_t seed = job->inputs.lua.seed;

    if (saved)
        transfer_seed(saved, &seed);
    if ((saved && !checkpoint_ok(saved, status)) || !set_up(job, seed, saved != NULL, status) ||
        (saved && !restore(job, saved, status)))
        return false;
    const SimulationProgress at = simulation_progress(job->simulation);
    if (!snapshots_begin(&job->snapshots, saved ? &at : NULL, status) ||
        !files_begin(job->files, &job->setup, saved != NULL, status))
        return false;
    checks_warn_about_gravity(&job->setup.workunit.context.gravity);
    if (!job->inputs.data_is_checked)
        checks_warn_about_data(&job->setup);
    if (driver_options(job->driver)->verbose)
        log_note("%zu bodies, %" PRIu32 " steps, seed %" PRIu32, job->setup.workunit.bodies.count,
                 job->setup.workunit.context.steps, seed);
    simulation_watch(job->simulation, snapshots_watcher(&job->snapshots));
    simulation_watch(job->simulation, (Watcher){wants_frame, see_frame, job->film});
    return simulation_begin(job->simulation, status);
}

static bool is_done(const void *self)
{
    const SimulationJob *job = self;
    return simulation_is_done(job->simulation);
}

static bool advance(void *self, Status *status)
{
    SimulationJob *job = self;
    return simulation_advance(job->simulation, status);
}

static double progress(const void *self)
{
    const SimulationJob *job = self;
    return simulation_progress(job->simulation).fraction;
}

static void describe(const void *self, char *text, size_t size)
{
    const SimulationJob *job = self;
    const SimulationProgress at = simulation_progress(job->simulation);
    char pass[64] = "";

    if (at.passes > 1)
        snprintf(pass, sizeof pass, ", pass %" PRIu64 " of %" PRIu64, at.pass + 1, at.passes);
    snprintf(text, size, "step %" PRIu64 " of %" PRIu64 "%s", at.step, at.steps, pass);
}

static bool save(void *self, Checkpoint *checkpoint, Status *status)
{
    SimulationJob *job = self;
    transfer_seed(checkpoint, &job->setup.inputs.lua.seed);
    if (!simulation_save(job->simulation, checkpoint, status))
        return false;
    film_checkpoint(job->film, checkpoint);
    return snapshots_checkpoint(&job->snapshots, checkpoint, status);
}

static void illustrate(Report *report, const Setup *setup, const Film *film, const Outcome *outcome)
{
    const bool has_field = setup->workunit.field || setup->workunit.open_host_field;
    const Comparison comparison = setup_comparison(setup);

    report_film(report, film, setup->has_binning ? &setup->binning.params : NULL, has_field);
    if (setup->has_binning)
        report_histograms(report, &comparison, scorer_histogram(outcome->scorer, outcome->scored->items),
                          &outcome->score);
    report_history(report, film, has_field);
}

static bool finish(void *self, Result *result, Status *status)
{
    SimulationJob *job = self;
    const Context *context = &job->setup.workunit.context;
    const Outcome outcome = simulation_outcome(job->simulation);

    checks_warn_about_outcome(&job->setup, &outcome);
    if (context->stepping == STEPPING_ADAPTIVE)
        log_note("Adaptive stepping: %" PRIu64 " evaluations of self-gravity in a run of %" PRIu32 " steps%s%s",
                 job->setup.is_adaptive ? outcome.evaluations : context->steps + UINT64_C(1), context->steps,
                 setup_passes(&job->setup) == 1 ? ""
                 : job->setup.is_adaptive       ? " and its calibration runs"
                                                : ", and as many in each calibration run",
                 job->setup.is_adaptive ? "" : "; no step could be skipped, so they were fixed steps");
    if (job->film)
        illustrate(driver_report(job->driver), &job->setup, job->film, &outcome);
    if (job->files->options->timing)
        printf("<run_time> %f </run_time>\n", result->run_seconds);
    return simulation_record(job->simulation, result, status) && files_finish(job->files, &outcome, status);
}

bool job_simulate(Driver *driver, const RunInputs *inputs, RunFiles *files, Status *status)
{
    const Seed seed = driver_options(driver)->seed;
    SimulationJob self = {.driver = driver, .inputs = *inputs, .files = files, .snapshots.files = files};
    Job job = {.self = &self,
               .identity = run_inputs_digest(inputs),
               .recognise = recognise,
               .late_identity = late_identity,
               .start = start,
               .is_done = is_done,
               .advance = advance,
               .progress = progress,
               .save = save,
               .finish = finish,
               .describe = describe};

    digest_integer(&job.identity, seed.given ? seed.value : UINT64_MAX);
    const bool ok = driver_run(driver, &job, files->options->keep_checkpoint, status);
    release(&self);
    return ok;
}
