/* Units, and the formulas for the time step and the softening. */
#include "nbody/model/formulas.h"

#include "common/base/array.h"
#include "nbody/units.h"
#include "nbody/workunit/language.h"

typedef struct {
    const char *name;
    double multiplier, divisor;
} Conversion;

static const Conversion conversions[] = {
    {"solarMassToMassUnit", 1, SOLAR_MASSES_PER_UNIT},
    {"massUnitToSolarMass", SOLAR_MASSES_PER_UNIT, 1},
    {"lightyearToKiloparsec", 0.000306599, 1},
    {"kiloparsecToLightyear", 3261.59, 1},
};

/* A number times one of these is in our units. */
static const struct {
    const char *name;
    double value;
} units[] = {{"kms", KM_PER_SECOND}, {"Msun", 1 / SOLAR_MASSES_PER_UNIT}, {"pc", 1e-3}, {"Myr", 1e-3}};

/* The key for item `index` of an array of doubles. */
#define ITEM(text, index) .name = (text), .type = KEY_NUMBER, .offset = (index) * sizeof(double)

static int push_result(lua_State *lua, double result)
{
    lua_pushnumber(lua, result);
    return 1;
}

static int convert(lua_State *lua)
{
    static const Key keys[] = {{ITEM("x", 0)}, {0}};
    const Conversion *conversion = lua_touserdata(lua, lua_upvalueindex(1));
    double x = 0;
    keys_positional(lua, conversion->name, keys, &x);
    return push_result(lua, x * conversion->multiplier / conversion->divisor);
}

static int calculate_timestep(lua_State *lua)
{
    static const Key keys[] = {{ITEM("mass", 0)}, {ITEM("radius", 1)}, {0}};
    double x[2] = {0};
    keys_positional(lua, "calculateTimestep", keys, x);
    return push_result(lua, formula_timestep(x[0], x[1]));
}

static int correct_timestep(lua_State *lua)
{
    static const Key keys[] = {{ITEM("time", 0)}, {ITEM("step", 1)}, {0}};
    double x[2] = {0};
    keys_positional(lua, "correctTimestep", keys, x);
    return push_result(lua, formula_correct_timestep(x[0], x[1]));
}

typedef struct {
    double count, old;
    PlummerPair pair;
} SofteningArguments;

/* Without `old`, one sphere gets the old rule. Two got the new one before 1.93, and get the old one since 1.94. */
static int calculate_eps2(lua_State *lua)
{
    static const Key one_sphere[] = {
        {KEY("n", NUMBER, SofteningArguments, count)},
        {KEY("a", NUMBER, SofteningArguments, pair.radius1)},
        {KEY("old", NUMBER, SofteningArguments, old), .flags = KEY_OPTIONAL},
        {0},
    };
    static const Key two_spheres[] = {
        {KEY("n", NUMBER, SofteningArguments, count)},
        {KEY("a1", NUMBER, SofteningArguments, pair.radius1)},
        {KEY("a2", NUMBER, SofteningArguments, pair.radius2)},
        {KEY("M1", NUMBER, SofteningArguments, pair.mass1)},
        {KEY("M2", NUMBER, SofteningArguments, pair.mass2)},
        {KEY("old", NUMBER, SofteningArguments, old), .flags = KEY_OPTIONAL},
        {0},
    };
    const char *what = "calculateEps2";
    const bool single = lua_gettop(lua) <= 3;
    const Rules rules = session_rules(lua);
    const Key *keys = single ? one_sphere : two_spheres;
    SofteningArguments arguments = {.old = single || rules >= RULES_1_95, .pair = {.radius2 = 1, .mass1 = 1}};
    const KeySet given = keys_positional(lua, what, keys, &arguments);

    if (!single && !keys_has(keys, given, "old"))
        session_note_call(lua, what, RULES_1_95);
    session_pay(lua, FORMULA_COST);
    double eps2 = 0;
    Status status = {0};
    const bool ok = formula_eps2(arguments.count, arguments.pair, trunc(arguments.old) != 0, &eps2, &status);
    session_require(lua, ok, what, &status);
    const int results = rules >= RULES_1_96 && !keys_has(keys, given, "old") ? 3 : 1;
    for (int i = 0; i < results; i++)
        lua_pushnumber(lua, eps2);
    return results;
}

static int plummer_timestep_integral(lua_State *lua)
{
    enum { RADIUS, SCALE, MASS, STEP, COUNT };
    static const Key keys[] = {
        {ITEM("smalla", RADIUS)},
        {ITEM("biga", SCALE)},
        {ITEM("Md", MASS)},
        {ITEM("step", STEP), .flags = KEY_OPTIONAL},
        {0},
    };
    const char *what = "plummerTimestepIntegral";
    double x[COUNT] = {[STEP] = 1e-5};
    keys_either(lua, what, keys, x);

    session_pay(lua, formula_plummer_mass_cost(x[RADIUS], x[STEP]));
    double enclosed = 0;
    Status status = {0};
    const bool ok = formula_plummer_mass(x[RADIUS], x[SCALE], x[MASS], x[STEP], &enclosed, sandbox_pulse(lua), &status);
    session_require(lua, ok, what, &status);
    return push_result(lua, enclosed);
}

void language_open_formulas(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"calculateTimestep", calculate_timestep},
        {"correctTimestep", correct_timestep},
        {"calculateEps2", calculate_eps2},
        {"plummerTimestepIntegral", plummer_timestep_integral},
        {0},
    };
    lua_pushvalue(lua, LUA_GLOBALSINDEX);
    luaL_register(lua, NULL, functions);
    for (size_t i = 0; i < COUNT_OF(conversions); i++)
        session_set_closure(lua, conversions[i].name, convert, &conversions[i]);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        lua_pushnumber(lua, units[i].value);
        lua_setfield(lua, -2, units[i].name);
    }
    lua_pop(lua, 1);
}
