#include "common/maths/random.h"
#include "common/base/system.h"

#include <limits.h>

#include "common/lua/object.h"

_Static_assert(_Alignof(Random) <= _Alignof(double), "an object has only a double's alignment");

static Random *generator(lua_State *lua)
{
    return object_check(lua, 1, &random_type);
}

static int create(lua_State *lua)
{
    enum { SEEDING_WORK = 1000 };
    if (lua_gettop(lua) > 1)
        sandbox_raise(lua, "DSFMT.create takes a seed, or nothing");
    const uint32_t seed = lua_isnoneornil(lua, 1) ? system_random_seed() : random_seed_of(luaL_checknumber(lua, 1));
    sandbox_charge(lua, SEEDING_WORK);
    random_start(object_push(lua, &random_type, NULL), seed);
    return 1;
}

#define DEFINE_DRAW(name)                                                                                              \
    static int draw_##name(lua_State *lua)                                                                             \
    {                                                                                                                  \
        lua_pushnumber(lua, random_##name(generator(lua)));                                                            \
        return 1;                                                                                                      \
    }

DEFINE_DRAW(one_to_two)
DEFINE_DRAW(close_open)
DEFINE_DRAW(open_close)
DEFINE_DRAW(open_open)

static int draw_between(lua_State *lua)
{
    if (lua_gettop(lua) == 1)
        return draw_open_open(lua);
    Random *random = generator(lua);
    if (lua_gettop(lua) != 3)
        sandbox_raise(lua, "a DSFMT's random takes two bounds, or none");
    const double low = luaL_checknumber(lua, 2), high = luaL_checknumber(lua, 3);
    lua_pushnumber(lua, random_between(random, low, high));
    return 1;
}

static int draw_boolean(lua_State *lua)
{
    lua_pushboolean(lua, random_open_open(generator(lua)) > 0.5);
    return 1;
}

static int draw_item(lua_State *lua)
{
    Random *random = generator(lua);
    luaL_checktype(lua, 2, LUA_TTABLE);
    const double index = random_between(random, 1, (double)lua_objlen(lua, 2) + 1);
    lua_rawgeti(lua, 2, (int)fmin(index, INT_MAX));
    return 1;
}

static int draw_cube_point(lua_State *lua)
{
    return vector_push(lua, random_cube_point(generator(lua)));
}

/* Not isotropic, as in the stock client: no point of the cube is rejected. */
static int draw_vector(lua_State *lua)
{
    Random *random = generator(lua);
    const double length = luaL_optnumber(lua, 2, 1);
    const Vec3 point = random_cube_point(random);
    return vector_push(lua, vec3_scale(length / vec3_length(point), point));
}

static int draw_unit_vector(lua_State *lua)
{
    lua_settop(lua, 1);
    return draw_vector(lua);
}

static const luaL_Reg functions[] = {
    {"create", create},
    {"genrandClose1Open2", draw_one_to_two},
    {"genrandCloseOpen", draw_close_open},
    {"genrandOpenClose", draw_open_close},
    {"genrandOpenOpen", draw_open_open},
    {"random", draw_between},
    {"randomBool", draw_boolean},
    {"randomListItem", draw_item},
    {"randomUnitPoint", draw_cube_point},
    {"randomUnitVector", draw_unit_vector},
    {"randomVector", draw_vector},
    {0},
};

const ObjectType random_type = {OBJECT("DSFMT", Random), .functions = functions};
