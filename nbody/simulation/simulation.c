#include "nbody/simulation/simulation.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/system.h"
#include "nbody/engine/adaptive/stepper.h"
#include "nbody/engine/faults.h"
#include "nbody/failure.h"
#include "nbody/simulation/milestones.h"
#include "nbody/simulation/tags.h"
#include "nbody/simulation/timeline.h"

/* A step in the window takes about this much longer than one before it. */
#define WINDOW_SURCHARGE 0.05

enum { USUAL_INTERVAL = 16 }; /* a guess at adaptive stepping's, for the choice of a back end */

/* Where a pass has got to. */
typedef struct {
    size_t step;
    Phase lmc;
} Position;

typedef struct {
    bool found;
    Position at;
    Score score;
    Bodies bodies;
} Best;

struct Simulation {
    Setup *setup;
    const Context *context;
    Backend *backend;
    uint64_t window_start, passes;
    Watcher watchers[SIMULATION_MAX_WATCHERS];
    size_t watcher_count;

    Scorer *scorer;
    HostField host_field;
    EngineSetup engine_setup;
    Engine *engine;
    Stepper *stepper; /* only for adaptive stepping */
    Body *initial;    /* only for calibration */

    size_t pass;
    Timeline timeline;
    Position now;
    Best best;
    Milestones milestones;
    bool restored, done;

    /* The host's copy trails the engine, and is fetched only for the steps that need it. */
    Bodies *bodies;
    EngineState engine_state;
    size_t bodies_step;
    Position requests[ENGINE_MAX_REQUESTS];
    size_t request_count;
    bool final_is_scored;
    Score final_score;
};

static Position start_position(const Setup *setup)
{
    return (Position){.lmc = setup->workunit.track.start};
}

static bool allocate(Simulation *simulation, Status *status)
{
    const Setup *setup = simulation->setup;
    const Bodies *bodies = simulation->bodies;
    const uint64_t memory = backend_memory(simulation->backend);

    /* The system would grant it all, and then kill the process for using it. */
    if (setup_memory(setup) > memory)
        return fail_with(status, ERROR_HOST, "%zu bodies need about %.1f GB of memory, and there is %.1f GB",
                         bodies->count, 1e-9 * (double)setup_memory(setup), 1e-9 * (double)memory) ||
               fail_as(status, ERROR_HOST, ABOUT_WORKUNIT);
    if (simulation->window_start <= simulation->context->steps) {
        simulation->best.bodies = (Bodies){array_new(bodies->count, sizeof(Body), "bodies", status), bodies->count};
        if (!simulation->best.bodies.items)
            return false;
        memcpy(simulation->best.bodies.items, bodies->items, bodies->count * sizeof(Body));
    }
    if (simulation->passes > 1) {
        simulation->initial = array_new(bodies->count, sizeof(Body), "bodies", status);
        if (!simulation->initial)
            return false;
        memcpy(simulation->initial, bodies->items, bodies->count * sizeof(Body));
    }
    if (setup->is_adaptive &&
        !(simulation->stepper = stepper_new(bodies, &simulation->context->gravity,
                                            timeline_clock(&simulation->timeline), simulation->backend, status)))
        return false;
    if (!setup->has_binning)
        return true;
    const ScorerSetup scoring = {.params = setup->binning.params,
                                 .settings = simulation->context->score,
                                 .targets = setup->binning.targets,
                                 .data = setup->inputs.data,
                                 .pool = backend_pool(simulation->backend),
                                 .isa = backend_isa(simulation->backend)};
    simulation->scorer = scorer_new(&scoring, bodies, status);
    return simulation->scorer || fail_as(status, ERROR_POINT, ABOUT_HISTOGRAM);
}

Simulation *simulation_new(Setup *setup, Backend *backend, Status *status)
{
    const Context *context = &setup->workunit.context;
    Simulation *simulation = array_new(1, sizeof *simulation, "simulations", status);
    if (!simulation)
        return NULL;

    *simulation = (Simulation){
        .setup = setup,
        .context = context,
        .backend = backend,
        .window_start = setup_window_start(setup),
        .passes = setup_passes(setup),
        .timeline = {.workunit = &setup->workunit,
                     .bar_time = context->use_best_likelihood
                                     ? context->time_evolve * (1 + context->best_likelihood_start) / 2
                                     : context->time_evolve},
        .now = start_position(setup),
        .bodies = &setup->workunit.bodies,
        .engine_state = {.root_side = context->gravity.root_side},
    };
    if (allocate(simulation, status))
        return simulation;
    simulation_free(simulation);
    return NULL;
}

void simulation_free(Simulation *simulation)
{
    if (!simulation)
        return;
    if (simulation->engine)
        engine_close(simulation->engine);
    if (simulation->host_field.close)
        simulation->host_field.close(simulation->host_field.context);
    if (simulation->scorer)
        scorer_free(simulation->scorer);
    free(simulation->best.bodies.items);
    stepper_free(simulation->stepper);
    free(simulation->timeline.lmc_path);
    free(simulation->initial);
    free(simulation);
}

void simulation_watch(Simulation *simulation, Watcher watcher)
{
    assert(simulation->watcher_count < SIMULATION_MAX_WATCHERS);
    simulation->watchers[simulation->watcher_count++] = watcher;
}

static Moment moment_at(const Simulation *simulation, Position position)
{
    return (Moment){position.step, setup_time_of(simulation->setup, position.step), simulation->bodies, position.lmc};
}

Moment simulation_first_moment(const Simulation *simulation)
{
    return moment_at(simulation, simulation->now);
}

static bool is_last_pass(const Simulation *simulation)
{
    return simulation->pass + 1 == simulation->passes;
}

static bool is_watched(const Simulation *simulation, const Watcher *watcher, size_t step)
{
    return is_last_pass(simulation) && watcher->wants(watcher->context, step);
}

static bool is_needed(const Simulation *simulation, size_t step)
{
    for (size_t i = 0; i < simulation->watcher_count; i++)
        if (is_watched(simulation, &simulation->watchers[i], step))
            return true;
    return step >= simulation->window_start || milestone_is_at(simulation->pass, step, simulation->context->steps);
}

static Score score_bodies(Simulation *simulation)
{
    const double start = system_seconds();
    const Score score = scorer_score(simulation->scorer, simulation->bodies->items);
    profile_phase(backend_profile(simulation->backend), "score", start);
    simulation->final_is_scored = simulation->bodies_step == simulation->context->steps;
    simulation->final_score = score;
    return score;
}

/* Does all that is to be done with the state that the host has just got. */
static bool examine(Simulation *simulation, Position position, Status *status)
{
    const Bodies *bodies = simulation->bodies;
    Best *best = &simulation->best;

    if (position.step == simulation->context->steps && !faults_check_bodies(bodies, status))
        return false;
    simulation->bodies_step = position.step;
    if (milestone_is_at(simulation->pass, position.step, simulation->context->steps))
        milestones_add(&simulation->milestones, simulation->pass, position.step, bodies);
    if (position.step >= simulation->window_start) {
        const Score score = score_bodies(simulation);
        if (score.total < (best->found ? best->score.total : SCORE_WORST)) {
            *best = (Best){.found = true, .at = position, .score = score, .bodies = best->bodies};
            memcpy(best->bodies.items, bodies->items, bodies->count * sizeof(Body));
        }
    }

    const Moment moment = moment_at(simulation, position);
    for (size_t i = 0; i < simulation->watcher_count; i++) {
        const Watcher *watcher = &simulation->watchers[i];
        if (is_watched(simulation, watcher, position.step) && !watcher->see(watcher->context, &moment, status))
            return false;
    }
    return true;
}

/* Collects the states that were requested `lag` steps ago or more. */
static bool collect(Simulation *simulation, size_t lag, Status *status)
{
    while (simulation->request_count > 0 && simulation->requests[0].step + lag <= simulation->now.step) {
        const Position oldest = simulation->requests[0];
        memmove(simulation->requests, simulation->requests + 1, --simulation->request_count * sizeof oldest);
        if (!engine_collect(simulation->engine, simulation->bodies->items, &simulation->engine_state, status) ||
            !examine(simulation, oldest, status))
            return false;
    }
    return true;
}

/* Has a device checked against the CPU. With fixed steps, that brings the present state back. */
static bool vouch(Simulation *simulation, Status *status)
{
    if (simulation->stepper)
        return engine_vouch(simulation->engine, status);
    return engine_read(simulation->engine, simulation->bodies->items, &simulation->engine_state, status);
}

static bool load_engine(Simulation *simulation, Status *status)
{
    const Position now = simulation->now;
    return engine_load(simulation->engine, simulation->bodies->items, simulation->engine_state,
                       timeline_surroundings(&simulation->timeline, now.step, now.lmc), status) &&
           (!simulation->stepper || timeline_trace(&simulation->timeline, simulation->engine_setup.pulse, status));
}

static bool begin_pass(Simulation *simulation, Status *status)
{
    return load_engine(simulation, status) &&
           (!simulation->stepper ||
            stepper_start(simulation->stepper, simulation->bodies->items, &simulation->engine_state, status)) &&
           examine(simulation, simulation->now, status);
}

static EngineSetup engine_setup_of(const Setup *setup, uint64_t passes, uint64_t steps_done)
{
    const Workunit *workunit = &setup->workunit;
    const Context *context = &workunit->context;
    const uint64_t steps = passes * context->steps - steps_done;
    return (EngineSetup){
        .count = workunit->bodies.count,
        .gravity = context->gravity,
        .field = workunit->field,
        .lmc = context_lmc(context).profile,
        .pulls_only = setup->is_adaptive,
        .expected_steps = steps / size_min(setup->longest_interval, USUAL_INTERVAL),
        .pulse = setup->inputs.lua.sandbox.pulse,
    };
}

BackendJob simulation_cost(const Setup *setup)
{
    const EngineSetup engine = engine_setup_of(setup, setup_passes(setup), 0);
    return engine_job(&engine, setup->workunit.open_host_field != NULL);
}

static bool open_engine(Simulation *simulation, Status *status)
{
    const Setup *setup = simulation->setup;
    EngineSetup *engine = &simulation->engine_setup;
    *engine = engine_setup_of(setup, simulation->passes - simulation->pass, simulation->now.step);

    const unsigned workers = pool_threads(backend_pool(simulation->backend));
    const WorkunitInput later = workunit_later_input(&setup->workunit, &setup->inputs.lua);
    if (setup->workunit.open_host_field &&
        !setup->workunit.open_host_field(&simulation->host_field, &later, workers, status))
        return false;
    engine->host_field = simulation->timeline.host_field = simulation->host_field;
    simulation->engine = engine_open(engine, simulation->backend, status);
    if (simulation->stepper)
        stepper_attach(simulation->stepper, simulation->engine, engine);
    return simulation->engine != NULL;
}

bool simulation_begin(Simulation *simulation, Status *status)
{
    if (!faults_check_bodies(simulation->bodies, status))
        return false;
    simulation->done = is_last_pass(simulation) && simulation->now.step == simulation->context->steps;
    if (simulation->restored)
        return simulation->done || (open_engine(simulation, status) && load_engine(simulation, status) &&
                                    (!simulation->stepper || stepper_resume(simulation->stepper, status)));
    return open_engine(simulation, status) && begin_pass(simulation, status);
}

bool simulation_is_done(const Simulation *simulation)
{
    return simulation->done;
}

static bool begin_next_pass(Simulation *simulation, Status *status)
{
    const Best *best = &simulation->best;
    const double bar_time =
        best->found ? setup_time_of(simulation->setup, best->at.step) : simulation->timeline.bar_time;

    /* With the same bar time every later pass would repeat this one. */
    simulation->pass = bar_time == simulation->timeline.bar_time ? simulation->passes - 1 : simulation->pass + 1;
    simulation->timeline.bar_time = bar_time;
    simulation->best = (Best){.bodies = best->bodies};
    simulation->now = start_position(simulation->setup);
    simulation->engine_state = (EngineState){.root_side = simulation->context->gravity.root_side};
    memcpy(simulation->bodies->items, simulation->initial, simulation->bodies->count * sizeof(Body));
    return begin_pass(simulation, status);
}

static bool make_step(Simulation *simulation, Status *status)
{
    Position *now = &simulation->now;
    Step step;
    if (!timeline_step(&simulation->timeline, now->step++, &now->lmc, &step, status) ||
        !engine_step(simulation->engine, &step, status))
        return false;
    if (is_needed(simulation, now->step)) {
        if (!engine_request(simulation->engine, status))
            return false;
        simulation->requests[simulation->request_count++] = *now;
    }
    const bool at_end = now->step == simulation->context->steps;
    /* The engine checks the last step that it expects, but passes may be skipped. */
    return collect(simulation, at_end ? 0 : engine_pipeline_depth(simulation->engine) - 1, status) &&
           (!at_end || simulation->passes == 1 || vouch(simulation, status));
}

/* Goes as far as the stepper can in one piece, or to the next state that is needed. */
static bool make_adaptive_steps(Simulation *simulation, Status *status)
{
    const size_t horizon = stepper_horizon(simulation->stepper);
    size_t step = simulation->now.step + 1;
    while (step < horizon && !is_needed(simulation, step))
        step++;
    simulation->now = (Position){step, timeline_lmc(&simulation->timeline, step)};
    if (!stepper_advance(simulation->stepper, step, &simulation->engine_state, status) ||
        (step == simulation->context->steps && !vouch(simulation, status)))
        return false;
    return !is_needed(simulation, step) || (stepper_read(simulation->stepper, simulation->bodies->items, status) &&
                                            examine(simulation, simulation->now, status));
}

bool simulation_advance(Simulation *simulation, Status *status)
{
    const size_t steps = simulation->context->steps;

    if (simulation->now.step == steps)
        return begin_next_pass(simulation, status);
    if (!(simulation->stepper ? make_adaptive_steps : make_step)(simulation, status))
        return false;
    simulation->done = simulation->now.step == steps && is_last_pass(simulation);
    return true;
}

static void transfer_bodies(Checkpoint *checkpoint, const char *positions, const char *velocities, Bodies *bodies)
{
    checkpoint_strided(checkpoint, positions, &bodies->items->position, 3, bodies->count, sizeof(Body));
    checkpoint_strided(checkpoint, velocities, &bodies->items->velocity, 3, bodies->count, sizeof(Body));
}

/* The masses, the field and the LMC's frame terms are left out: the workunit makes them again. */
static bool transfer(Simulation *simulation, Checkpoint *checkpoint, Status *status)
{
    const size_t steps = simulation->context->steps;
    uint64_t inputs = simulation->setup->digest.value;
    Best *best = &simulation->best;

    checkpoint_integer(checkpoint, "input_digest", &inputs);
    if (inputs != simulation->setup->digest.value)
        checkpoint_reject(checkpoint, "it comes from other body files or another gravity method");
    checkpoint_size(checkpoint, "pass", &simulation->pass, simulation->passes - 1);
    checkpoint_double(checkpoint, "bar_time", &simulation->timeline.bar_time);
    checkpoint_size(checkpoint, "step", &simulation->now.step, steps);
    checkpoint_strided(checkpoint, "lmc_position", &simulation->now.lmc.position, 3, 1, 0);
    checkpoint_strided(checkpoint, "lmc_velocity", &simulation->now.lmc.velocity, 3, 1, 0);
    checkpoint_double(checkpoint, "root_side", &simulation->engine_state.root_side);
    checkpoint_bool(checkpoint, "incest", &simulation->engine_state.incest);
    if (simulation->stepper)
        stepper_checkpoint(simulation->stepper, simulation->now.step, checkpoint);
    else
        transfer_bodies(checkpoint, "positions", "velocities", simulation->bodies);
    milestones_transfer(&simulation->milestones, checkpoint);

    checkpoint_bool(checkpoint, "has_best", &best->found);
    if (best->found && !best->bodies.items) {
        checkpoint_reject(checkpoint, "it has a best state, which this run cannot have");
    } else if (best->found) {
        checkpoint_size(checkpoint, "best_step", &best->at.step, steps);
        if (checkpoint_has(checkpoint, "best_lmc", context_reports_lmc(simulation->context)))
            checkpoint_strided(checkpoint, "best_lmc", &best->at.lmc, 6, 1, 0);
        checkpoint_double(checkpoint, "best_total", &best->score.total);
        checkpoint_growing_list(checkpoint, "best_components", best->score.components, SCORE_COMPONENTS);
        transfer_bodies(checkpoint, "best_positions", "best_velocities", &best->bodies);
    }
    simulation->bodies_step = simulation->now.step;
    return checkpoint_ok(checkpoint, status);
}

bool simulation_restore(Simulation *simulation, Checkpoint *checkpoint, Status *status)
{
    simulation->restored = true;
    return transfer(simulation, checkpoint, status) &&
           (!simulation->stepper || simulation->now.step == 0 ||
            stepper_read(simulation->stepper, simulation->bodies->items, status));
}

bool simulation_save(Simulation *simulation, Checkpoint *checkpoint, Status *status)
{
    return collect(simulation, 0, status) && (simulation->done || vouch(simulation, status)) &&
           (!simulation->stepper || stepper_fetch(simulation->stepper, status)) &&
           transfer(simulation, checkpoint, status);
}

static double work_until(const Simulation *simulation, uint64_t step)
{
    const uint64_t scored = step >= simulation->window_start ? step - simulation->window_start + 1 : 0;
    return (double)step + WINDOW_SURCHARGE * (double)scored;
}

uint64_t simulation_interval(const Simulation *simulation)
{
    return simulation->stepper ? size_max(stepper_interval(simulation->stepper), 1) : 1;
}

SimulationProgress simulation_progress(const Simulation *simulation)
{
    const uint64_t step = simulation->now.step, steps = simulation->context->steps;
    const double of_pass = steps > 0 ? work_until(simulation, step) / work_until(simulation, steps) : 1;
    return (SimulationProgress){simulation->pass, simulation->passes, step, steps,
                                ((double)simulation->pass + of_pass) / (double)simulation->passes};
}

Outcome simulation_outcome(Simulation *simulation)
{
    const Best *best = &simulation->best;
    Outcome outcome = {
        .final = simulation->bodies,
        .best = best->found ? &best->bodies : NULL,
        .scored = simulation->bodies,
        .written = moment_at(simulation, best->found ? best->at : simulation->now),
        .best_time = best->found ? setup_time_of(simulation->setup, best->at.step) : simulation->context->time_evolve,
        .best_total = best->found ? best->score.total : SCORE_WORST,
        .bar_time = simulation->timeline.bar_time,
        .incest = simulation->engine_state.incest,
        .evaluations = simulation->stepper ? stepper_evaluations(simulation->stepper) : 0,
        .scorer = simulation->scorer,
    };

    if (best->found)
        outcome.written.bodies = &best->bodies;
    if (simulation->setup->inputs.data)
        outcome.score = simulation->final_is_scored ? simulation->final_score : score_bodies(simulation);
    /* Before 1.97, an undefined final score stands even against a best state. */
    const bool yields = isnan(outcome.score.total) && simulation->context->rules >= RULES_1_97;
    if (best->found && (yields || outcome.score.total > best->score.total)) {
        outcome.score = best->score;
        outcome.scored = &best->bodies;
    }
    return outcome;
}

bool simulation_record(Simulation *simulation, Result *result, Status *status)
{
    const Setup *setup = simulation->setup;
    const Outcome outcome = simulation_outcome(simulation);

    result->has_seed = true;
    result->seed = setup->inputs.lua.seed;
    result->inputs = setup->digest;
    digest_bodies(&result->state, outcome.final);
    if (outcome.best)
        digest_bodies(&result->state, outcome.best);
    return milestones_record(&simulation->milestones, result, status) &&
           (!setup->inputs.data ||
            tags_add_score(result, &outcome.score, score_settings_use(&simulation->context->score), status));
}
