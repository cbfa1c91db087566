/* Dwarf, and the formulas that take one. */
#include "nbody/model/dwarf_formulas.h"
#include "nbody/workunit/language.h"

static const Key dwarf_fields[] = {
    {KEY("type", STRING, DwarfObject, type), .flags = KEY_READ_ONLY},
    {KEY("mass", NUMBER, DwarfObject, dwarf.value[DWARF_MASS])},
    {KEY("scaleLength", NUMBER, DwarfObject, dwarf.value[DWARF_SCALE_LENGTH])},
    {0},
};

const ObjectType dwarf_type = {OBJECT("Dwarf", DwarfObject), .fields = dwarf_fields};

static int create_dwarf(lua_State *lua)
{
    enum { CREATE_WORK = 40 };
    const DwarfKind *kind = lua_touserdata(lua, lua_upvalueindex(1));
    char what[64];
    snprintf(what, sizeof what, "Dwarf.%s", kind->name);
    sandbox_charge(lua, CREATE_WORK);

    Key keys[DWARF_KEY_COUNT] = {0};
    for (int i = 0; kind->keys[i] != DWARF_END; i++) {
        const size_t offset = offsetof(DwarfObject, dwarf.value) + kind->keys[i] * sizeof(double);
        keys[i] = (Key){.name = dwarf_key_names[kind->keys[i]],
                        .type = KEY_NUMBER,
                        .offset = offset,
                        .flags = kind->keys[i] == DWARF_RCUT ? KEY_OPTIONAL : 0};
    }
    DwarfObject object = {.dwarf.kind = kind, .type = kind->name};
    keys_named(lua, what, keys, &object);
    Status status = {0};
    session_require(lua, session_rules(lua) < RULES_1_96 || dwarf_check(&object.dwarf, &status), what, &status);
    object_push(lua, &dwarf_type, &object);
    return 1;
}

static void set_dwarf_constructors(lua_State *lua)
{
    for (size_t i = 0; i < dwarf_kind_count; i++)
        session_set_closure(lua, dwarf_kinds[i].name, create_dwarf, &dwarf_kinds[i]);
}

typedef struct {
    DwarfObject components[2];
    double light_count, count;
} FormulaArguments;

#define COMPONENT(name, index) KEY(name, OBJECT, FormulaArguments, components[index]), .object = &dwarf_type
#define COUNT(name, member) KEY(name, NUMBER, FormulaArguments, member)

static void take_pair(lua_State *lua, const FormulaArguments *arguments, Dwarf pair[2])
{
    for (int i = 0; i < 2; i++) {
        pair[i] = arguments->components[i].dwarf;
        session_pay(lua, formula_dwarf_cost(&pair[i]));
    }
}

static int calculate_eps2(lua_State *lua)
{
    static const Key one[] = {{COMPONENT("comp", 0)}, {COUNT("nbody", count)}, {0}};
    static const Key two[] = {{COMPONENT("comp1", 0)},
                              {COMPONENT("comp2", 1)},
                              {COUNT("nbody_baryon", light_count)},
                              {COUNT("nbody", count)},
                              {0}};
    const char *what = "calculateEps2Dwarf";
    const bool single = lua_gettop(lua) <= 2;
    FormulaArguments arguments = {0};
    keys_positional(lua, what, single ? one : two, &arguments);
    if (single)
        arguments.components[1] = arguments.components[0];
    Dwarf pair[2];
    take_pair(lua, &arguments, pair);

    double eps2[3] = {0};
    Status status = {0};
    const bool ok = single ? formula_dwarf_eps2(pair, arguments.count, eps2, &status)
                           : formula_pair_eps2(pair, arguments.light_count, arguments.count, eps2, &status);
    session_require(lua, ok, what, &status);
    const int results = single ? 1 : 3;
    for (int i = 0; i < results; i++)
        lua_pushnumber(lua, eps2[i]);
    return results;
}

static int calculate_timestep(lua_State *lua)
{
    static const Key keys[] = {{COMPONENT("comp1", 0)}, {COMPONENT("comp2", 1)}, {0}};
    const char *what = "calculateTimestepMixedDwarf";
    FormulaArguments arguments = {0};
    keys_positional(lua, what, keys, &arguments);
    Dwarf pair[2];
    take_pair(lua, &arguments, pair);

    double step = 0;
    Status status = {0};
    session_require(lua, formula_pair_timestep(pair, &step, &status), what, &status);
    lua_pushnumber(lua, step);
    return 1;
}

void language_open_dwarfs(lua_State *lua)
{
    object_register(lua, &dwarf_type);
    lua_getglobal(lua, dwarf_type.name);
    set_dwarf_constructors(lua);
    lua_newtable(lua);
    set_dwarf_constructors(lua);
    lua_setglobal(lua, "dwarfModels");
    lua_pop(lua, 1);

    lua_register(lua, "calculateEps2Dwarf", calculate_eps2);
    lua_register(lua, "calculateTimestepMixedDwarf", calculate_timestep);
}
