/* The global functions and constants of mathematics. */
#include "common/maths/maths.h"

#include <limits.h>

#include "common/base/array.h"
#include "common/lua/library.h"

static double sqr(double x)
{
    return x * x;
}

static double cube(double x)
{
    return x * x * x;
}

static double rsqrt(double x)
{
    return 1 / sqrt(x);
}

static double sin_pi(double x)
{
    return maths_sin(PI * x);
}

static double cos_pi(double x)
{
    return maths_cos(PI * x);
}

static double tan_pi(double x)
{
    return maths_tan(PI * x);
}

static double scale_by_power_of_two(double x, double exponent)
{
    const double beyond_any = 1e4;
    return isnan(exponent) ? exponent : ldexp(x, (int)fmax(-beyond_any, fmin(exponent, beyond_any)));
}

enum { CHEAP = 4, COSTLY = 30, VERY_COSTLY = 100 };

typedef struct {
    const char *name;
    int work;
    double (*unary)(double);
    double (*binary)(double, double);
} Function;

static const Function functions[] = {
    {"sin", COSTLY, .unary = maths_sin},
    {"cos", COSTLY, .unary = maths_cos},
    {"tan", COSTLY, .unary = maths_tan},
    {"asin", COSTLY, .unary = maths_asin},
    {"acos", COSTLY, .unary = maths_acos},
    {"atan", COSTLY, .unary = maths_atan},
    {"sinh", COSTLY, .unary = maths_sinh},
    {"cosh", COSTLY, .unary = maths_cosh},
    {"tanh", COSTLY, .unary = maths_tanh},
    {"sinpi", COSTLY, .unary = sin_pi},
    {"cospi", COSTLY, .unary = cos_pi},
    {"tanpi", COSTLY, .unary = tan_pi},
    {"exp", COSTLY, .unary = maths_exp},
    {"exp2", COSTLY, .unary = maths_exp2},
    {"exp10", COSTLY, .unary = maths_exp10},
    {"log", COSTLY, .unary = maths_log},
    {"log10", COSTLY, .unary = maths_log10},
    {"sqrt", CHEAP, .unary = sqrt},
    {"rsqrt", CHEAP, .unary = rsqrt},
    {"sqr", CHEAP, .unary = sqr},
    {"cube", CHEAP, .unary = cube},
    {"fabs", CHEAP, .unary = fabs},
    {"floor", CHEAP, .unary = floor},
    {"ceil", CHEAP, .unary = ceil},
    {"d2r", CHEAP, .unary = maths_radians},
    {"r2d", CHEAP, .unary = maths_degrees},
    {"pow", COSTLY, .binary = maths_pow},
    {"hypot", COSTLY, .binary = maths_hypot},
    {"atan2", COSTLY, .binary = maths_atan2},
    {"fmod", VERY_COSTLY, .binary = fmod},
    {"ldexp", CHEAP, .binary = scale_by_power_of_two},
};

static const struct {
    const char *name;
    double value;
} constants[] = {
    {"pi", PI},
    {"pi2", 2 * PI},
    {"pi_2", PI / 2},
    {"pi_4", PI / 4},
    {"pi_4_3", 4.1887902047863909846},
    {"pi_2_3", 2.0943951023931954923},
    {"pi_3_2", 4.7123889803846898577},
    {"sqrt_2pi", 2.5066282746310005024},
    {"ee", 2.7182818284590452354},
    {"log2e", 1.4426950408889634074},
    {"log10e", 0.43429448190325182765},
    {"ln2", 0.69314718055994530942},
    {"ln10", 2.3025850929940456840},
    {"sqrt2", 1.4142135623730950488},
};

static int call_function(lua_State *lua)
{
    const Function *function = lua_touserdata(lua, lua_upvalueindex(1));
    if (lua_gettop(lua) != (function->unary ? 1 : 2))
        sandbox_raise(lua, "%s takes %s, not %d", function->name, function->unary ? "one argument" : "two arguments",
                      lua_gettop(lua));
    sandbox_charge(lua, function->work);
    const double x = luaL_checknumber(lua, 1);
    lua_pushnumber(lua, function->unary ? function->unary(x) : function->binary(x, luaL_checknumber(lua, 2)));
    return 1;
}

/* The array of f(t[i], ...), for the function at index 1 and the `lists` tables after it. */
static int apply_across(lua_State *lua, int lists)
{
    if (lua_gettop(lua) != lists + 1)
        sandbox_raise(lua, "expected a function and %s", lists == 1 ? "one table" : "two tables");
    luaL_checktype(lua, 1, LUA_TFUNCTION);
    size_t count = INT_MAX - 1;
    for (int list = 2; list <= lists + 1; list++) {
        luaL_checktype(lua, list, LUA_TTABLE);
        count = size_min(count, lua_objlen(lua, list));
    }
    lua_newtable(lua);
    for (int i = 1; i <= (int)count; i++) {
        sandbox_charge(lua, COSTLY);
        lua_pushvalue(lua, 1);
        for (int list = 2; list <= lists + 1; list++)
            lua_rawgeti(lua, list, i);
        lua_call(lua, lists, 1);
        lua_rawseti(lua, -2, i);
    }
    return 1;
}

static int map(lua_State *lua)
{
    return apply_across(lua, 1);
}

static int zip_with(lua_State *lua)
{
    return apply_across(lua, 2);
}

static int fold_left(lua_State *lua)
{
    if (lua_gettop(lua) != 3)
        sandbox_raise(lua, "foldl takes a function, a starting value and a table");
    luaL_checktype(lua, 1, LUA_TFUNCTION);
    luaL_checktype(lua, 3, LUA_TTABLE);
    const int count = (int)size_min(lua_objlen(lua, 3), INT_MAX - 1);
    for (int i = 1; i <= count; i++) {
        sandbox_charge(lua, COSTLY);
        lua_pushvalue(lua, 1);
        lua_pushvalue(lua, 2);
        lua_rawgeti(lua, 3, i);
        lua_call(lua, 2, 1);
        lua_replace(lua, 2);
    }
    lua_settop(lua, 2);
    return 1;
}

void library_open_maths(lua_State *lua)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        lua_pushlightuserdata(lua, (void *)&functions[i]);
        lua_pushcclosure(lua, call_function, 1);
        lua_setglobal(lua, functions[i].name);
    }
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        lua_pushnumber(lua, constants[i].value);
        lua_setglobal(lua, constants[i].name);
    }
    lua_register(lua, "map", map);
    lua_register(lua, "zipWith", zip_with);
    lua_register(lua, "foldl", fold_left);
}
