#include "nbody/engine/opencl/pull_audit.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/system.h"
#include "nbody/engine/cpu/cpu.h"
#include "nbody/engine/cpu/pullers.h"
#include "nbody/engine/opencl/sample.h"
#include "nbody/engine/opencl/swarm.h"

typedef struct {
    EngineSetup setup;
    Processors on;
    Mover device;
    DeviceSwarm *swarm; /* NULL with a Lua potential */
    uint64_t audits;
    double next_audit;
    bool has_unchecked; /* the caller has had pulls since the last audit */
    bool holds_bodies;  /* the caller has taken the swarm since the last load */
    bool blames_run;    /* for the last pull's failure */

    /* The last load, and the last pull, whose `points` are NULL if there has been none since. */
    const Body *bodies;
    EngineState before, after;
    Point *points;
    Pull *pulls;
} AuditedPuller;

static bool check_run(const AuditedPuller *puller, const CpuMover *cpu, size_t first, Pull *right, Status *status)
{
    cpu_pull_run(cpu, first, right);
    for (size_t i = first; i < size_min(first + PULL_RUN, puller->setup.count); i++) {
        const uint32_t body = cpu_tree(cpu)->motions[i].origin;
        if (!same_pull(puller->pulls[body], right[body]))
            return fail(status, "wrong answer: the acceleration of body %u differs from the CPU's", body + 1);
    }
    return true;
}

static bool audit(AuditedPuller *puller, Status *status)
{
    const double start_time = system_seconds();
    if (puller->swarm && !device_swarm_fetch_evaluation(puller->swarm, puller->points, puller->pulls, status))
        return false;
    const AuditSample sample = audit_sample(puller->setup.count, puller->audits++);
    CpuMover *cpu = cpu_open(&puller->setup, (Processors){puller->on.isa, puller->on.pool, NULL}, status);
    Pull *right = cpu ? array_new(puller->setup.count, sizeof *right, "forces", status) : NULL;
    bool ok =
        right && cpu_take_bodies(cpu, puller->bodies, puller->before, status) && cpu_place(cpu, puller->points, status);
    for (size_t i = 0; ok && i < sample.count; i++)
        ok = check_run(puller, cpu, sample.firsts[i], right, status);
    free(right);
    cpu_close(cpu);
    puller->has_unchecked &= !ok;
    puller->next_audit = audit_finish(puller->on.profile, start_time);
    return ok;
}

static bool load(void *self, const Body *bodies, EngineState state, Surroundings now, Status *status)
{
    AuditedPuller *puller = self;
    puller->bodies = bodies;
    puller->before = puller->after = state;
    puller->points = NULL;
    puller->holds_bodies = false;
    puller->next_audit = -INFINITY;
    return MOVER_CALL(puller->device, load, bodies, state, now, status);
}

static bool pull(void *self, Point *points, Pull *pulls, EngineState *state, Status *status)
{
    AuditedPuller *puller = self;
    puller->before = puller->after;
    puller->points = points;
    puller->pulls = pulls;
    const bool is_due = system_seconds() >= puller->next_audit;
    const bool ok = puller->swarm ? device_swarm_pull(puller->swarm, &puller->after, status)
                                  : MOVER_CALL(puller->device, pull, points, pulls, &puller->after, status);
    puller->blames_run = !ok && status->kind == ERROR_POINT;
    if (!ok || (is_due && !audit(puller, status)))
        return false;
    puller->has_unchecked = !is_due;
    *state = puller->after;
    return true;
}

static bool vouch(void *self, Status *status)
{
    AuditedPuller *puller = self;
    return !puller->has_unchecked || audit(puller, status);
}

/* The heir repeats the last pull, and so names any fault of the run itself. */
static bool hand_over(void *self, Mover heir, Status *status)
{
    const AuditedPuller *puller = self;
    const bool repeats = puller->points && (!puller->swarm || puller->blames_run);
    EngineState state;
    if (repeats && puller->swarm &&
        !device_swarm_fetch_evaluation(puller->swarm, puller->points, puller->pulls, status))
        return fail_with(status, ERROR_TAINTED, "the bodies were lost with the device");
    return MOVER_CALL(heir, load, puller->bodies, puller->before, (Surroundings){0}, status) &&
           (!repeats || MOVER_CALL(heir, pull, puller->points, puller->pulls, &state, status)) &&
           (!(puller->has_unchecked || puller->holds_bodies) ||
            fail_with(status, ERROR_TAINTED, "unchecked answers from the device have been used"));
}

static DeviceSwarm *lend_swarm(void *self)
{
    AuditedPuller *puller = self;
    puller->holds_bodies = puller->swarm != NULL;
    return puller->swarm;
}

static void close_puller(void *self)
{
    AuditedPuller *puller = self;
    device_swarm_free(puller->swarm);
    mover_close(puller->device);
    free(puller);
}

Mover audited_puller_open(const EngineSetup *setup, DeviceProgram *program, Processors on, Status *status)
{
    static const MoverOperations operations = {.pipeline_depth = 1,
                                               .load = load,
                                               .pull = pull,
                                               .close = close_puller,
                                               .hand_over = hand_over,
                                               .vouch = vouch,
                                               .swarm = lend_swarm};
    AuditedPuller *puller = array_new(1, sizeof *puller, "engine", status);
    if (!puller)
        return (Mover){0};
    *puller = (AuditedPuller){.setup = *setup, .on = on, .device = device_mover_open(setup, program, on.pool, status)};
    if (puller->device.self && (setup->host_field.accelerate ||
                                (puller->swarm = device_swarm_new(puller->device.self, &puller->setup, on, status))))
        return (Mover){&operations, puller};
    close_puller(puller);
    return (Mover){0};
}
