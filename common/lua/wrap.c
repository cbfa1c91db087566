/* Where cmake/Lua.cmake sends some of the calls that Lua's own object files make. Calls from our code are not
 * redirected, so each wrapper reaches the real function under its plain name. */
#include <lauxlib.h>
#include <stdarg.h>
#include <string.h>

#include "common/lua/meter.h"
#include "common/maths/maths.h"

/* Lua 5.1's internals. Its last release was in 2012, so they will not change. */
int luaD_precall(lua_State *lua, void *function, int results);
_Noreturn void luaD_throw(lua_State *lua, int code);
const void *luaT_gettm(void *metatable, int event, void *name);
int luaO_str2d(const char *text, lua_Number *number);
void *luaS_newlstr(lua_State *lua, const char *text, size_t length);

/* What each costs, in units of about one instruction. */
enum { ITEM = 3, CALL = 6, FUNCTION = 30, CONVERSION = 80, THROW = 150, BYTES_PER_UNIT = 8 };

#define WRAP(Result, name, ...)                                                                                        \
    Result __wrap_##name(__VA_ARGS__);                                                                                 \
    Result __wrap_##name(__VA_ARGS__)

static void charge(lua_State *lua, uint64_t units)
{
    if (!meter_spend(meter_running, units))
        meter_abort(lua);
}

/* The same bits everywhere: `^`, constant folding included, and the debug library `math`. */

#define WRAP_UNARY(name)                                                                                               \
    WRAP(double, name, double x)                                                                                       \
    {                                                                                                                  \
        meter_spend(meter_running, FUNCTION);                                                                          \
        return maths_##name(x);                                                                                        \
    }

WRAP_UNARY(acos)
WRAP_UNARY(asin)
WRAP_UNARY(atan)
WRAP_UNARY(cos)
WRAP_UNARY(cosh)
WRAP_UNARY(exp)
WRAP_UNARY(log)
WRAP_UNARY(log10)
WRAP_UNARY(sin)
WRAP_UNARY(sinh)
WRAP_UNARY(tan)
WRAP_UNARY(tanh)

WRAP(double, atan2, double y, double x)
{
    meter_spend(meter_running, FUNCTION);
    return maths_atan2(y, x);
}

WRAP(double, pow, double x, double y)
{
    meter_spend(meter_running, FUNCTION);
    return maths_pow(x, y);
}

/* Lua's formats each hold one conversion, at their end, and its buffers are large enough for any. */
static int format_one(char *out, const char *format, va_list arguments)
{
    const bool real = strchr("eEfgG", format[strlen(format) - 1]) != NULL;
    const int length =
        real ? sprintf(out, format, maths_canonical(va_arg(arguments, double))) : vsprintf(out, format, arguments);
    meter_spend(meter_running, CONVERSION + ITEM * (uint64_t)length);
    return length;
}

WRAP(int, sprintf, char *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = format_one(out, format, arguments);
    va_end(arguments);
    return length;
}

/* What sprintf becomes in a hardened build. */
WRAP(int, __sprintf_chk, char *out, int flag, size_t size, const char *format, ...)
{
    (void)flag, (void)size;
    va_list arguments;
    va_start(arguments, format);
    const int length = format_one(out, format, arguments);
    va_end(arguments);
    return length;
}

/* Processors disagree about converting a number that does not fit; this is x86-64's answer. */
WRAP(lua_Integer, lua_tointeger, lua_State *lua, int index)
{
    const double number = lua_tonumber(lua, index);
    return fabs(number) < -(double)PTRDIFF_MIN ? (lua_Integer)number : PTRDIFF_MIN;
}

/* Instructions that can take long. The first two cannot raise, so they cut a stopped script's work short. */

WRAP(int, strcoll, const char *a, const char *b)
{
    if (meter_running && meter_running->stopped)
        return 0;
    meter_spend(meter_running, ITEM + strlen(a) / BYTES_PER_UNIT);
    return strcmp(a, b); /* whatever the locale */
}

WRAP(int, luaO_str2d, const char *text, lua_Number *number)
{
    if (meter_running && meter_running->stopped)
        return 0;
    meter_spend(meter_running, FUNCTION + strlen(text));
    return luaO_str2d(text, number);
}

WRAP(void *, luaS_newlstr, lua_State *lua, const char *text, size_t length)
{
    enum { LONGEST_MESSAGE = 64 }; /* Lua makes its own error messages where nothing may raise */
    if (length > LONGEST_MESSAGE && meter_running) {
        meter_allow_string(lua, meter_running, length);
        charge(lua, length / BYTES_PER_UNIT);
    }
    meter_spend(meter_running, CALL);
    return luaS_newlstr(lua, text, length);
}

WRAP(int, luaD_precall, lua_State *lua, void *function, int results)
{
    meter_spend(meter_running, CALL);
    return luaD_precall(lua, function, results);
}

/* One instruction may follow a chain of a hundred metatables. */
WRAP(const void *, luaT_gettm, void *metatable, int event, void *name)
{
    meter_spend(meter_running, ITEM);
    return luaT_gettm(metatable, event, name);
}

WRAP(void, luaD_throw, lua_State *lua, int code)
{
    meter_spend(meter_running, THROW);
    luaD_throw(lua, code);
}

/* Every loop in the base, table and string libraries makes one of these calls; patterns aside, for which see
 * pattern.c. */

WRAP(void, lua_rawgeti, lua_State *lua, int index, int n)
{
    charge(lua, CALL);
    lua_rawgeti(lua, index, n);
}

WRAP(int, lua_next, lua_State *lua, int index)
{
    charge(lua, CALL);
    return lua_next(lua, index);
}

WRAP(void, luaL_addlstring, luaL_Buffer *buffer, const char *text, size_t length)
{
    charge(buffer->L, 1 + length / 2);
    luaL_addlstring(buffer, text, length);
}

/* A function that does not ask for the length scans for the end, as tonumber does. */
WRAP(const char *, luaL_checklstring, lua_State *lua, int argument, size_t *length)
{
    const char *text = luaL_checklstring(lua, argument, length);
    if (!length)
        charge(lua, lua_objlen(lua, argument) / 2);
    return text;
}

WRAP(int, lua_checkstack, lua_State *lua, int count)
{
    const int fits = count >= 0 && lua_checkstack(lua, count);
    meter_spend(meter_running, fits ? (uint64_t)count : 0);
    return fits;
}

/* A coroutine counts its instructions afresh, so it pays for a first slice that the hook may never see. */
WRAP(lua_State *, lua_newthread, lua_State *lua)
{
    charge(lua, METER_SLICE);
    return lua_newthread(lua);
}

WRAP(int, lua_gc, lua_State *lua, int request, int amount)
{
    enum { USUAL_PERCENTAGE = 200 };
    if (request == LUA_GCSETPAUSE || request == LUA_GCSETSTEPMUL)
        return USUAL_PERCENTAGE; /* not obeyed: they could make every allocation cost a whole collection */
    if (meter_running && (request == LUA_GCCOLLECT || request == LUA_GCSTEP))
        charge(lua, meter_running->live / BYTES_PER_UNIT);
    return lua_gc(lua, request, request == LUA_GCSTEP ? 0 : amount);
}
