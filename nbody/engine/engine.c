/* Chooses a mover, queues requests for it, and puts the CPU in its place if it fails. */
#include "nbody/engine/engine.h"

#include <assert.h>
#include <stdlib.h>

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
    Requests requests;
};

static bool start_on_device(void *context, Device *device, Status *status)
{
    Engine *engine = context;
    DeviceProgram *program = checked_program(device, engine->setup.gravity.eps2, engine->setup.pulls_only, status);
    if (program && engine->setup.pulls_only)
        engine->mover = audited_puller_open(&engine->setup, program, engine->on, status);
    else if (program)
        engine->mover = audited_mover_open(&engine->setup, program, engine->on, &engine->requests, status);
    return engine->mover.self != NULL;
}

BackendJob engine_job(const EngineSetup *setup, bool has_host_field)
{
    const double evaluations = (double)setup->expected_steps + 1.0;
    return (BackendJob){.cpu_seconds = evaluations * step_cost(&setup->gravity, setup->count).seconds,
                        .launches = evaluations * (setup->gravity.criterion == CRITERION_EXACT ? 2.0 : 9.0),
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
    free(engine);
}

/* After the mover's failure. If a device blames the run itself, the CPU has the last word on that. */
static bool take_over(Engine *engine, Status *status)
{
    const Mover failed = engine->mover;
    const bool blames_run = status->kind == ERROR_POINT;
    if (!failed.operations->hand_over || (!blames_run && !backend_fall_back(engine->backend, status)))
        return false;

    Status claim = *status;
    *status = (Status){0};
    engine->mover = cpu_mover_open(&engine->setup, engine->on, status);
    const bool caught_up = engine->mover.self && MOVER_CALL(failed, hand_over, engine->mover, status);
    mover_close(failed);
    if (!blames_run || (!caught_up && status->kind != ERROR_TAINTED))
        return caught_up;
    fail(&claim, "wrong answer: the CPU does not find that \"%s\"", claim.message);
    if (backend_fall_back(engine->backend, &claim))
        return caught_up;
    *status = claim;
    return false;
}

bool engine_load(Engine *engine, const Body *bodies, EngineState state, Surroundings now, Status *status)
{
    engine->requests.outstanding = 0;
    return MOVER_CALL(engine->mover, load, bodies, state, now, status) || take_over(engine, status);
}

bool engine_step(Engine *engine, const Step *step, Status *status)
{
    if (engine_pipeline_depth(engine) == 1 && !requests_hold(&engine->requests, engine->mover, SIZE_MAX, status))
        return false;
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
