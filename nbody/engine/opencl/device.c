#include "nbody/engine/opencl/device.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "kernels/nbody/device/arguments.h"
#include "kernels/nbody/moments.h"
#include "nbody/engine/opencl/import.h"
#include "nbody/engine/outside.h"
#include "nbody/engine/rule.h"
#include "nbody/engine/tree.h"
#include "nbody/field/field.h"

enum {
    ADVANCE,
    EXPORT,
    SORT_TILES,
    MERGE_RUNS,
    GATHER,
    TOP_BLOCKS,
    BUILD_NODES,
    PULL_REFERENCE,
    PULL_DIRECT,
    LIST_CHILDREN,
    PULL_FAST,
    EXPORT_PULLS,
    KERNELS
};

static const char *const kernel_names[KERNELS] = {"advance",     "export_bodies", "sort_tiles",  "merge_runs",
                                                  "gather",      "top_blocks",    "build_nodes", "pull_reference",
                                                  "pull_direct", "make_broods",   "pull_fast",   "export_pulls"};

enum {
    POINTS,
    MOTIONS,
    ACCELERATIONS,
    OMEGAS,
    EXPORTED,
    READBACK,
    FIELD_MODEL,
    FIELD_TABLES,
    MOVED_POINTS, /* those from here on are for a tree */
    MOVED_MOTIONS,
    KEYS,
    SPARE_KEYS,
    BLOCKS,
    DARK_BLOCKS,
    NODES,
    TENSORS,
    CHILDREN,
    BUFFERS
};

enum {
    MOST_MERGE_WAYS = 15,
    SMALL_GROUP = 64, /* for kernels without barriers: it spreads few bodies over many compute units */
    DIRECT_GROUP = 128,
    DIRECT_SOURCES = 8192,
    STAGE_TASK_BODIES = 2048,
    LAST_TICK = 0x7ffffff0,
};

/* Transfers that may be under way at once: the requests, a read that is waited for straight away, and a write. */
enum { READ_SLOT = ENGINE_MAX_REQUESTS, WRITE_SLOT, SLOTS };

struct DeviceMover {
    EngineSetup setup;
    TreeRule rule;
    bool has_tree;
    Pool *pool;
    Device *device;
    DeviceProgram *program;
    size_t group_size, small_group;
    DeviceKernel *kernels[KERNELS];
    DeviceBuffer *buffers[BUFFERS];
    DeviceTicket *tickets[SLOTS]; /* a read has a Readback, and then the PhasePoints or Pulls */
    uint32_t tick, checksum;
    uint32_t doublings; /* of the root, with `pulls_only` */
    bool incest_before;

    /* The end of a step waits, so that one launch can do it together with the start of the next. */
    bool unfinished;
    Outside outside;
    Kick closing;
};

static bool make_buffers(DeviceMover *mover, Status *status)
{
    const size_t count = mover->setup.count;
    const Field *field = mover->setup.field;
    const struct {
        const char *name;
        size_t count, size;
    } rows[BUFFERS] = {
        [POINTS] = {"points", count, sizeof(Point)},
        [MOTIONS] = {"motions", count, sizeof(Motion)},
        [ACCELERATIONS] = {"accelerations", count, sizeof(Vec3)},
        [OMEGAS] = {"omegas", mover->setup.pulls_only ? count : 0, sizeof(double)},
        [EXPORTED] = {"phases", count, mover->setup.pulls_only ? sizeof(Pull) : sizeof(PhasePoint)},
        [READBACK] = {"readback", 1, sizeof(Readback)},
        [FIELD_MODEL] = {"field model", field != NULL, sizeof(FieldModel)},
        [FIELD_TABLES] = {"field tables", field ? field->table_count : 0, sizeof(double)},
        [MOVED_POINTS] = {"moved points", count, sizeof(Point)},
        [MOVED_MOTIONS] = {"moved motions", count, sizeof(Motion)},
        [KEYS] = {"keys", count, sizeof(MortonKey)},
        [SPARE_KEYS] = {"spare keys", count, sizeof(MortonKey)},
        [BLOCKS] = {"blocks", block_count((uint32_t)count) + 1, sizeof(Moments)},
        [DARK_BLOCKS] = {"dark blocks",
                         gravity_has_dark_blocks(&mover->setup.gravity) ? block_count((uint32_t)count) + 1 : 0,
                         sizeof(double)},
        [NODES] = {"nodes", 2 * count + 1, sizeof(Node)},
        [TENSORS] = {"tensors", count, sizeof(Tensor)},
        [CHILDREN] = {"children", mover->setup.gravity.method == GRAVITY_FAST ? count : 0, sizeof(Children)},
    };
    for (size_t i = 0; i < (mover->has_tree ? BUFFERS : MOVED_POINTS); i++) {
        if (rows[i].count == 0)
            continue;
        mover->buffers[i] = device_buffer_new(mover->device, rows[i].name, rows[i].count, rows[i].size, status);
        if (!mover->buffers[i])
            return false;
    }
    return !field ||
           (device_write(mover->buffers[FIELD_MODEL], 0, sizeof field->model, &field->model, status) &&
            (field->table_count == 0 || device_write(mover->buffers[FIELD_TABLES], 0,
                                                     field->table_count * sizeof(double), field->tables, status)));
}

static DeviceBuffer *moved_points(const DeviceMover *mover)
{
    return mover->buffers[mover->has_tree ? MOVED_POINTS : POINTS];
}

static DeviceBuffer *moved_motions(const DeviceMover *mover)
{
    return mover->buffers[mover->has_tree ? MOVED_MOTIONS : MOTIONS];
}

/* The groups of kernels/nbody/device/arguments.h. `USE` is ARG_IN, ARG_OUT or ARG_IN_OUT. */
#define SORTED(USE, mover) USE((mover)->buffers[POINTS]), USE((mover)->buffers[MOTIONS])
#define MOVED(USE, mover) USE(moved_points(mover)), USE(moved_motions(mover))
#define PYRAMIDS(USE, mover) USE((mover)->buffers[BLOCKS]), USE((mover)->buffers[DARK_BLOCKS])
#define TREE(USE, mover) USE((mover)->buffers[NODES]), USE((mover)->buffers[TENSORS]), USE((mover)->buffers[CHILDREN])
#define PULLS(USE, mover) USE((mover)->buffers[ACCELERATIONS]), USE((mover)->buffers[OMEGAS])
#define FIELD(mover) ARG_IN((mover)->buffers[FIELD_MODEL]), ARG_IN((mover)->buffers[FIELD_TABLES])

/* Ends the step in hand, if there is one, and begins another if `opening` is given. */
static bool advance(DeviceMover *mover, const Kick *opening, Status *status)
{
    DeviceBuffer **b = mover->buffers;
    const Advance plan = {.outside = mover->outside,
                          .closing = mover->closing,
                          .opening = opening ? *opening : mover->closing,
                          .ends = mover->unfinished,
                          .begins = opening != NULL,
                          .has_tree = mover->has_tree,
                          .tick = mover->tick};
    mover->unfinished = false;
    return (!plan.ends && !plan.begins) ||
           DEVICE_LAUNCH(mover->kernels[ADVANCE], mover->setup.count, 0, status, SORTED(ARG_IN_OUT, mover),
                         MOVED(ARG_OUT, mover), ARG_IN_OUT(b[ACCELERATIONS]), ARG_IN_OUT(b[READBACK]), FIELD(mover),
                         ARG_VALUE(mover->rule), ARG_VALUE(plan));
}

/* The fewest ways that merge the runs in as few passes as the most ways would. */
static size_t merge_ways(size_t runs)
{
    size_t passes = 0;
    for (size_t left = runs; left > 1; left = pieces_of(left, MOST_MERGE_WAYS))
        passes++;
    for (size_t ways = 2;; ways++) {
        size_t left = runs;
        for (size_t pass = 0; pass < passes; pass++)
            left = pieces_of(left, ways);
        if (left == 1)
            return ways;
    }
}

/* Returns the buffer that the sorted keys end in, or NULL. */
static DeviceBuffer *sort_keys(DeviceMover *mover, Status *status)
{
    DeviceBuffer **b = mover->buffers, *keys = b[KEYS];
    const size_t count = mover->setup.count;
    if (!DEVICE_LAUNCH(mover->kernels[SORT_TILES], count, 0, status, MOVED(ARG_IN, mover), ARG_IN(b[READBACK]),
                       ARG_OUT(keys), ARG_VALUE(mover->rule)))
        return NULL;
    for (size_t run = mover->group_size, top = 1; run < count;) {
        DeviceBuffer *merged = keys == b[KEYS] ? b[SPARE_KEYS] : b[KEYS];
        const size_t ways = merge_ways(pieces_of(count, run));
        while (2 * top <= run)
            top *= 2;
        if (!DEVICE_LAUNCH(mover->kernels[MERGE_RUNS], count, mover->small_group, status, MOVED(ARG_IN, mover),
                           ARG_IN(b[READBACK]), ARG_IN(keys), ARG_OUT(merged), ARG_VALUE(mover->rule), ARG_UINT(run),
                           ARG_UINT(top), ARG_UINT(ways)))
            return NULL;
        keys = merged;
        run *= ways;
    }
    return keys;
}

static bool build_tree(DeviceMover *mover, Status *status)
{
    DeviceBuffer **b = mover->buffers, *keys = sort_keys(mover, status);
    const size_t count = mover->setup.count;
    return keys &&
           DEVICE_LAUNCH(mover->kernels[GATHER], count, 0, status, ARG_IN(keys), MOVED(ARG_IN, mover),
                         SORTED(ARG_OUT, mover), PYRAMIDS(ARG_OUT, mover), ARG_VALUE(mover->rule)) &&
           DEVICE_LAUNCH(mover->kernels[TOP_BLOCKS], count > mover->group_size, 0, status, SORTED(ARG_IN, mover),
                         PYRAMIDS(ARG_IN_OUT, mover), ARG_VALUE(mover->rule)) &&
           DEVICE_LAUNCH(mover->kernels[BUILD_NODES], count, mover->small_group, status, ARG_IN(keys),
                         MOVED(ARG_IN, mover), SORTED(ARG_IN, mover), PYRAMIDS(ARG_IN, mover), TREE(ARG_OUT, mover),
                         ARG_IN_OUT(b[READBACK]), ARG_VALUE(mover->rule), ARG_UINT(mover->tick));
}

/* Taking a share of the sources at a time keeps a launch short while every body still has its work-item. */
static bool pull_directly(DeviceMover *mover, Status *status)
{
    const size_t count = mover->setup.count, share = pieces_of(count, pieces_of(count, DIRECT_SOURCES));
    bool ok = true;
    for (size_t first = 0; ok && first < count; first += share)
        ok = DEVICE_LAUNCH_SLICED(mover->kernels[PULL_DIRECT], count, size_min(DIRECT_GROUP, mover->group_size), status,
                                  SORTED(ARG_IN, mover), PULLS(ARG_OUT, mover), ARG_VALUE(mover->rule), ARG_UINT(first),
                                  ARG_UINT(size_min(first + share, count)));
    return ok;
}

static bool pull(DeviceMover *mover, Status *status)
{
    DeviceBuffer **b = mover->buffers;
    const size_t count = mover->setup.count;
    if (!mover->has_tree)
        return pull_directly(mover, status);
    if (!build_tree(mover, status))
        return false;
    if (mover->rule.opening == OPEN_FAST)
        return DEVICE_LAUNCH(mover->kernels[LIST_CHILDREN], count, mover->small_group, status, TREE(ARG_IN_OUT, mover),
                             ARG_VALUE(mover->rule)) &&
               DEVICE_LAUNCH_SLICED(mover->kernels[PULL_FAST], count, TEAM, status, SORTED(ARG_IN, mover),
                                    TREE(ARG_IN, mover), PULLS(ARG_OUT, mover), ARG_IN(b[READBACK]),
                                    ARG_VALUE(mover->rule));
    return DEVICE_LAUNCH_SLICED(mover->kernels[PULL_REFERENCE], count, mover->small_group, status,
                                SORTED(ARG_IN, mover), TREE(ARG_IN, mover), PULLS(ARG_OUT, mover),
                                ARG_IN_OUT(b[READBACK]), ARG_VALUE(mover->rule), ARG_UINT(mover->tick));
}

static bool accelerate(DeviceMover *mover, Surroundings now, Kick closing, Status *status)
{
    mover->unfinished = true;
    mover->outside = outside_at(&mover->setup, now);
    mover->closing = closing;
    return pull(mover, status);
}

static bool upload(DeviceMover *mover, const Body *bodies, Status *status)
{
    const size_t count = mover->setup.count;
    Readback readback = {.fault = NEVER, .incest = NEVER};
    Point *points = array_new(count, sizeof *points, "bodies", status);
    Motion *motions = array_new(count, sizeof *motions, "bodies", status);
    bool ok = points && motions;
    if (ok) {
        tree_marshal(bodies, count, points, motions);
        uint32_t doublings = 0;
        ok = mover->setup.pulls_only || tree_measure(points, count, mover->rule.base_side, &doublings) ||
             tree_check_fault(FAULT_RUNAWAY, status);
        readback.doublings = mover->has_tree ? doublings : 0;
    }
    ok = ok && device_write(moved_points(mover), 0, count * sizeof *points, points, status) &&
         device_write(moved_motions(mover), 0, count * sizeof *motions, motions, status) &&
         device_write(mover->buffers[READBACK], 0, sizeof readback, &readback, status);
    free(points);
    free(motions);
    return ok;
}

static bool load(void *self, const Body *bodies, EngineState state, Surroundings now, Status *status)
{
    DeviceMover *mover = self;
    mover->tick = mover->doublings = 0;
    mover->incest_before = state.incest;
    if (!tree_rule_for(&mover->rule, &mover->setup.gravity, bodies, mover->setup.count, state.root_side, status))
        return false;
    mover->rule.sums_omega = mover->setup.pulls_only;
    return upload(mover, bodies, status) &&
           (mover->setup.pulls_only || accelerate(mover, now, (Kick){.duration = 0.0}, status));
}

static bool make_step(void *self, const Step *step, Status *status)
{
    DeviceMover *mover = self;
    mover->tick += mover->tick < LAST_TICK ? 4 : 0;
    return advance(mover, &(Kick){step->frame_before, step->duration}, status) &&
           accelerate(mover, step->after, (Kick){step->frame_after, step->duration}, status) &&
           device_pace(mover->device, status);
}

/* Starts to bring back the Readback, and what the last launch has exported. */
static bool send_for(DeviceMover *mover, unsigned slot, Status *status)
{
    DeviceBuffer **b = mover->buffers;
    const size_t size = device_buffer_size(b[EXPORTED]);
    if (!mover->tickets[slot])
        mover->tickets[slot] = device_ticket_new(mover->device, "bodies read back", sizeof(Readback) + size, status);
    return mover->tickets[slot] &&
           device_read_later(mover->tickets[slot], 0, b[READBACK], 0, sizeof(Readback), status) &&
           device_read_later(mover->tickets[slot], sizeof(Readback), b[EXPORTED], 0, size, status);
}

static bool clear_checksum(DeviceMover *mover, Status *status)
{
    return device_fill(mover->buffers[READBACK], offsetof(Readback, checksum), sizeof(uint32_t), 0, status);
}

static bool request(void *self, unsigned slot, Status *status)
{
    DeviceMover *mover = self;
    DeviceBuffer **b = mover->buffers;
    const size_t count = mover->setup.count;
    return advance(mover, NULL, status) && clear_checksum(mover, status) &&
           DEVICE_LAUNCH(mover->kernels[EXPORT], count, 0, status, SORTED(ARG_IN, mover), ARG_OUT(b[EXPORTED]),
                         ARG_IN_OUT(b[READBACK]), ARG_UINT(count)) &&
           send_for(mover, slot, status);
}

bool device_mover_judge(const DeviceMover *mover, const Readback *readback, EngineState *state, Status *status)
{
    if (!(readback->incest >= readback->fault || mover->setup.gravity.allow_incest || tree_fail_incest(status)) ||
        !(readback->fault == NEVER || tree_check_fault(readback->fault % 4, status)))
        return false;
    *state = (EngineState){root_side(mover->rule.base_side, readback->doublings),
                           mover->incest_before || readback->incest != NEVER};
    return true;
}

/* NULL on failure, the run's own included. */
static const Readback *receive(DeviceMover *mover, unsigned slot, EngineState *state, Status *status)
{
    const Readback *readback = device_ticket_wait(mover->tickets[slot], status);
    return readback && device_mover_judge(mover, readback, state, status) ? readback : NULL;
}

static bool collect(void *self, unsigned slot, Body *bodies, EngineState *state, Status *status)
{
    DeviceMover *mover = self;
    const Readback *readback = receive(mover, slot, state, status);
    if (!readback)
        return false;
    mover->checksum = import_phases(bodies, (const PhasePoint *)(readback + 1), mover->setup.count, mover->pool);
    return mover->checksum == readback->checksum ||
           fail(status, "wrong answer: the bodies were damaged on their way back");
}

static bool read_bodies(void *self, Body *bodies, EngineState *state, Status *status)
{
    return request(self, READ_SLOT, status) && collect(self, READ_SLOT, bodies, state, status);
}

typedef struct {
    const Point *from;
    Point *to;
    Reach reach;
} Places;

static void stage_places(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    Places *places = context;
    memcpy(places->to + first, places->from + first, (end - first) * sizeof(Point));
    reach_include(&places->reach, places->from + first, end - first);
}

static bool send_places(DeviceMover *mover, const Point *points, Status *status)
{
    const size_t count = mover->setup.count;
    DeviceTicket **ticket = &mover->tickets[WRITE_SLOT];
    if (!*ticket && !(*ticket = device_ticket_new(mover->device, "places to send", count * sizeof *points, status)))
        return false;
    Places places = {points, device_ticket_memory(*ticket), {.base_side = mover->rule.base_side}};
    pool_for(mover->pool, count, STAGE_TASK_BODIES, stage_places, &places);
    if (places.reach.runaway)
        return tree_check_fault(FAULT_RUNAWAY, status);
    const uint32_t doublings = places.reach.doublings;
    if (mover->has_tree && doublings > mover->doublings) {
        mover->doublings = doublings;
        if (!device_fill(mover->buffers[READBACK], offsetof(Readback, doublings), sizeof doublings, doublings, status))
            return false;
    }
    return device_write_later(*ticket, moved_points(mover), count * sizeof *points, status);
}

bool device_mover_launch_pulls(DeviceMover *mover, Status *status)
{
    DeviceBuffer **b = mover->buffers;
    const size_t count = mover->setup.count;
    return pull(mover, status) &&
           DEVICE_LAUNCH(mover->kernels[EXPORT_PULLS], count, 0, status, ARG_IN(b[MOTIONS]), PULLS(ARG_IN, mover),
                         ARG_OUT(b[EXPORTED]), ARG_IN_OUT(b[READBACK]), ARG_UINT(count));
}

static bool pull_for_host(void *self, Point *points, Pull *pulls, EngineState *state, Status *status)
{
    DeviceMover *mover = self;
    const bool sent = send_places(mover, points, status) && clear_checksum(mover, status) &&
                      device_mover_launch_pulls(mover, status) && send_for(mover, READ_SLOT, status);
    const Readback *readback = sent ? receive(mover, READ_SLOT, state, status) : NULL;
    if (!readback)
        return false;
    return (import_pulls(pulls, (const Pull *)(readback + 1), mover->setup.count, mover->pool) == readback->checksum ||
            fail(status, "wrong answer: the forces were damaged on their way back")) &&
           device_pace(mover->device, status);
}

static void close_mover(void *self)
{
    DeviceMover *mover = self;
    for (size_t i = 0; i < SLOTS; i++)
        device_ticket_free(mover->tickets[i]);
    for (size_t i = 0; i < BUFFERS; i++)
        device_buffer_free(mover->buffers[i]);
    free(mover);
}

Mover device_mover_open(const EngineSetup *setup, DeviceProgram *program, Pool *pool, Status *status)
{
    static const MoverOperations operations = {.pipeline_depth = ENGINE_MAX_REQUESTS,
                                               .load = load,
                                               .step = make_step,
                                               .request = request,
                                               .collect = collect,
                                               .read = read_bodies,
                                               .pull = pull_for_host,
                                               .close = close_mover};
    DeviceMover *mover = array_new(1, sizeof *mover, "engine", status);
    if (!mover)
        return (Mover){0};
    mover->setup = *setup;
    mover->pool = pool;
    mover->has_tree = setup->gravity.criterion != CRITERION_EXACT;
    mover->program = program;
    mover->device = device_of_program(program);
    mover->group_size = device_program_group_size(program);
    mover->small_group = size_min(SMALL_GROUP, mover->group_size);
    bool ok = true;
    for (size_t i = 0; ok && i < KERNELS; i++)
        ok = (mover->kernels[i] = device_kernel(program, kernel_names[i], status)) != NULL;
    if (ok && make_buffers(mover, status))
        return (Mover){&operations, mover};
    close_mover(mover);
    return (Mover){0};
}

DeviceParts device_mover_parts(const DeviceMover *mover)
{
    DeviceBuffer *const *b = mover->buffers;
    return (DeviceParts){mover->program, moved_points(mover), b[EXPORTED],           b[READBACK],
                         b[FIELD_MODEL], b[FIELD_TABLES],     mover->rule.base_side, mover->has_tree};
}

uint32_t device_mover_checksum(const DeviceMover *mover)
{
    return mover->checksum;
}

bool device_mover_accelerations(DeviceMover *mover, size_t first, size_t count, Vec3 *accelerations, Status *status)
{
    return device_read(mover->buffers[ACCELERATIONS], first * sizeof(Vec3), count * sizeof(Vec3), accelerations,
                       status);
}
