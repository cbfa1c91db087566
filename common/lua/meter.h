/* The budgets of one sandbox. Private to common/lua. */
#ifndef COMMON_LUA_METER_H
#define COMMON_LUA_METER_H

#include <lua.h>
#include <stdint.h>

#include "common/lua/options.h"

enum { METER_SLICE = 1000 }; /* instructions between calls of the hook, and units of work between checks */

typedef struct {
    SandboxOptions options;
    uint64_t work, next_check, work_limit;
    uint64_t free_items, excused_until; /* see sandbox_excuse */
    uint64_t live;                      /* the bytes that Lua has asked for, whatever malloc adds to them */
    uint64_t next_collection, memory_limit;
    uint64_t printed, print_limit;

    double last_look;             /* wall clock */
    double cpu_mark, cpu_seconds; /* the mark is negative while time does not count */

    bool stopped;     /* for good, with the reason in `status` */
    bool interrupted; /* by the pulse */
    Status status;
    char place[LUA_IDSIZE + 16]; /* the script's name; once it has been stopped, with the line if that is known */
    bool placed;
} Meter;

void meter_start(Meter *meter, const SandboxOptions *options);

/* Lua's allocator and its count hook. The allocator's context is the meter. */
void *meter_allocate(void *context, void *block, size_t old_size, size_t size);
void meter_hook(lua_State *lua, lua_Debug *where);

Meter *meter_of(lua_State *lua);

/* The meter of the script that this thread is running, or NULL: for wrapped functions that are given no state. */
extern _Thread_local Meter *meter_running;

/* Makes `meter` the running one, and returns the one to put back afterwards. */
Meter *meter_enter(Meter *meter);

bool meter_check(Meter *meter);

/* False once the script must stop. It never raises, and accepts NULL. */
static inline bool meter_spend(Meter *meter, uint64_t units)
{
    return !meter || (meter->work += units) < meter->next_check || meter_check(meter);
}

/* Raises unless a string may be that long. */
void meter_allow_string(lua_State *lua, Meter *meter, size_t length);

/* The innermost level of the stack that is script code, with its source and line. */
bool meter_script_frame(lua_State *lua, lua_Debug *frame);

/* Unwinds a stopped script in a way that it cannot catch for long. */
_Noreturn void meter_abort(lua_State *lua);

#endif
