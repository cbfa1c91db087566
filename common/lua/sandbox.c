#include "common/lua/sandbox.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/lua/library.h"
#include "common/lua/meter.h"
#include "common/lua/object.h"
#include "common/lua/spelling.h"
#include "common/maths/maths.h"

struct Sandbox {
    Meter meter;
    lua_State *lua;
};

typedef struct {
    SandboxTask *task;
    void *context;
} Call;

static int run_task(lua_State *lua)
{
    const Call *call = lua_touserdata(lua, 1);
    lua_settop(lua, 0);
    call->task(lua, call->context);
    return 0;
}

static void explain_failure(const Sandbox *sandbox, Status *status)
{
    const Meter *meter = &sandbox->meter;
    lua_State *lua = sandbox->lua;
    if (meter->interrupted) {
        *status = meter->status;
    } else if (meter->stopped) {
        *status = meter->status;
        status_prefix(status, "%s", meter->place);
    } else if (lua_type(lua, -1) == LUA_TNUMBER) {
        status_set(status, ERROR_INPUT, "%s: error %g", meter->place, maths_canonical(lua_tonumber(lua, -1)));
    } else if (lua_type(lua, -1) != LUA_TSTRING) {
        status_set(status, ERROR_INPUT, "%s: the script raised a %s as an error", meter->place, luaL_typename(lua, -1));
    } else {
        status_set(status, ERROR_INPUT, "%s", lua_tostring(lua, -1));
        const char *meant = spelling_of_missing_function(lua, status->message);
        if (meant)
            status_set(status, ERROR_INPUT, "%s; did you mean '%.60s'?", status->message, meant);
        else if (strstr(status->message, "global 'math' (a nil value)"))
            status_set(status, ERROR_INPUT, "%s; its functions are globals here, as in sqrt(2)", status->message);
    }
}

bool sandbox_call(Sandbox *sandbox, SandboxTask *task, void *context, Status *status)
{
    lua_State *lua = sandbox->lua;
    Call call = {task, context};
    Meter *outer = meter_enter(&sandbox->meter);
    const bool ok = !sandbox->meter.stopped && lua_cpcall(lua, run_task, &call) == 0 && !sandbox->meter.stopped;
    meter_running = outer;

    if (!ok)
        explain_failure(sandbox, status);
    lua_settop(lua, 0);
    return ok;
}

/* 0.1 * 10 rounds to 1, so the remainder is 0 unless the product is fused with the subtraction. */
static void check_arithmetic(lua_State *lua)
{
    static const char probe[] = "local a = 1 return a % 0.1";
    if (library_compile(lua, probe, sizeof probe - 1, "=probe") != 0)
        lua_error(lua);
    lua_call(lua, 0, 1);
    if (lua_tonumber(lua, -1) != 0)
        sandbox_raise(lua, "this build's Lua has fused arithmetic, so its results would differ from other machines'; "
                           "rebuild with -DHALOSTREAM_LUA_SOURCE");
}

static void furnish(lua_State *lua, void *context)
{
    (void)context;
    check_arithmetic(lua);
    library_open_standard(lua);
    library_open_maths(lua);
    object_register(lua, &vector_type);
    object_register(lua, &random_type);
}

Sandbox *sandbox_open(const SandboxOptions *options, Status *status)
{
    Sandbox *sandbox = array_new(1, sizeof *sandbox, "Lua states", status);
    if (!sandbox)
        return NULL;
    meter_start(&sandbox->meter, options);
    sandbox->lua = lua_newstate(meter_allocate, &sandbox->meter);
    if (sandbox->lua) {
        lua_sethook(sandbox->lua, meter_hook, LUA_MASKCOUNT, METER_SLICE);
        if (sandbox_call(sandbox, furnish, NULL, status))
            return sandbox;
    } else {
        explain_failure(sandbox, status);
    }
    sandbox_close(sandbox);
    return NULL;
}

void sandbox_close(Sandbox *sandbox)
{
    if (!sandbox)
        return;
    if (sandbox->lua)
        lua_close(sandbox->lua);
    free(sandbox);
}

typedef struct {
    const Text *text;
    const char *const *arguments;
    size_t count;
} Script;

static void run_script(lua_State *lua, void *context)
{
    const Script *script = context;
    const char *text = script->text->data;
    const char *name = lua_pushfstring(lua, "@%s", script->text->name);

    lua_pushlstring(lua, text, script->text->size); /* for sandbox_line_of_key */
    lua_setfield(lua, LUA_REGISTRYINDEX, name);

    const size_t shebang = text[0] == '#' ? strcspn(text, "\n") : 0;
    if (library_compile(lua, text + shebang, script->text->size - shebang, name) != 0)
        lua_error(lua);
    if (script->count > LUAI_MAXCSTACK || !lua_checkstack(lua, (int)script->count))
        sandbox_raise(lua, "%zu parameters are more than a script can take", script->count);
    for (size_t i = 0; i < script->count; i++)
        lua_pushstring(lua, script->arguments[i]);
    lua_call(lua, (int)script->count, 0);
}

bool sandbox_run(Sandbox *sandbox, const Text *script, const char *const *arguments, size_t count, Status *status)
{
    const size_t length = strlen(script->name), skipped = length - size_min(length, LUA_IDSIZE);
    snprintf(sandbox->meter.place, sizeof sandbox->meter.place, "%s%s", skipped ? "..." : "", script->name + skipped);
    return sandbox_call(sandbox, run_script, &(Script){script, arguments, count}, status);
}

SandboxOptions *sandbox_options(lua_State *lua)
{
    return &meter_of(lua)->options;
}

void sandbox_raise(lua_State *lua, const char *format, ...)
{
    enum { RAISE_WORK = 300 };
    Status status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(status.message, sizeof status.message, format, arguments);
    va_end(arguments);

    sandbox_charge(lua, RAISE_WORK);
    luaL_checkstack(lua, 4, "to report an error");
    lua_Debug frame;
    if (meter_script_frame(lua, &frame))
        lua_pushfstring(lua, "%s:%d: %s", frame.short_src, frame.currentline, status.message);
    else
        lua_pushfstring(lua, "%s: %s", meter_of(lua)->place, status.message);
    lua_error(lua);
    abort(); /* not reached */
}

/* Whether `key =` starts at `at`, as a whole word. */
static bool sets_key(const char *start, const char *at, const char *key, size_t length)
{
    if (strncmp(at, key, length) != 0 || (at > start && (isalnum((unsigned char)at[-1]) || at[-1] == '_')))
        return false;
    at += length + strspn(at + length, " \t");
    return at[0] == '=' && at[1] != '=';
}

int sandbox_line_of_key(lua_State *lua, const char *key)
{
    enum { LONGEST_CALL = 100, LONGEST_KEY = 64 };
    const size_t length = strlen(key);
    lua_Debug frame;
    if (length == 0 || length > LONGEST_KEY || !meter_script_frame(lua, &frame) || frame.source[0] != '@')
        return 0;
    lua_getfield(lua, LUA_REGISTRYINDEX, frame.source);
    size_t size = 0;
    const char *start = lua_tolstring(lua, -1, &size);
    lua_pop(lua, 1); /* the registry keeps it */
    sandbox_charge(lua, (double)size);

    int line = 1;
    for (const char *at = start; at && *at && line < frame.currentline + LONGEST_CALL; line += *at++ == '\n')
        if (line >= frame.currentline && sets_key(start, at, key, length))
            return line;
    return 0;
}
