/* A Lua 5.1 state for a stranger's script: no files, processes, environment or byte code, and counted budgets.
 * It has the mathematical globals, Vector and DSFMT. One thread at a time may use it.
 *
 * Lua reports errors by longjmp, and even pushing a string can raise one, so all use of the state goes inside a
 * task. A task, like any function that Lua calls, must not hold memory or files across a call that may raise. */
#ifndef COMMON_LUA_SANDBOX_H
#define COMMON_LUA_SANDBOX_H

#include <lauxlib.h>
#include <lua.h>

#include "common/lua/options.h"
#include "common/text/text.h"

typedef struct Sandbox Sandbox;
typedef void SandboxTask(lua_State *lua, void *context);

/* The options are copied. NULL on failure. */
Sandbox *sandbox_open(const SandboxOptions *options, Status *status);
void sandbox_close(Sandbox *sandbox);

/* Runs `task` on an empty stack. A Lua error, a spent budget or a request to stop becomes the status. */
bool sandbox_call(Sandbox *sandbox, SandboxTask *task, void *context, Status *status);

/* Runs a script, with these strings as its `...`. */
bool sandbox_run(Sandbox *sandbox, const Text *script, const char *const *arguments, size_t count, Status *status);

/* The state's own copy of its options. `quiet` may be changed between calls. */
SandboxOptions *sandbox_options(lua_State *lua);

/* Raises a Lua error that starts with the file and line of the innermost script code. */
_Noreturn void sandbox_raise(lua_State *lua, const char *format, ...) PRINTF_LIKE(2);

/* The rate for compiled code: that of the slower Lua instructions. */
#define SANDBOX_UNIT_NANOSECONDS 12.0

/* Counts work against the budget, and raises if it is spent. A unit is about one Lua instruction.
 * A costly function pays in advance. */
void sandbox_charge(lua_State *lua, double units);

/* Work that yields something is free, up to 500 units for each of the first ten million items. That lets a large
 * honest script finish without giving an endless loop more time. It covers what was spent since the last call, and
 * what the caller is about to pay. */
void sandbox_excuse(lua_State *lua, size_t items, double units_to_come);

/* The pulse for a long function that Lua has called. It never raises; once it has failed, the script is over, and
 * sandbox_call reports that failure in place of whatever error the function raises. */
Pulse sandbox_pulse(lua_State *lua);

/* Raises unless the memory budget has room for that many more bytes. */
void sandbox_require_room(lua_State *lua, double bytes);

/* From now on the script may do that share of the work budget, whatever it has done so far. */
void sandbox_ration(lua_State *lua, double share);

/* The line that sets `key = ...` in the call that is being made, or 0 if there is none in sight. */
int sandbox_line_of_key(lua_State *lua, const char *key);

#endif
