/* argSeed. To hold it against assignments it is kept out of the table of globals, whose metatable supplies it. */
#include <string.h>

#include "nbody/workunit/language.h"

#define SEED_NAME "argSeed"

/* The upvalues of each function here. */
#define SEED lua_upvalueindex(1)
#define GLOBALS lua_upvalueindex(2)
#define ORIGINAL lua_upvalueindex(3)

/* Whether the first two arguments are the globals and that name. */
static bool asks_for_seed(lua_State *lua)
{
    return lua_rawequal(lua, 1, GLOBALS) && lua_type(lua, 2) == LUA_TSTRING &&
           lua_objlen(lua, 2) == strlen(SEED_NAME) && strcmp(lua_tostring(lua, 2), SEED_NAME) == 0;
}

/* It serves as rawget, and as __index. */
static int get(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_checkany(lua, 2);
    lua_settop(lua, 2);
    if (asks_for_seed(lua))
        lua_pushvalue(lua, SEED);
    else
        lua_rawget(lua, 1);
    return 1;
}

/* It serves as rawset, and as __newindex. */
static int set(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_checkany(lua, 3);
    lua_settop(lua, 3);
    if (!asks_for_seed(lua))
        lua_rawset(lua, 1);
    lua_settop(lua, 1);
    return 1;
}

static int set_metatable(lua_State *lua)
{
    if (lua_rawequal(lua, 1, GLOBALS))
        sandbox_raise(lua, "with --override-seed, the metatable of _G cannot be changed");
    lua_pushvalue(lua, ORIGINAL);
    lua_insert(lua, 1);
    lua_call(lua, lua_gettop(lua) - 1, 1);
    return 1;
}

/* Pushes it too. */
static void replace(lua_State *lua, const char *name, lua_CFunction function, uint32_t seed)
{
    lua_pushnumber(lua, seed);
    lua_pushvalue(lua, LUA_GLOBALSINDEX);
    lua_getglobal(lua, name);
    lua_pushcclosure(lua, function, 3);
    lua_pushvalue(lua, -1);
    lua_setglobal(lua, name);
}

void language_open_seed(lua_State *lua, const WorkunitInput *input)
{
    if (!input->override_seed) {
        lua_pushnumber(lua, input->seed);
        lua_setglobal(lua, SEED_NAME);
        return;
    }
    lua_newtable(lua);
    replace(lua, "rawget", get, input->seed);
    lua_setfield(lua, -2, "__index");
    replace(lua, "rawset", set, input->seed);
    lua_setfield(lua, -2, "__newindex");
    replace(lua, "setmetatable", set_metatable, input->seed);
    lua_setfield(lua, -2, "__metatable"); /* any value will hide the metatable from getmetatable */
    lua_setmetatable(lua, LUA_GLOBALSINDEX);
}
