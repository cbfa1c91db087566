/* declareParameters: names, units, defaults and ranges for the script's arguments. */
#include <string.h>

#include "common/text/columns.h"
#include "common/text/number.h"
#include "nbody/failure.h"
#include "nbody/workunit/language.h"

#define WHAT "declareParameters"

/* Tables of points and logs have columns with these names, and --vary has the last. */
static const char reserved[] = "evaluation|likelihood|stage|seed|all";

typedef struct {
    const char *name, *unit;
    double value, least, most;
    bool is_log;
} Entry;

static const Key keys[] = {
    {KEY("name", STRING, Entry, name)},
    {KEY("unit", STRING, Entry, unit), .flags = KEY_OPTIONAL},
    {KEY("default", NUMBER, Entry, value), .flags = KEY_OPTIONAL},
    {KEY("min", NUMBER, Entry, least), .flags = KEY_OPTIONAL},
    {KEY("max", NUMBER, Entry, most), .flags = KEY_OPTIONAL},
    {KEY("log", BOOLEAN, Entry, is_log), .flags = KEY_OPTIONAL},
    {0},
};

static bool is_name(const char *name)
{
    size_t length = 0;
    while (char_is_letter(name[length]) || (length > 0 && (char_is_digit(name[length]) || name[length] == '_')))
        length++;
    return length > 0 && length < PARAMETER_NAME_SIZE && !name[length];
}

static bool check_entry(const Entry *entry, KeySet given, const Declarations *earlier, Status *status)
{
    const bool has_range = keys_has(keys, given, "min");
    if (!is_name(entry->name) || name_among(span_of(entry->name), reserved))
        return fail(status, "a name is a letter and then up to %d letters, digits and underscores, other than %s",
                    PARAMETER_NAME_SIZE - 2, reserved);
    for (size_t i = 0; i < earlier->count; i++)
        if (name_equals(span_of(entry->name), span_of(earlier->items[i].name)))
            return fail(status, "a table could not tell it from '%s'", earlier->items[i].name);
    if (strlen(entry->unit) >= PARAMETER_UNIT_SIZE)
        return fail(status, "a unit has at most %d bytes", PARAMETER_UNIT_SIZE - 1);
    if (keys_has(keys, given, "default") && !isfinite(entry->value))
        return fail(status, "its default must be finite");
    if (has_range != keys_has(keys, given, "max") ||
        (has_range && !(entry->least < entry->most && isfinite(entry->most - entry->least))))
        return fail(status, "give both min and max or neither; they must be finite, and min the smaller");
    return !(entry->is_log && has_range && entry->least <= 0) || fail(status, "with log, min must be greater than 0");
}

/* The entry is on top of the stack. */
static void declare(lua_State *lua, Declarations *declared)
{
    char what[64];
    snprintf(what, sizeof what, WHAT ": entry %zu", declared->count + 1);
    Entry entry = {.name = "", .unit = "", .value = NAN};
    const KeySet given = keys_mixed(lua, -1, what, keys, &entry);
    Status status = {0};
    if (!check_entry(&entry, given, declared, &status))
        sandbox_raise(lua, "%s, '%.60s': %s", what, entry.name, status.message);

    FitParameter *parameter = &declared->items[declared->count++];
    *parameter = (FitParameter){
        .value = entry.value, .varies = true, .least = entry.least, .most = entry.most, .is_log = entry.is_log};
    snprintf(parameter->name, sizeof parameter->name, "%s", entry.name);
    snprintf(parameter->unit, sizeof parameter->unit, "%s", entry.unit);
}

static int refuse_unknown_name(lua_State *lua)
{
    sandbox_raise(lua, "no parameter is declared with the name '%.60s'",
                  lua_isstring(lua, 2) ? lua_tostring(lua, 2) : "?");
}

static void push_values(lua_State *lua, const Declarations *declared, const WorkunitInput *input)
{
    if (input->parameter_count > declared->count)
        sandbox_raise(lua, WHAT ": found %zu search parameters, expected at most %zu", input->parameter_count,
                      declared->count);
    lua_newtable(lua);
    for (size_t i = 0; i < declared->count; i++) {
        double value = declared->items[i].value;
        if ((i < input->parameter_count && !number_parse(span_of(input->parameters[i]), &value)) || !isfinite(value))
            sandbox_raise(lua, WHAT ": parameter %zu (%s) needs a finite number", i + 1, declared->items[i].name);
        lua_pushnumber(lua, value);
        lua_setfield(lua, -2, declared->items[i].name);
    }
    lua_newtable(lua);
    lua_pushcfunction(lua, refuse_unknown_name);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
}

static int declare_parameters(lua_State *lua)
{
    Session *session = session_of(lua);
    Declarations declared = {0};
    size_t count = 0;

    if (session->file_has_run || session->has_declared)
        sandbox_raise(lua, WHAT " must be called once, and outside the functions that the program calls");
    if (lua_gettop(lua) != 1 || !lua_istable(lua, 1))
        sandbox_raise(lua, WHAT " takes one list, as in " WHAT "{ { name = \"age\", default = 4 }, ... }");
    for (lua_pushnil(lua); count <= MAX_DECLARED && lua_next(lua, 1); lua_pop(lua, 1))
        count++;
    if (count == 0 || count > MAX_DECLARED || count != lua_objlen(lua, 1))
        sandbox_raise(lua, WHAT " takes a list of 1 to %d entries, whose order is that of the command line",
                      MAX_DECLARED);
    while (declared.count < count) {
        lua_settop(lua, 1);
        lua_rawgeti(lua, 1, (int)declared.count + 1);
        declare(lua, &declared);
    }
    session->has_declared = true;
    if (session->input->declarations) {
        *session->input->declarations = declared;
        sandbox_raise(lua, "the declarations are all that was wanted");
    }
    push_values(lua, &declared, session->input);
    return 1;
}

void language_open_parameters(lua_State *lua)
{
    lua_register(lua, WHAT, declare_parameters);
}

/* Other scripts are spared the extra evaluation, which a trusted one could notice. */
bool workunit_declarations(Declarations *out, const WorkunitInput *input, Status *status)
{
    WorkunitInput probe = *input;
    out->count = 0;
    if (!strstr(input->script->data, WHAT))
        return true;
    probe.declarations = out;
    probe.sandbox.quiet = true;
    Session *session = session_open(&probe, true, status);
    const bool ok = session || (out->count > 0 && status->kind != ERROR_STOPPED);
    session_close(session);
    if (ok)
        *status = (Status){0};
    return ok || fail_as(status, ERROR_POINT, ABOUT_WORKUNIT);
}
