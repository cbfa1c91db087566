#include "nbody/workunit/session.h"

#include <ctype.h>
#include <stdlib.h>
#include <time.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/base/system.h"
#include "common/lua/spelling.h"
#include "nbody/workunit/language.h"

static const char session_key = 0; /* its address is the session's key in the registry */

Session *session_of(lua_State *lua)
{
    lua_pushlightuserdata(lua, (void *)&session_key);
    lua_rawget(lua, LUA_REGISTRYINDEX);
    Session *session = lua_touserdata(lua, -1);
    lua_pop(lua, 1);
    return session;
}

void session_pay(lua_State *lua, double nanoseconds)
{
    sandbox_charge(lua, nanoseconds / SANDBOX_UNIT_NANOSECONDS);
}

void session_require(lua_State *lua, bool ok, const char *what, const Status *status)
{
    if (ok)
        return;
    Session *session = session_of(lua);
    session->lacked_file |= status->subject == ABOUT_OUTPUT;
    if (status->kind == ERROR_HOST && status->subject != ABOUT_OUTPUT)
        session->host_failure = *status;
    sandbox_raise(lua, "%s%s%s", what ? what : "", what ? ": " : "", status->message);
}

static bool blame(const Session *session, bool ok, Status *status)
{
    const bool host_failed = *session->host_failure.message;
    if (ok && host_failed)
        *status = session->host_failure;
    return (ok && !host_failed) ||
           fail_as(status, host_failed || session->lacked_file ? ERROR_HOST : ERROR_INPUT, ABOUT_NOTHING);
}

bool session_call(Session *session, SandboxTask *task, void *context, Status *status)
{
    return blame(session, sandbox_call(session->sandbox, task, context, status), status);
}

void session_set_closure(lua_State *lua, const char *name, lua_CFunction function, const void *row)
{
    lua_pushlightuserdata(lua, (void *)row);
    lua_pushcclosure(lua, function, 1);
    lua_setfield(lua, -2, name);
}

void session_push_function(lua_State *lua, const char *name)
{
    lua_getglobal(lua, name);
    if (lua_isfunction(lua, -1))
        return;
    Spelling spelling = {.word = name};
    spelling_consider_functions(&spelling, lua, LUA_GLOBALSINDEX, 0);
    if (spelling_if_close(&spelling))
        sandbox_raise(lua, "the workunit has no function %s; is '%.60s' a misspelling of it?", name, spelling.nearest);
    sandbox_raise(lua, "the workunit has no global function %s", name);
}

const void *session_result(lua_State *lua, const char *function, const ObjectType *type)
{
    const void *object = object_test(lua, -1, type);
    if (!object)
        sandbox_raise(lua, "%s must return a %s, not %s", function, type->name, object_type_name(lua, -1));
    return object;
}

static int get_time(lua_State *lua)
{
    enum { CLOCK_WORK = 15 };
    struct timespec now = {0};
    sandbox_charge(lua, CLOCK_WORK);
    timespec_get(&now, TIME_UTC);
    lua_pushnumber(lua, (double)now.tv_sec + 1e-9 * (double)now.tv_nsec);
    return 1;
}

static int make_folder(lua_State *lua)
{
    Status status = {0};
    session_require(lua, system_make_folders(luaL_checkstring(lua, 1), &status), "mkdir", &status);
    return 0;
}

static void set_number(lua_State *lua, const char *name, double value)
{
    lua_pushnumber(lua, value);
    lua_setglobal(lua, name);
}

static void set_boolean(lua_State *lua, const char *name, bool value)
{
    lua_pushboolean(lua, value);
    lua_setglobal(lua, name);
}

static void open_language(lua_State *lua, void *context)
{
    Session *session = context;
    lua_pushlightuserdata(lua, (void *)&session_key);
    lua_pushlightuserdata(lua, session);
    lua_rawset(lua, LUA_REGISTRYINDEX);

    language_open_seed(lua, session->input);
    set_number(lua, "NBODY_VERSION_MAJOR", DIALECT_MAJOR);
    set_number(lua, "NBODY_VERSION_MINOR", DIALECT_MINOR);
    lua_pushfstring(lua, "%d.%d", DIALECT_MAJOR, DIALECT_MINOR);
    lua_setglobal(lua, "NBODY_VERSION");
    set_boolean(lua, "isBOINCApplication", session->input->on_grid);
    set_boolean(lua, "isStandalone", !session->input->on_grid);
    lua_register(lua, "getTime", get_time);
    if (session->input->sandbox.debug_libraries)
        lua_register(lua, "mkdir", make_folder);

    object_register(lua, &context_type);
    object_register(lua, &histogram_type);
    language_open_potentials(lua, &session->types);
    language_open_dwarfs(lua);
    language_open_bodies(lua);
    language_open_orbits(lua);
    language_open_formulas(lua);
    language_open_coordinates(lua);
    language_open_parameters(lua);
}

/* Two integers, so "1.9" is older than "1.80". */
static bool parse_version(const char *text, long *major, long *minor)
{
    char *end = NULL;
    *major = strtol(text, &end, 10);
    if (end == text || *major < 0 || end[0] != '.' || !isdigit((unsigned char)end[1]))
        return false;
    *minor = strtol(end + 1, NULL, 10);
    return true;
}

static Rules declared_rules(lua_State *lua)
{
    long major = 0, minor = 0;

    lua_getglobal(lua, "nbodyMinVersion");
    const char *text = lua_isstring(lua, -1) ? lua_tostring(lua, -1) : luaL_typename(lua, -1);
    if (!lua_isnil(lua, -1) && !parse_version(text, &major, &minor))
        sandbox_raise(lua, "nbodyMinVersion must be a version such as \"1.80\", not %.60s", text);
    if (major > DIALECT_MAJOR || (major == DIALECT_MAJOR && minor > DIALECT_MINOR))
        sandbox_raise(lua, "nbodyMinVersion asks for version %.60s, but this program runs workunits up to %d.%d", text,
                      DIALECT_MAJOR, DIALECT_MINOR);
    lua_pop(lua, 1);
    return rules_of_version(major == DIALECT_MAJOR ? minor : 0);
}

Rules session_rules(lua_State *lua)
{
    const Session *session = session_of(lua);
    if (session->input_rules != RULES_UNSTATED)
        return session->input_rules;
    const Rules declared = session->file_has_run ? RULES_UNSTATED : declared_rules(lua);
    return declared > session->rules ? declared : session->rules;
}

void session_raise_rules(lua_State *lua, Rules rules)
{
    Session *session = session_of(lua);
    if (rules > session->rules)
        session->rules = rules;
    if (!session->early_call || session_rules(lua) < session->early_until)
        return;
    if (!sandbox_options(lua)->quiet)
        log_warning(
            "%s was called before NBodyCtx.create raised the rules to 1.%d, and so followed the older ones; set "
            "nbodyMinVersion to make them agree",
            session->early_call, (int)session_rules(lua));
    session->early_call = NULL;
}

void session_note_call(lua_State *lua, const char *what, Rules changes_at)
{
    Session *session = session_of(lua);
    if (session_rules(lua) < changes_at && (!session->early_call || changes_at < session->early_until)) {
        session->early_call = what;
        session->early_until = changes_at;
    }
}

static void finish_opening(lua_State *lua, void *context)
{
    Session *session = context;
    sandbox_options(lua)->quiet = session->input->sandbox.quiet;
    session->rules = session_rules(lua);
    session->file_has_run = true;
}

Session *session_open(const WorkunitInput *input, bool again, Status *status)
{
    Session *session = array_new(1, sizeof *session, "workunits", status);
    if (!session)
        return NULL;
    SandboxOptions options = input->sandbox;
    options.quiet = options.quiet || again;
    session->input = input;
    session->input_rules = input->rules;
    session->quiet_start = input->quiet_start;
    session->sandbox = sandbox_open(&options, status);
    if (session->sandbox && sandbox_call(session->sandbox, open_language, session, status) &&
        blame(session, sandbox_run(session->sandbox, input->script, input->parameters, input->parameter_count, status),
              status) &&
        sandbox_call(session->sandbox, finish_opening, session, status))
        return session;
    session_close(session);
    return NULL;
}

void session_close(Session *session)
{
    if (!session)
        return;
    sandbox_close(session->sandbox);
    field_cache_clear(&session->fields);
    free(session->track.frames);
    free(session->bodies.items);
    free(session->path);
    free(session);
}
