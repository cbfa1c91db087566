/* Chooses the back end, queues requests, and watches over a device: see journal.h and audit.h. */
#include "nbody/engine/engine.h"

#include <stdlib.h>

#include "common/backend/backend.h"
#include "common/base/array.h"
#include "common/base/system.h"
#include "nbody/engine/cost.h"
#include "nbody/engine/opencl/audit.h"
#include "nbody/engine/opencl/journal.h"
#include "nbody/engine/self_test.h"
#include "nbody/failure.h"

/* Besides when its journal is full, a device is audited after this long, or this many times what an audit takes. */
static const double audit_seconds = 10.0, audit_rarity = 50.0;

/* A short journal is quick to replay. With many bodies the auditor's memory is given back between audits, which makes
 * them dear, so the journal is let grow. */
enum { SHORT_JOURNAL = 1024, MANY_BODIES = 200000, AUDIT_SLOT = ENGINE_MAX_REQUESTS };

typedef struct {
    size_t step;  /* of the journal, while on a device */
    bool is_held; /* the answer is here, and no longer with the back end */
    Body *bodies;
    EngineState state;
} Request;

struct Engine {
    EngineSetup setup;
    Backend *backend;
    Processors on;
    CpuMover *cpu;
    DeviceMover *mover; /* one of the two is set */

    Request requests[ENGINE_MAX_REQUESTS];
    unsigned oldest, outstanding;

    Journal *journal;
    Body *audited;
    CpuMover *auditor;
    uint64_t steps_made, audits;
    double next_audit;
};

static bool open_device(Engine *engine, Device *device, Status *status)
{
    const size_t count = engine->setup.count;
    DeviceProgram *program = checked_program(device, status);
    engine->mover = program ? mover_open(&engine->setup, program, engine->on.pool, status) : NULL;
    engine->journal = engine->mover ? journal_new(count, status) : NULL;
    engine->audited = engine->journal ? array_new(count, sizeof(Body), "bodies", status) : NULL;
    return engine->audited != NULL;
}

static void close_device(Engine *engine)
{
    mover_close(engine->mover);
    journal_free(engine->journal);
    free(engine->audited);
    cpu_close(engine->auditor);
    engine->auditor = NULL;
    engine->mover = NULL;
    engine->journal = NULL;
    engine->audited = NULL;
}

static bool choose_device(const Engine *engine, Device **device, Status *status)
{
    const EngineSetup *setup = &engine->setup;
    const double evaluations = (double)setup->expected_steps + 1.0;
    const BackendJob job = {.cpu_seconds = evaluations * step_cost(&setup->gravity, setup->count).seconds,
                            .launches = evaluations * (setup->gravity.criterion == CRITERION_EXACT ? 2.0 : 9.0),
                            .memory = (uint64_t)setup->count * MOVER_BYTES_PER_BODY,
                            .largest_buffer = (uint64_t)setup->count * MOVER_LARGEST_BYTES_PER_BODY,
                            .needs_cpu = setup->host_field.accelerate ? "the potential is written in Lua" : NULL};
    return backend_choose(engine->backend, &job, device, status);
}

static bool start(Engine *engine, Status *status)
{
    Device *device = NULL;
    if (!choose_device(engine, &device, status))
        return fail_as(status, NBODY_EXIT_OPENCL);
    if (device && !open_device(engine, device, status)) {
        close_device(engine);
        if (!backend_fall_back(engine->backend, status))
            return fail_as(status, NBODY_EXIT_OPENCL);
        device = NULL;
    }
    backend_announce(engine->backend, device);
    return device || (engine->cpu = cpu_open(&engine->setup, engine->on, status));
}

Engine *engine_open(const EngineSetup *setup, Backend *backend, Status *status)
{
    Engine *engine = array_new(1, sizeof *engine, "engine", status);
    if (!engine)
        return NULL;
    engine->setup = *setup;
    engine->backend = backend;
    engine->on = (Processors){backend_isa(backend), backend_pool(backend), backend_profile(backend)};
    if (start(engine, status))
        return engine;
    engine_close(engine);
    return NULL;
}

void engine_close(Engine *engine)
{
    if (!engine)
        return;
    close_device(engine);
    cpu_close(engine->cpu);
    for (size_t i = 0; i < ENGINE_MAX_REQUESTS; i++)
        free(engine->requests[i].bodies);
    free(engine);
}

/* Takes from the back end the answers to the requests made up to that step of the journal. */
static bool hold_requests(Engine *engine, size_t step, Status *status)
{
    for (unsigned i = 0; i < engine->outstanding; i++) {
        const unsigned slot = (engine->oldest + i) % ENGINE_MAX_REQUESTS;
        Request *request = &engine->requests[slot];
        if (request->is_held || request->step > step)
            continue;
        if (!request->bodies && !(request->bodies = array_new(engine->setup.count, sizeof(Body), "bodies", status)))
            return false;
        if (engine->cpu)
            cpu_read(engine->cpu, request->bodies, &request->state);
        else if (!mover_collect(engine->mover, slot, request->bodies, &request->state, status))
            return false;
        request->is_held = true;
    }
    return true;
}

static bool replay_journal(Engine *engine, Status *status)
{
    const Journal *journal = engine->journal;
    engine->cpu = cpu_open(&engine->setup, engine->on, status);
    if (!engine->cpu || !cpu_load(engine->cpu, journal->bodies, journal->state, journal->now, status))
        return false;
    for (size_t step = 0;; step++) {
        if (journal->deliveries[step].given) {
            EngineState state;
            cpu_read(engine->cpu, engine->audited, &state);
            if (journal_checksum(engine->audited, engine->setup.count) != journal->deliveries[step].checksum)
                return fail_with(status, STATUS_START_AGAIN, "a wrong answer from the device has been used already");
        }
        if (step == journal->step_count)
            return true;
        if (!hold_requests(engine, step, status) || !cpu_step(engine->cpu, &journal->steps[step], status))
            return false;
    }
}

/* After a failure on the device. If the device blames the run itself, the CPU has the last word on that. */
static bool take_over(Engine *engine, Status *status)
{
    const bool blames_run = status->code != 0;
    if (!blames_run && !backend_fall_back(engine->backend, status))
        return fail_as(status, NBODY_EXIT_OPENCL);
    Status claim = *status;
    for (unsigned i = 0; i < ENGINE_MAX_REQUESTS; i++)
        if (engine->requests[i].step > 0)
            engine->requests[i].is_held = false;
    const bool replayed = replay_journal(engine, status);
    close_device(engine);
    if (!blames_run || (!replayed && status->code != STATUS_START_AGAIN))
        return replayed;
    fail(&claim, "wrong answer: the CPU does not find that \"%s\"", claim.message);
    if (backend_fall_back(engine->backend, &claim))
        return replayed;
    *status = claim;
    return fail_as(status, NBODY_EXIT_OPENCL);
}

static bool check_sample(Engine *engine, EngineState state, Surroundings now, Status *status)
{
    if (!engine->auditor)
        engine->auditor = cpu_open(&engine->setup, (Processors){engine->on.isa, engine->on.pool, NULL}, status);
    const bool ok = engine->auditor &&
                    audit_sample(engine->mover, engine->auditor, engine->audited, state, now, engine->audits++, status);
    if (engine->setup.count > MANY_BODIES) {
        cpu_close(engine->auditor);
        engine->auditor = NULL;
    }
    return ok;
}

/* Reads the bodies back, checks a sample of their accelerations, and starts the journal again from there. */
static bool audit(Engine *engine, Status *status)
{
    const double start_time = system_seconds();
    const Surroundings now = journal_surroundings(engine->journal);
    EngineState state;
    if (!mover_request(engine->mover, AUDIT_SLOT, status) || !hold_requests(engine, SIZE_MAX, status) ||
        !mover_collect(engine->mover, AUDIT_SLOT, engine->audited, &state, status) ||
        !check_sample(engine, state, now, status))
        return false;
    journal_restart(engine->journal, engine->audited, engine->setup.count, state, now);
    for (unsigned i = 0; i < ENGINE_MAX_REQUESTS; i++)
        engine->requests[i].step = 0;
    const double end_time = profile_phase(engine->on.profile, "device audit", start_time);
    const double pause = audit_rarity * (end_time - start_time);
    engine->next_audit = end_time + (pause > audit_seconds ? pause : audit_seconds);
    return true;
}

bool engine_load(Engine *engine, const Body *bodies, EngineState state, Surroundings now, Status *status)
{
    engine->outstanding = 0;
    engine->steps_made = 0;
    if (engine->cpu)
        return cpu_load(engine->cpu, bodies, state, now, status);
    journal_restart(engine->journal, bodies, engine->setup.count, state, now);
    memcpy(engine->audited, bodies, engine->setup.count * sizeof *bodies);
    return (mover_load(engine->mover, bodies, state, now, status) && audit(engine, status)) ||
           take_over(engine, status);
}

bool engine_step(Engine *engine, const Step *step, Status *status)
{
    if (engine->cpu)
        return hold_requests(engine, SIZE_MAX, status) && cpu_step(engine->cpu, step, status);
    Journal *journal = engine->journal;
    journal->steps[journal->step_count++] = *step;
    const bool is_due = ++engine->steps_made == engine->setup.expected_steps ||
                        journal->step_count == (engine->setup.count > MANY_BODIES ? JOURNAL_STEPS : SHORT_JOURNAL) ||
                        system_seconds() >= engine->next_audit;
    return (mover_step(engine->mover, step, status) && (!is_due || audit(engine, status))) || take_over(engine, status);
}

bool engine_request(Engine *engine, Status *status)
{
    if (engine->outstanding == ENGINE_MAX_REQUESTS)
        return fail(status, "too many requests for the bodies");
    const unsigned slot = (engine->oldest + engine->outstanding++) % ENGINE_MAX_REQUESTS;
    engine->requests[slot].is_held = false;
    engine->requests[slot].step = engine->mover ? engine->journal->step_count : 0;
    return engine->cpu || mover_request(engine->mover, slot, status) || take_over(engine, status);
}

static void copy_phases(Body *to, const Body *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to[i].position = from[i].position;
        to[i].velocity = from[i].velocity;
    }
}

bool engine_collect(Engine *engine, Body *bodies, EngineState *state, Status *status)
{
    if (engine->outstanding == 0)
        return fail(status, "the bodies were not requested");
    const Request *request = &engine->requests[engine->oldest];
    if (!request->is_held && engine->mover && !mover_collect(engine->mover, engine->oldest, bodies, state, status) &&
        !take_over(engine, status))
        return false;
    if (request->is_held) {
        copy_phases(bodies, request->bodies, engine->setup.count);
        *state = request->state;
    } else if (engine->cpu) {
        cpu_read(engine->cpu, bodies, state);
    } else {
        engine->journal->deliveries[request->step].given = true;
        engine->journal->deliveries[request->step].checksum = mover_checksum(engine->mover);
    }
    engine->oldest = (engine->oldest + 1) % ENGINE_MAX_REQUESTS;
    engine->outstanding--;
    return true;
}

bool engine_read(Engine *engine, Body *bodies, EngineState *state, Status *status)
{
    if (engine->mover && engine->journal->step_count > 0 && !audit(engine, status) && !take_over(engine, status))
        return false;
    if (engine->cpu) {
        cpu_read(engine->cpu, bodies, state);
    } else {
        copy_phases(bodies, engine->journal->bodies, engine->setup.count);
        *state = engine->journal->state;
    }
    return true;
}

unsigned engine_pipeline_depth(const Engine *engine)
{
    return engine->mover ? ENGINE_MAX_REQUESTS : 1;
}
