/* Chooses a mover, queues requests for it, and puts the CPU or the next device in its place if it fails. */
#include "nbody/engine/engine.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "common/backend/backend.h"
#include "common/base/array.h"
#include "nbody/engine/cost.h"
#include "nbody/engine/opencl/audit.h"
#include "nbody/engine/opencl/pull_audit.h"
#include "nbody/engine/opencl/swarm.h"
#include "nbody/engine/self_test.h"

struct Engine {
    EngineSetup setup;
    Backend *backend;
    Processors on;
    Mover mover;
    const Device *device; /* the mover's, or the last that it had */
    Requests requests;

    /* What the next device needs to take the run up from the CPU, once that has caught up with a failed one. */
    bool is_between_devices;
    Body *bodies; /* NULL without a spare device */
    Surroundings now;
    uint64_t steps_made;
};

static bool start_on_device(void *context, Device *device, Status *status)
{
    Engine *engine = context;
    engine->device = device;
    DeviceProgram *program = checked_program(device, engine->setup.gravity.eps2, engine->setup.pulls_only, status);
    if (program && engine->setup.pulls_only)
        engine->mover = audited_puller_open(&engine->setup, program, engine->on, status);
    else if (program)
        engine->mover = audited_mover_open(&engine->setup, program, engine->on, &engine->requests, status);
    return engine->mover.self != NULL;
}

/* For each evaluation of self-gravity. Adaptive stepping makes far fewer of them, but waits for each. */
static double launches_for(const EngineSetup *setup)
{
    const double gravity = setup->gravity.criterion == CRITERION_EXACT ? 1.0 : 8.0;
    return gravity + (setup->pulls_only ? 5.0 + (double)LAUNCHES_IN_A_WAIT : 1.0);
}

BackendJob engine_job(const EngineSetup *setup, bool has_host_field)
{
    const double flight_seconds = 40e-9; /* a body's outside kicks, in doubles, from one evaluation to the next */
    const double evaluations = (double)setup->expected_steps + 1.0;
    const StepCost cost = step_cost(&setup->gravity, setup->count);
    const double seconds = cost.seconds + (setup->pulls_only ? flight_seconds * (double)setup->count : 0.0);
    return (BackendJob){.cpu_seconds = evaluations * seconds,
                        .single_share = seconds > 0.0 ? cost.single_seconds / seconds : 0.0,
                        .launches = evaluations * launches_for(setup),
                        .memory = (uint64_t)setup->count *
                                  (DEVICE_BYTES_PER_BODY + (setup->pulls_only ? SWARM_BYTES_PER_BODY : 0U)),
                        .largest_buffer = (uint64_t)setup->count * DEVICE_LARGEST_BYTES_PER_BODY,
                        .needs_cpu = has_host_field && !setup->pulls_only ? "the potential is written in Lua" : NULL};
}

Engine *engine_open(const EngineSetup *setup, Backend *backend, Status *status)
{
    const BackendJob job = engine_job(setup, setup->host_field.accelerate != NULL);
    Engine *engine = array_new(1, sizeof *engine, "engine", status);
    if (!engine)
        return NULL;
    *engine = (Engine){.setup = *setup,
                       .backend = backend,
                       .on = {backend_isa(backend), backend_pool(backend), backend_profile(backend)},
                       .requests.body_count = setup->count};
    if (backend_start(backend, &job, start_on_device, engine, status) && !engine->mover.self)
        engine->mover = cpu_mover_open(setup, engine->on, status);
    if (engine->mover.self)
        return engine;
    engine_close(engine);
    return NULL;
}

void engine_close(Engine *engine)
{
    if (!engine)
        return;
    mover_close(engine->mover);
    requests_free(&engine->requests);
    free(engine->bodies);
    free(engine);
}

/* After the mover's failure. If a device blames the run itself, the CPU has the last word on that. */
static bool catch_up_on_cpu(Engine *engine, Status *status)
{
    const Mover failed = engine->mover;
    const bool blames_run = status->kind == ERROR_POINT;
    if (!failed.operations->hand_over || (!blames_run && !backend_give_up(engine->backend, engine->device, status)))
        return false;

    Status claim = *status;
    *status = (Status){0};
    engine->mover = cpu_mover_open(&engine->setup, engine->on, status);
    const bool caught_up = engine->mover.self && MOVER_CALL(failed, hand_over, engine->mover, status);
    mover_close(failed);
    if (!blames_run || (!caught_up && status->kind != ERROR_TAINTED))
        return caught_up;
    fail(&claim, "wrong answer: the CPU does not find that \"%s\"", claim.message);
    if (backend_give_up(engine->backend, engine->device, &claim))
        return caught_up;
    *status = claim;
    return false;
}

/* A caller that moves the bodies itself must start again to change devices. */
static bool take_over(Engine *engine, Status *status)
{
    if (!catch_up_on_cpu(engine, status))
        return false;
    const bool has_next = backend_on_device(engine->backend);
    engine->is_between_devices = has_next && engine->bodies;
    return !has_next || !engine->setup.pulls_only ||
           fail_with(status, ERROR_TAINTED, "the run moves to another device");
}

/* From the CPU, whose requests must all be held. It resumes the run as a checkpoint would. */
static bool move_to_next_device(Engine *engine, Status *status)
{
    const Mover cpu = engine->mover;
    EngineState state;
    engine->is_between_devices = false;
    if (!MOVER_CALL(cpu, read, engine->bodies, &state, status))
        return false;
    engine->setup.expected_steps -= size_min(engine->steps_made, engine->setup.expected_steps);
    engine->steps_made = 0;
    const BackendJob job = engine_job(&engine->setup, false);
    engine->mover = (Mover){0};
    const bool ok = backend_start(engine->backend, &job, start_on_device, engine, status);
    if (!engine->mover.self) {
        engine->mover = cpu;
        return ok;
    }
    mover_close(cpu);
    for (unsigned i = 0; i < ENGINE_MAX_REQUESTS; i++)
        engine->requests.slots[i].step = 0; /* they come before all of the new device's journal */
    return MOVER_CALL(engine->mover, load, engine->bodies, state, engine->now, status) || take_over(engine, status);
}

static bool keep_bodies(Engine *engine, const Body *bodies, Status *status)
{
    const size_t count = engine->setup.count;
    if (!engine->bodies && (engine->setup.pulls_only || !engine->device || !backend_has_spare_device(engine->backend)))
        return true;
    if (!engine->bodies && !(engine->bodies = array_new(count, sizeof *bodies, "bodies", status)))
        return false;
    memcpy(engine->bodies, bodies, count * sizeof *bodies);
    return true;
}

bool engine_load(Engine *engine, const Body *bodies, EngineState state, Surroundings now, Status *status)
{
    engine->requests.outstanding = 0;
    engine->now = now;
    return keep_bodies(engine, bodies, status) &&
           (MOVER_CALL(engine->mover, load, bodies, state, now, status) || take_over(engine, status));
}

bool engine_step(Engine *engine, const Step *step, Status *status)
{
    if (engine_pipeline_depth(engine) == 1 && !requests_hold(&engine->requests, engine->mover, SIZE_MAX, status))
        return false;
    if (engine->is_between_devices && !move_to_next_device(engine, status))
        return false;
    engine->now = step->after;
    engine->steps_made++;
    return MOVER_CALL(engine->mover, step, step, status) || take_over(engine, status);
}

bool engine_request(Engine *engine, Status *status)
{
    Requests *requests = &engine->requests;
    assert(requests->outstanding < ENGINE_MAX_REQUESTS);
    const unsigned slot = (requests->oldest + requests->outstanding++) % ENGINE_MAX_REQUESTS;
    requests->slots[slot].is_held = false;
    return MOVER_CALL(engine->mover, request, slot, status) || take_over(engine, status);
}

bool engine_collect(Engine *engine, Body *bodies, EngineState *state, Status *status)
{
    Requests *requests = &engine->requests;
    const Request *request = &requests->slots[requests->oldest];
    assert(requests->outstanding > 0);
    while (!request->is_held && !MOVER_CALL(engine->mover, collect, requests->oldest, bodies, state, status))
        if (!take_over(engine, status))
            return false;
    if (request->is_held) {
        copy_phases(bodies, request->bodies, engine->setup.count);
        *state = request->state;
    }
    requests->oldest = (requests->oldest + 1) % ENGINE_MAX_REQUESTS;
    requests->outstanding--;
    return true;
}

bool engine_read(Engine *engine, Body *bodies, EngineState *state, Status *status)
{
    assert(engine->requests.outstanding == 0);
    while (!MOVER_CALL(engine->mover, read, bodies, state, status))
        if (!take_over(engine, status))
            return false;
    return true;
}

bool engine_pull(Engine *engine, Point *points, Pull *pulls, EngineState *state, Status *status)
{
    while (!MOVER_CALL(engine->mover, pull, points, pulls, state, status))
        if (!take_over(engine, status))
            return false;
    return true;
}

DeviceSwarm *engine_swarm(Engine *engine)
{
    return engine->mover.operations->swarm ? engine->mover.operations->swarm(engine->mover.self) : NULL;
}

bool engine_give_up_device(Engine *engine, Status *status)
{
    if (status->kind != ERROR_STOPPED)
        take_over(engine, status);
    return false;
}

bool engine_vouch(Engine *engine, Status *status)
{
    return !engine->mover.operations->vouch || MOVER_CALL(engine->mover, vouch, status) || take_over(engine, status);
}

unsigned engine_pipeline_depth(const Engine *engine)
{
    return engine->mover.operations->pipeline_depth;
}
