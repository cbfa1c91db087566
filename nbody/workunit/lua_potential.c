/* A potential written in Lua. It must be pure, so it does not matter which state serves which body. */
#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "nbody/failure.h"
#include "nbody/workunit/language.h"

/* Each state's share of the budgets, which cannot depend on their number if all hosts are to agree; and each
 * call's share of that state's work. */
#define STATE_SHARE (1.0 / 8)
#define CALL_SHARE 0.08

typedef struct {
    unsigned count;
    Session *sessions[];
} LuaPotential;

static void keep_function(lua_State *lua, void *context)
{
    (void)context;
    SandboxOptions *options = sandbox_options(lua);
    const bool quiet = options->quiet;
    options->quiet = true; /* the set-up has called it already */
    session_push_function(lua, "makePotential");
    lua_call(lua, 0, 1);
    if (!lua_isfunction(lua, -1))
        sandbox_raise(lua, "makePotential returned a function at first, but %s in a fresh state",
                      object_type_name(lua, -1));
    lua_setfield(lua, LUA_REGISTRYINDEX, LUA_POTENTIAL_KEY);

    /* From here on it runs on other threads. */
    options->quiet = quiet;
    session_of(lua)->input = NULL;
}

typedef struct {
    double clock;
    const Vec3 *at;
    Vec3 *out;
    size_t count;
} Queries;

static double component(lua_State *lua, int index, Vec3 at)
{
    const double value = lua_tonumber(lua, index);
    if ((value == 0 && !lua_isnumber(lua, index)) || !isfinite(value))
        sandbox_raise(lua, "it must return three finite numbers, but at (%g, %g, %g) one is %s", maths_canonical(at.x),
                      maths_canonical(at.y), maths_canonical(at.z),
                      lua_isnumber(lua, index) ? lua_tostring(lua, index) : object_type_name(lua, index));
    return value;
}

/* The function is at that index, from the bottom. */
static Vec3 ask(lua_State *lua, int function, double clock, Vec3 at)
{
    lua_pushvalue(lua, function);
    lua_pushnumber(lua, at.x);
    lua_pushnumber(lua, at.y);
    lua_pushnumber(lua, at.z);
    lua_pushnumber(lua, clock);
    lua_call(lua, 4, 3);
    Vec3 answer;
    answer.x = component(lua, -3, at);
    answer.y = component(lua, -2, at);
    answer.z = component(lua, -1, at);
    lua_pop(lua, 3);
    return answer;
}

static void answer_queries(lua_State *lua, void *context)
{
    const Queries *queries = context;
    lua_getfield(lua, LUA_REGISTRYINDEX, LUA_POTENTIAL_KEY);
    for (size_t i = 0; i < queries->count; i++) {
        sandbox_ration(lua, CALL_SHARE);
        queries->out[i] = ask(lua, 1, queries->clock, queries->at[i]);
    }
}

static bool accelerate(void *context, unsigned worker, double clock, const Vec3 *at, size_t count, Vec3 *out,
                       Status *status)
{
    const LuaPotential *potential = context;
    return session_call(potential->sessions[worker], answer_queries, &(Queries){clock, at, out, count}, status) ||
           fail_within(status, "the potential function") || fail_as(status, ERROR_POINT, ABOUT_LUA_POTENTIAL);
}

static void close_states(void *context)
{
    LuaPotential *potential = context;
    for (unsigned i = 0; potential && i < potential->count; i++)
        session_close(potential->sessions[i]);
    free(potential);
}

bool lua_potential_open(HostField *field, const WorkunitInput *input, unsigned workers, Status *status)
{
    WorkunitInput share = *input;
    share.sandbox.budget_scale = STATE_SHARE * (input->sandbox.budget_scale > 0 ? input->sandbox.budget_scale : 1);

    LuaPotential *potential = array_new(1, sizeof *potential + workers * sizeof(Session *), "Lua potentials", status);
    bool ok = potential != NULL;
    while (ok && potential->count < workers) {
        Session *session = session_open(&share, true, status);
        potential->sessions[potential->count++] = session;
        ok = session && session_call(session, keep_function, NULL, status);
    }
    if (ok)
        *field = (HostField){accelerate, close_states, potential};
    else
        close_states(potential);
    return ok || fail_as(status, ERROR_POINT, ABOUT_LUA_POTENTIAL);
}

/* ---- For the orbit functions, in the state that calls them ---- */

static int answer_here(lua_State *lua)
{
    const Queries *queries = lua_touserdata(lua, 2);
    for (size_t i = 0; i < queries->count; i++)
        queries->out[i] = ask(lua, 1, queries->clock, queries->at[i]);
    return 0;
}

/* An error must not jump over the orbit's own code, which holds memory and files. */
static bool accelerate_here(void *context, unsigned worker, double clock, const Vec3 *at, size_t count, Vec3 *out,
                            Status *status)
{
    (void)worker;
    lua_State *lua = context;
    lua_pushvalue(lua, -2);
    lua_pushvalue(lua, -2);
    lua_pushlightuserdata(lua, &(Queries){clock, at, out, count});
    if (lua_pcall(lua, 2, 0, 0) == 0)
        return true;
    status_set(status, ERROR_INPUT, "the potential function: %s",
               lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "it raised an error");
    lua_pop(lua, 1);
    return false;
}

HostField lua_potential_borrow(lua_State *lua)
{
    lua_pushcfunction(lua, answer_here);
    lua_insert(lua, -2);
    return (HostField){.accelerate = accelerate_here, .context = lua};
}
