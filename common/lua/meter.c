#include "common/lua/meter.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/system.h"
#include "common/lua/sandbox.h"

/* The defaults leave room for ten million bodies. An endless loop spends the work in seconds. */
#define WORK_BUDGET 1e9
#define FREE_ITEMS 1e7
#define FREE_WORK_PER_ITEM 500
#define MEMORY_BUDGET (2560 * MEBIBYTE)
#define PRINT_BUDGET (16 * MEBIBYTE)
#define MEBIBYTE 0x1p20

enum {
    BLOCK_WORK = 16, /* making a block, and later collecting it */
    FRESH_BYTES_PER_UNIT = 8,
    COLLECTED_BYTES_PER_UNIT = 32,
    STRING_SHARE = 32, /* one string may have this fraction of the memory */
};

/* A few costs cannot be counted from outside Lua, such as that of keys made to collide in a hash table. A script
 * that takes over ten times longer than its count explains is abusing one, and is stopped by the clock. An honest unit
 * takes up to 20 ns, when the collector walks millions of scattered blocks. */
#define GRACE_SECONDS 10.0
#define SLOWEST_UNIT_SECONDS 200e-9
#define LOOK_SECONDS 0.05

/* The time of our own long computations does not count, since an emulator or a processor without fused
 * multiply-add can make them far slower than Lua. They pay at least this, or beat the pulse. */
#define LONG_COMPUTATION 1e6

_Thread_local Meter *meter_running;

_Noreturn void luaD_throw(lua_State *lua, int code); /* ldo.c */

static uint64_t scaled(const Meter *meter, double budget)
{
    return (uint64_t)fmin(budget * meter->options.budget_scale, 0x1p60);
}

void meter_start(Meter *meter, const SandboxOptions *options)
{
    *meter = (Meter){.options = *options, .place = "Lua"};
    if (!(options->budget_scale > 0))
        meter->options.budget_scale = 1;
    meter->work_limit = scaled(meter, WORK_BUDGET);
    meter->free_items = scaled(meter, FREE_ITEMS);
    meter->memory_limit = scaled(meter, MEMORY_BUDGET);
    meter->print_limit = scaled(meter, PRINT_BUDGET);
    meter->next_collection = meter->memory_limit / 4 * 3;
}

Meter *meter_of(lua_State *lua)
{
    void *meter = NULL;
    lua_getallocf(lua, &meter);
    return meter;
}

Meter *meter_enter(Meter *meter)
{
    Meter *outer = meter_running;
    meter_running = meter;
    meter->cpu_mark = -1;
    return outer;
}

static bool stop(Meter *meter, const Status *reason)
{
    if (!meter->stopped)
        meter->status = *reason;
    meter->stopped = true;
    meter->next_check = 0;
    return false;
}

static bool overspend(Meter *meter, const char *what)
{
    Status reason;
    status_set(&reason, ERROR_INPUT, "the script exceeds its budget of %s; --lua-budget raises it", what);
    return stop(meter, &reason);
}

static bool overspend_memory(Meter *meter, const char *what, uint64_t limit)
{
    char text[80];
    snprintf(text, sizeof text, "%s (%.4g MiB)", what, (double)limit / MEBIBYTE);
    return overspend(meter, text);
}

static bool look_at_clock(Meter *meter)
{
    const double now = system_seconds();
    if (now - meter->last_look < LOOK_SECONDS)
        return true;
    meter->last_look = now;

    const double cpu = system_thread_cpu_seconds();
    if (meter->cpu_mark >= 0)
        meter->cpu_seconds += cpu - meter->cpu_mark;
    meter->cpu_mark = cpu;
    const double grace = GRACE_SECONDS * meter->options.budget_scale;
    if (meter->cpu_seconds > fmax(grace, 1) + (double)meter->work * SLOWEST_UNIT_SECONDS)
        return overspend(meter, "time, being far slower than the work that it counts") ||
               fail_as(&meter->status, ERROR_HOST, ABOUT_NOTHING);

    Status reason = {0};
    meter->interrupted = !pulse_beat(meter->options.pulse, &reason);
    return !meter->interrupted || stop(meter, &reason);
}

static void plan_check(Meter *meter)
{
    const uint64_t left = meter->work_limit - meter->work;
    meter->next_check = meter->work + (left < METER_SLICE ? left + 1 : METER_SLICE);
}

bool meter_check(Meter *meter)
{
    if (meter->stopped)
        return false;
    if (meter->work > meter->work_limit)
        return overspend(meter, "work");
    plan_check(meter);
    return look_at_clock(meter);
}

void *meter_allocate(void *context, void *block, size_t old_size, size_t size)
{
    Meter *meter = context;
    if (size > old_size) {
        const uint64_t growth = size - old_size, limit = meter->memory_limit;
        if (growth > limit || meter->live + growth > limit) {
            overspend_memory(meter, "memory", limit);
            return NULL;
        }
        meter->work += BLOCK_WORK + growth / FRESH_BYTES_PER_UNIT;
    }
    void *moved = NULL;
    if (size == 0) {
        free(block);
    } else if (!(moved = realloc(block, size))) {
        stop(meter, &(Status){.kind = ERROR_HOST, .message = "the machine has no more memory for the script"});
        if (size > old_size)
            return NULL;
        moved = block; /* Lua relies on shrinking never to fail */
    }
    meter->live += (uint64_t)size - old_size;
    return moved;
}

/* Lua 5.1 lets garbage grow as large as the live data, and does not collect when an allocation fails. */
static void collect_near_limit(lua_State *lua, Meter *meter)
{
    meter->work += meter->live / COLLECTED_BYTES_PER_UNIT;
    lua_gc(lua, LUA_GCCOLLECT, 0);
    const uint64_t limit = meter->memory_limit, room = meter->live < limit ? limit - meter->live : 0;
    meter->next_collection = limit - room / 4 + (room < limit / 16 ? limit : 0);
}

void meter_hook(lua_State *lua, lua_Debug *where)
{
    (void)where;
    Meter *meter = meter_of(lua);
    if (!meter_spend(meter, METER_SLICE))
        meter_abort(lua);
    if (meter->live > meter->next_collection)
        collect_near_limit(lua, meter);
}

void meter_allow_string(lua_State *lua, Meter *meter, size_t length)
{
    if (length > meter->memory_limit / STRING_SHARE) {
        overspend_memory(meter, "memory for one string", meter->memory_limit / STRING_SHARE);
        meter_abort(lua);
    }
}

bool meter_script_frame(lua_State *lua, lua_Debug *frame)
{
    enum { DEEPEST = 8 };
    for (int level = 0; level < DEEPEST && lua_getstack(lua, level, frame); level++)
        if (lua_getinfo(lua, "Sl", frame) && frame->currentline > 0)
            return true;
    return false;
}

/* It poses as a lack of memory, the one error that skips xpcall's handler: inside a hook that handler would run
 * uncounted. Whoever catches it meets the hook again at the next instruction. */
void meter_abort(lua_State *lua)
{
    Meter *meter = meter_of(lua);
    lua_Debug frame;
    if (!meter->placed && meter_script_frame(lua, &frame))
        snprintf(meter->place, sizeof meter->place, "%s:%d", frame.short_src, frame.currentline);
    meter->placed = true;
    lua_sethook(lua, meter_hook, LUA_MASKCOUNT, 1);
    luaD_throw(lua, LUA_ERRMEM);
}

void sandbox_charge(lua_State *lua, double units)
{
    const double most = 0x1p61; /* more than any budget, and what a NaN costs */
    Meter *meter = meter_of(lua);
    if (!meter_spend(meter, units <= 0 ? 0 : (uint64_t)(units < most ? units : most)))
        meter_abort(lua);
    if (units >= LONG_COMPUTATION)
        meter->cpu_mark = -1;
}

void sandbox_excuse(lua_State *lua, size_t items, double units_to_come)
{
    Meter *meter = meter_of(lua);
    const uint64_t eligible = items < meter->free_items ? items : meter->free_items;
    const double most = (double)eligible * FREE_WORK_PER_ITEM;
    const uint64_t until = meter->work + (uint64_t)(units_to_come < most ? units_to_come : most);
    if (until > meter->excused_until) {
        const double owed = (double)(until - meter->excused_until);
        meter->work_limit += (uint64_t)(owed < most ? owed : most);
        meter->excused_until = until;
    }
    meter->free_items -= eligible;
}

static bool beat(void *context, Status *status)
{
    Meter *meter = context;
    meter->cpu_mark = -1;
    if (!meter->stopped && look_at_clock(meter))
        return true;
    *status = meter->status;
    return false;
}

Pulse sandbox_pulse(lua_State *lua)
{
    return (Pulse){beat, meter_of(lua)};
}

void sandbox_require_room(lua_State *lua, double bytes)
{
    Meter *meter = meter_of(lua);
    const double limit = (double)meter->memory_limit;
    if (bytes <= limit && (double)meter->live + bytes > limit)
        collect_near_limit(lua, meter);
    if (!((double)meter->live + bytes <= limit)) {
        overspend_memory(meter, "memory", meter->memory_limit);
        meter_abort(lua);
    }
}

void sandbox_ration(lua_State *lua, double share)
{
    Meter *meter = meter_of(lua);
    meter->work = meter->free_items = 0;
    meter->work_limit = scaled(meter, WORK_BUDGET * share);
    meter->cpu_seconds = 0;
    meter->cpu_mark = -1;
    if (!meter->stopped)
        plan_check(meter);
    /* Restarts the count, so that the verdict does not depend on what came before. */
    lua_sethook(lua, meter_hook, LUA_MASKCOUNT, METER_SLICE);
}
