#include "nbody/engine/opencl/audit.h"

#include <assert.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/system.h"
#include "nbody/engine/cpu/cpu.h"
#include "nbody/engine/cpu/pullers.h"
#include "nbody/engine/opencl/journal.h"
#include "nbody/engine/opencl/sample.h"

/* A short journal is quick to replay. With many bodies the auditor's memory is given back between audits, which makes
 * them dear, so the journal is let grow. */
enum { SHORT_JOURNAL = 1024, MANY_BODIES = 200000 };

typedef struct {
    EngineSetup setup;
    Processors on;
    Mover device;
    Requests *requests;
    Journal *journal;
    Body *bodies; /* as last read back */
    CpuMover *auditor;
    uint64_t steps_made, audits;
    double next_audit;
} AuditedMover;

static bool check_run(const AuditedMover *mover, size_t first, Surroundings now, Status *status)
{
    Vec3 right[PULL_RUN], given[PULL_RUN];
    const size_t count = cpu_sample(mover->auditor, first, now, right);
    if (!device_mover_accelerations(mover->device.self, first, count, given, status))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!same_vector(given[i], right[i]))
            return fail(status, "wrong answer: the acceleration of body %u differs from the CPU's",
                        cpu_tree(mover->auditor)->motions[first + i].origin + 1);
    return true;
}

/* The host builds the tree of the bodies just read, and checks the accelerations of a few hundred of them. */
static bool check_sample(AuditedMover *mover, EngineState state, Surroundings now, Status *status)
{
    const AuditSample sample = audit_sample(mover->setup.count, mover->audits++);
    if (!mover->auditor)
        mover->auditor = cpu_open(&mover->setup, (Processors){mover->on.isa, mover->on.pool, NULL}, status);
    bool ok = mover->auditor && cpu_prepare(mover->auditor, mover->bodies, state, status);
    for (size_t i = 0; ok && i < sample.count; i++)
        ok = check_run(mover, sample.firsts[i], now, status);
    if (mover->setup.count > MANY_BODIES) {
        cpu_close(mover->auditor);
        mover->auditor = NULL;
    }
    return ok;
}

/* Reads the bodies back, checks a sample, and starts the journal again from there. */
static bool audit(AuditedMover *mover, Status *status)
{
    const double start_time = system_seconds();
    const Surroundings now = journal_surroundings(mover->journal);
    EngineState state;
    if (!requests_hold(mover->requests, mover->device, SIZE_MAX, status) ||
        !MOVER_CALL(mover->device, read, mover->bodies, &state, status) || !check_sample(mover, state, now, status))
        return false;
    journal_restart(mover->journal, mover->bodies, mover->setup.count, state, now);
    for (unsigned i = 0; i < ENGINE_MAX_REQUESTS; i++)
        mover->requests->slots[i].step = 0;
    mover->next_audit = audit_finish(mover->on.profile, start_time);
    return true;
}

static bool load(void *self, const Body *bodies, EngineState state, Surroundings now, Status *status)
{
    AuditedMover *mover = self;
    mover->steps_made = 0;
    journal_restart(mover->journal, bodies, mover->setup.count, state, now);
    memcpy(mover->bodies, bodies, mover->setup.count * sizeof *bodies);
    return MOVER_CALL(mover->device, load, bodies, state, now, status) && audit(mover, status);
}

static bool make_step(void *self, const Step *step, Status *status)
{
    AuditedMover *mover = self;
    Journal *journal = mover->journal;
    assert(journal->step_count < JOURNAL_STEPS);
    journal->steps[journal->step_count++] = *step;
    const bool is_due = ++mover->steps_made == mover->setup.expected_steps ||
                        journal->step_count == (mover->setup.count > MANY_BODIES ? JOURNAL_STEPS : SHORT_JOURNAL) ||
                        system_seconds() >= mover->next_audit;
    return MOVER_CALL(mover->device, step, step, status) && (!is_due || audit(mover, status));
}

static bool request(void *self, unsigned slot, Status *status)
{
    AuditedMover *mover = self;
    mover->requests->slots[slot].step = mover->journal->step_count;
    return MOVER_CALL(mover->device, request, slot, status);
}

static bool collect(void *self, unsigned slot, Body *bodies, EngineState *state, Status *status)
{
    AuditedMover *mover = self;
    if (!MOVER_CALL(mover->device, collect, slot, bodies, state, status))
        return false;
    mover->journal->deliveries[mover->requests->slots[slot].step] =
        (Delivery){true, device_mover_checksum(mover->device.self)};
    return true;
}

static bool read_audited(void *self, Body *bodies, EngineState *state, Status *status)
{
    AuditedMover *mover = self;
    if (mover->journal->step_count > 0 && !audit(mover, status))
        return false;
    copy_phases(bodies, mover->journal->bodies, mover->setup.count);
    *state = mover->journal->state;
    return true;
}

/* Whether the bodies that the caller was given after that step of the journal, if any, were the heir's. */
static bool check_delivery(const AuditedMover *mover, size_t step, Mover heir, Status *status)
{
    const Delivery delivery = mover->journal->deliveries[step];
    EngineState state;
    return !delivery.given ||
           (MOVER_CALL(heir, read, mover->bodies, &state, status) &&
            (journal_checksum(mover->bodies, mover->setup.count) == delivery.checksum ||
             fail_with(status, ERROR_TAINTED, "a wrong answer from the device has been used already")));
}

/* The heir replays the journal, and answers afresh the requests made since the last audit. */
static bool hand_over(void *self, Mover heir, Status *status)
{
    const AuditedMover *mover = self;
    const Journal *journal = mover->journal;
    for (unsigned i = 0; i < ENGINE_MAX_REQUESTS; i++)
        if (mover->requests->slots[i].step > 0)
            mover->requests->slots[i].is_held = false;
    bool ok = MOVER_CALL(heir, load, journal->bodies, journal->state, journal->now, status);
    for (size_t step = 0; ok && step < journal->step_count; step++)
        ok = check_delivery(mover, step, heir, status) && requests_hold(mover->requests, heir, step, status) &&
             MOVER_CALL(heir, step, &journal->steps[step], status);
    return ok && check_delivery(mover, journal->step_count, heir, status);
}

static void close_audited(void *self)
{
    AuditedMover *mover = self;
    mover_close(mover->device);
    journal_free(mover->journal);
    cpu_close(mover->auditor);
    free(mover->bodies);
    free(mover);
}

Mover audited_mover_open(const EngineSetup *setup, DeviceProgram *program, Processors on, Requests *requests,
                         Status *status)
{
    static const MoverOperations operations = {.pipeline_depth = ENGINE_MAX_REQUESTS,
                                               .load = load,
                                               .step = make_step,
                                               .request = request,
                                               .collect = collect,
                                               .read = read_audited,
                                               .close = close_audited,
                                               .hand_over = hand_over};
    AuditedMover *mover = array_new(1, sizeof *mover, "engine", status);
    if (!mover)
        return (Mover){0};
    *mover = (AuditedMover){.setup = *setup, .on = on, .requests = requests};
    mover->device = device_mover_open(setup, program, on.pool, status);
    if (mover->device.self && (mover->journal = journal_new(setup->count, status)) &&
        (mover->bodies = array_new(setup->count, sizeof(Body), "bodies", status)))
        return (Mover){&operations, mover};
    close_audited(mover);
    return (Mover){0};
}
