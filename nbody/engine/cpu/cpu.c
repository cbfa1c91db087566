#include "nbody/engine/cpu/cpu.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/system.h"
#include "nbody/engine/cpu/pullers.h"
#include "nbody/engine/faults.h"
#include "nbody/engine/outside.h"
#include "nbody/engine/rule.h"
#include "nbody/failure.h"

enum { MOVE_TASK_BODIES = 1024 };

struct CpuMover {
    EngineSetup setup;
    Processors on;
    const Puller *puller;
    Tree tree;
    Vec3 *accelerations; /* in the sorted order */
    int32_t *ids;        /* in the workunit's order, for messages */
    bool incest;
};

/* What the tasks of one parallel loop share. */
typedef struct {
    CpuMover *cpu;
    Kick kick;
    Outside outside;
    double clock;
    const Point *points; /* these two are the caller's, with `pulls_only` */
    Pull *pulls;
    Reach reach;
    atomic_bool incest, failed;
    Status *status; /* written by the one task that sets `failed` */
} Pass;

static const Puller *puller_for(const Tree *tree, Isa isa)
{
    if (tree_is_direct(tree))
        return LANES_PICK(direct_puller, isa);
    return tree->rule.opening == OPEN_FAST ? LANES_PICK(fast_puller, isa) : LANES_PICK(reference_puller, isa);
}

CpuMover *cpu_open(const EngineSetup *setup, Processors processors, Status *status)
{
    CpuMover *cpu = array_new(1, sizeof *cpu, "engine", status);
    if (!cpu)
        return NULL;
    *cpu = (CpuMover){.setup = *setup, .on = processors};
    cpu->accelerations = array_new(setup->pulls_only ? 0 : setup->count, sizeof(Vec3), "accelerations", status);
    cpu->ids = array_new(setup->count, sizeof *cpu->ids, "bodies", status);
    if (cpu->accelerations && cpu->ids && tree_allocate(&cpu->tree, setup->count, &setup->gravity, status))
        return cpu;
    fail_as(status, ERROR_HOST, ABOUT_TREE);
    cpu_close(cpu);
    return NULL;
}

void cpu_close(CpuMover *cpu)
{
    if (!cpu)
        return;
    tree_free(&cpu->tree);
    free(cpu->accelerations);
    free(cpu->ids);
    free(cpu);
}

static void note_reach(Pass *pass, size_t first, size_t end)
{
    reach_include(&pass->reach, pass->cpu->tree.unsorted_points + first, end - first);
}

static void kick_and_drift(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    Pass *pass = context;
    const Tree tree = pass->cpu->tree;
    const Vec3 *accelerations = pass->cpu->accelerations;
    const Kick kick = pass->kick;
    for (size_t i = first; i < end; i++) {
        const Vec3 velocity = kicked(tree.motions[i].velocity, accelerations[i], kick);
        tree.unsorted_motions[i] = (Motion){velocity, tree.motions[i].origin, tree.motions[i].dark};
        tree.unsorted_points[i] = (Point){drifted(tree.points[i].at, velocity, kick), tree.points[i].mass};
    }
    note_reach(pass, first, end);
}

/* After a pass that has noted how far the bodies reach. */
static bool rebuild(CpuMover *cpu, const Pass *pass, Status *status)
{
    Tree *tree = &cpu->tree;
    if (pass->reach.runaway)
        return faults_explain(tree, cpu->ids, FAULT_RUNAWAY, status);
    if (tree_is_direct(tree))
        return true;
    const double needed = root_side(tree->rule.base_side, pass->reach.doublings);
    tree->side = needed > tree->side ? needed : tree->side;

    double mark = system_seconds();
    LANES_PICK(tree_sorter, cpu->on.isa)->sort(tree, cpu->on.pool);
    mark = profile_phase(cpu->on.profile, "sort", mark);
    const uint32_t fault = LANES_PICK(tree_builder, cpu->on.isa)->build(tree, cpu->on.pool);
    profile_phase(cpu->on.profile, "tree", mark);
    return fault == FAULT_NONE || faults_explain(tree, cpu->ids, fault, status);
}

/* Returns whether it met incest. */
static bool accelerate_run(const CpuMover *cpu, const Outside *outside, size_t first, size_t end, Vec3 *accelerations)
{
    const bool incest = cpu->puller->pull(&cpu->tree, (uint32_t)first, (uint32_t)end, accelerations, NULL);
    LANES_PICK(outside_adder, cpu->on.isa)
        ->add(outside, cpu->setup.field, cpu->tree.points + first, (uint32_t)(end - first), accelerations);
    return incest;
}

static bool add_host_field(const CpuMover *cpu, double clock, size_t first, size_t end, unsigned worker, Status *status)
{
    const HostField field = cpu->setup.host_field;
    Vec3 at[PULL_RUN], added[PULL_RUN];
    for (size_t i = first; i < end; i++)
        at[i - first] = cpu->tree.points[i].at;
    if (!field.accelerate(field.context, worker, clock, at, end - first, added, status))
        return false;
    for (size_t i = first; i < end; i++)
        cpu->accelerations[i] = vec3_add(cpu->accelerations[i], added[i - first]);
    return true;
}

static void accelerate_and_kick(void *context, size_t first, size_t end, unsigned worker)
{
    Pass *pass = context;
    const CpuMover *cpu = pass->cpu;
    if (pass->failed)
        return;
    if (accelerate_run(cpu, &pass->outside, first, end, cpu->accelerations + first))
        pass->incest = true;

    Status status = {0};
    const bool ok =
        pulse_beat(cpu->setup.pulse, &status) &&
        (!cpu->setup.host_field.accelerate || add_host_field(cpu, pass->clock, first, end, worker, &status));
    if (!ok && !atomic_exchange(&pass->failed, true))
        *pass->status = status;
    for (size_t i = first; i < end; i++)
        cpu->tree.motions[i].velocity = kicked(cpu->tree.motions[i].velocity, cpu->accelerations[i], pass->kick);
}

static bool run_forces(Pass *pass, PoolTask *task)
{
    CpuMover *cpu = pass->cpu;
    const double mark = system_seconds();
    pool_for(cpu->on.pool, cpu->setup.count, PULL_RUN, task, pass);
    profile_phase(cpu->on.profile, "forces", mark);
    cpu->incest |= pass->incest;
    return !pass->failed && (!pass->incest || cpu->setup.gravity.allow_incest || tree_fail_incest(pass->status));
}

static bool finish_step(CpuMover *cpu, Surroundings now, Kick kick, Status *status)
{
    Pass pass = {
        .cpu = cpu, .kick = kick, .outside = outside_at(&cpu->setup, now), .clock = now.clock, .status = status};
    return run_forces(&pass, accelerate_and_kick);
}

bool cpu_take_bodies(CpuMover *cpu, const Body *bodies, EngineState state, Status *status)
{
    Tree *tree = &cpu->tree;
    if (!tree_rule_for(&tree->rule, &cpu->setup.gravity, bodies, cpu->setup.count, state.root_side, status))
        return false;
    tree->rule.sums_omega = cpu->setup.pulls_only;
    tree->side = tree->rule.base_side;
    cpu->puller = puller_for(tree, cpu->on.isa);
    cpu->incest = state.incest;
    for (size_t i = 0; i < cpu->setup.count; i++)
        cpu->ids[i] = bodies[i].id;
    if (cpu->setup.pulls_only)
        tree_marshal(bodies, cpu->setup.count, tree->points, tree->motions);
    else
        tree_marshal(bodies, cpu->setup.count, tree->unsorted_points, tree->unsorted_motions);
    return true;
}

bool cpu_prepare(CpuMover *cpu, const Body *bodies, EngineState state, Status *status)
{
    if (!cpu_take_bodies(cpu, bodies, state, status))
        return false;
    Pass pass = {.cpu = cpu, .reach.base_side = cpu->tree.rule.base_side};
    note_reach(&pass, 0, cpu->setup.count);
    return rebuild(cpu, &pass, status);
}

static bool load(void *self, const Body *bodies, EngineState state, Surroundings now, Status *status)
{
    CpuMover *cpu = self;
    if (cpu->setup.pulls_only)
        return cpu_take_bodies(cpu, bodies, state, status);
    return cpu_prepare(cpu, bodies, state, status) && finish_step(cpu, now, (Kick){.duration = 0.0}, status);
}

/* The bodies keep the last sort's order, from which the next sort is quickest. */
static void take_places(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    Pass *pass = context;
    const Tree tree = pass->cpu->tree;
    for (size_t i = first; i < end; i++) {
        const Motion motion = tree.motions[i];
        tree.unsorted_motions[i] = motion;
        tree.unsorted_points[i] = pass->points[motion.origin];
    }
    note_reach(pass, first, end);
}

bool cpu_place(CpuMover *cpu, const Point *points, Status *status)
{
    Pass pass = {.cpu = cpu, .points = points, .reach.base_side = cpu->tree.rule.base_side};
    pool_for(cpu->on.pool, cpu->setup.count, MOVE_TASK_BODIES, take_places, &pass);
    return rebuild(cpu, &pass, status);
}

bool cpu_pull_run(const CpuMover *cpu, size_t first, Pull *pulls)
{
    const size_t end = size_min(first + PULL_RUN, cpu->setup.count);
    Vec3 accelerations[PULL_RUN];
    double omegas[PULL_RUN];
    for (size_t i = first; i < end; i++)
        __builtin_prefetch(&pulls[cpu->tree.motions[i].origin], 1);
    const bool incest = cpu->puller->pull(&cpu->tree, (uint32_t)first, (uint32_t)end, accelerations, omegas);
    for (size_t i = first; i < end; i++)
        pulls[cpu->tree.motions[i].origin] = (Pull){accelerations[i - first], omegas[i - first]};
    return incest;
}

static void pull_some(void *context, size_t first, size_t end, unsigned worker)
{
    (void)end, (void)worker;
    Pass *pass = context;
    Status status = {0};
    if (pass->failed)
        return;
    if (cpu_pull_run(pass->cpu, first, pass->pulls))
        pass->incest = true;
    if (!pulse_beat(pass->cpu->setup.pulse, &status) && !atomic_exchange(&pass->failed, true))
        *pass->status = status;
}

static bool pull(void *self, Point *points, Pull *pulls, EngineState *state, Status *status)
{
    CpuMover *cpu = self;
    Pass pass = {.cpu = cpu, .pulls = pulls, .status = status};
    if (!cpu_place(cpu, points, status) || !run_forces(&pass, pull_some))
        return false;
    *state = (EngineState){cpu->tree.side, cpu->incest};
    return true;
}

static bool make_step(void *self, const Step *step, Status *status)
{
    CpuMover *cpu = self;
    const double mark = system_seconds();
    Pass pass = {.cpu = cpu, .kick = {step->frame_before, step->duration}, .reach.base_side = cpu->tree.rule.base_side};
    pool_for(cpu->on.pool, cpu->setup.count, MOVE_TASK_BODIES, kick_and_drift, &pass);
    profile_phase(cpu->on.profile, "drift", mark);
    return rebuild(cpu, &pass, status) &&
           finish_step(cpu, step->after, (Kick){step->frame_after, step->duration}, status);
}

typedef struct {
    const Tree *tree;
    Body *bodies;
} Export;

static void export_some(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    const Export *export = context;
    for (size_t i = first; i < end; i++) {
        Body *body = &export->bodies[export->tree->motions[i].origin];
        body->position = export->tree->points[i].at;
        body->velocity = export->tree->motions[i].velocity;
    }
}

static bool read_bodies(void *self, Body *bodies, EngineState *state, Status *status)
{
    (void)status;
    const CpuMover *cpu = self;
    Export export = {&cpu->tree, bodies};
    pool_for(cpu->on.pool, cpu->setup.count, 4 * (size_t)MOVE_TASK_BODIES, export_some, &export);
    *state = (EngineState){cpu->tree.side, cpu->incest};
    return true;
}

/* The bodies are at hand, so there is nothing to send for. */
static bool request(void *self, unsigned slot, Status *status)
{
    (void)self, (void)slot, (void)status;
    return true;
}

static bool collect(void *self, unsigned slot, Body *bodies, EngineState *state, Status *status)
{
    (void)slot;
    return read_bodies(self, bodies, state, status);
}

static void close_mover(void *self)
{
    cpu_close(self);
}

Mover cpu_mover_open(const EngineSetup *setup, Processors processors, Status *status)
{
    static const MoverOperations operations = {1,    load,        make_step, request, collect, read_bodies,
                                               pull, close_mover, NULL,      NULL,    NULL};
    return (Mover){&operations, cpu_open(setup, processors, status)};
}

const Tree *cpu_tree(const CpuMover *cpu)
{
    return &cpu->tree;
}

size_t cpu_sample(const CpuMover *cpu, size_t first, Surroundings now, Vec3 *accelerations)
{
    const Outside outside = outside_at(&cpu->setup, now);
    const size_t end = size_min(first + PULL_RUN, cpu->setup.count);
    accelerate_run(cpu, &outside, first, end, accelerations);
    return end - first;
}
