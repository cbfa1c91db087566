/* The Lua form: a script that leaves the workunit in its globals. */
#include "common/base/array.h"
#include "common/base/log.h"
#include "common/lua/keys.h"
#include "common/text/number.h"
#include "separation/input/forms.h"

enum { DEFAULT_CONVOLVE = 120 };

typedef struct {
    Background background;
    double r0;
} BackgroundTable;

typedef struct {
    double min[AXES], max[AXES], steps[AXES];
} AreaTable;

static const Key background_keys[] = {
    {KEY("epsilon", NUMBER, BackgroundTable, background.halo_weight)},
    {KEY("q", NUMBER, BackgroundTable, background.q)},
    {KEY("r0", NUMBER, BackgroundTable, r0), .flags = KEY_OPTIONAL},
    {KEY("innerPower", NUMBER, BackgroundTable, background.inner_power), .flags = KEY_OPTIONAL},
    {KEY("outerPower", NUMBER, BackgroundTable, background.outer_power), .flags = KEY_OPTIONAL},
    {KEY("a", NUMBER, BackgroundTable, background.a), .flags = KEY_OPTIONAL},
    {KEY("b", NUMBER, BackgroundTable, background.b), .flags = KEY_OPTIONAL},
    {KEY("c", NUMBER, BackgroundTable, background.c), .flags = KEY_OPTIONAL},
    {0},
};

/* In the order of the command line. */
static const Key stream_keys[] = {
    {KEY("epsilon", NUMBER, Stream, epsilon)},
    {KEY("mu", NUMBER, Stream, mu)},
    {KEY("r", NUMBER, Stream, r)},
    {KEY("theta", NUMBER, Stream, theta)},
    {KEY("phi", NUMBER, Stream, phi)},
    {KEY("sigma", NUMBER, Stream, sigma)},
    {0},
};

static const Key area_keys[] = {
    {KEY("r_min", NUMBER, AreaTable, min[AXIS_DISTANCE])},     {KEY("r_max", NUMBER, AreaTable, max[AXIS_DISTANCE])},
    {KEY("r_steps", NUMBER, AreaTable, steps[AXIS_DISTANCE])}, {KEY("mu_min", NUMBER, AreaTable, min[AXIS_MU])},
    {KEY("mu_max", NUMBER, AreaTable, max[AXIS_MU])},          {KEY("mu_steps", NUMBER, AreaTable, steps[AXIS_MU])},
    {KEY("nu_min", NUMBER, AreaTable, min[AXIS_NU])},          {KEY("nu_max", NUMBER, AreaTable, max[AXIS_NU])},
    {KEY("nu_steps", NUMBER, AreaTable, steps[AXIS_NU])},      {0},
};

/* What it allocates goes straight into `file`, so an error cannot lose it. */
typedef struct {
    ParameterFile *file;
    const char *name;
    Status *status;
    bool ok;
} Reader;

static void set_field(lua_State *lua, const char *name, double value)
{
    lua_pushnumber(lua, value);
    lua_setfield(lua, -2, name);
}

static double mapped_number(lua_State *lua, int place)
{
    lua_rawgeti(lua, 1, place);
    if (!lua_isnumber(lua, -1))
        sandbox_raise(lua, "defaultArgMapping: found a %s as entry %d, expected a number", luaL_typename(lua, -1),
                      place);
    const double value = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    return value;
}

static int default_arg_mapping(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    const size_t count = lua_objlen(lua, 1);
    if (count % STREAM_PARAMETERS != BACKGROUND_PARAMETERS || count > MAX_PARAMETERS)
        sandbox_raise(lua, "defaultArgMapping: found %zu entries, expected 2 and then 6 for each of at most %d streams",
                      count, MAX_STREAMS);
    sandbox_charge(lua, 30.0 * (double)count);
    lua_newtable(lua);
    set_field(lua, "q", mapped_number(lua, 1));
    set_field(lua, "epsilon", mapped_number(lua, 2));
    set_field(lua, "r0", HALO_RADIUS);
    set_field(lua, "innerPower", 1.0);
    set_field(lua, "outerPower", 1.0);
    lua_setglobal(lua, "background");
    lua_newtable(lua);
    for (int stream = 1, place = BACKGROUND_PARAMETERS + 1; place <= (int)count; stream++) {
        lua_newtable(lua);
        for (const Key *key = stream_keys; key->name; key++)
            set_field(lua, key->name, mapped_number(lua, place++));
        lua_rawseti(lua, -2, stream);
    }
    lua_setglobal(lua, "streams");
    return 0;
}

static void preset_globals(lua_State *lua, void *context)
{
    (void)context;
    lua_pushvalue(lua, LUA_GLOBALSINDEX);
    set_field(lua, "convolve", DEFAULT_CONVOLVE);
    set_field(lua, "sun_r0", SUN_DISTANCE);
    lua_register(lua, "defaultArgMapping", default_arg_mapping);
}

/* Puts the place where the script sets that name before the message. */
static bool at_key(const Reader *reader, lua_State *lua, const char *key)
{
    const int line = sandbox_line_of_key(lua, key);
    return line > 0 ? fail_within(reader->status, "%s:%d", reader->name, line)
                    : fail_within(reader->status, "%s", reader->name);
}

static bool push_global(const Reader *reader, lua_State *lua, const char *name, int type)
{
    lua_getglobal(lua, name);
    if (lua_type(lua, -1) == type)
        return true;
    status_set(reader->status, ERROR_INPUT, "found %s for '%s', expected a %s",
               lua_isnil(lua, -1) ? "nothing" : luaL_typename(lua, -1), name, lua_typename(lua, type));
    return at_key(reader, lua, name);
}

static bool read_numbers(const Reader *reader, lua_State *lua)
{
    Survey *survey = &reader->file->survey;
    if (!push_global(reader, lua, "wedge", LUA_TNUMBER) || !push_global(reader, lua, "convolve", LUA_TNUMBER) ||
        !push_global(reader, lua, "sun_r0", LUA_TNUMBER))
        return false;
    if (lua_tonumber(lua, -1) != SUN_DISTANCE)
        log_warning("%s: sun_r0 = %g has no effect; the Sun is always %g kpc from the centre", reader->name,
                    lua_tonumber(lua, -1), SUN_DISTANCE);
    return (survey_set_wedge(survey, lua_tonumber(lua, -3), reader->status) || at_key(reader, lua, "wedge")) &&
           (survey_set_convolve(survey, lua_tonumber(lua, -2), reader->status) || at_key(reader, lua, "convolve"));
}

static bool read_background(const Reader *reader, lua_State *lua)
{
    BackgroundTable table = {.background = {.inner_power = 1.0, .outer_power = 1.0}, .r0 = HALO_RADIUS};
    if (!push_global(reader, lua, "background", LUA_TTABLE))
        return false;
    keys_read(lua, lua_gettop(lua), "background", background_keys, &table);
    if (table.r0 != HALO_RADIUS)
        log_warning("%s: r0 = %g has no effect; the halo's scale radius is always %g", reader->name, table.r0,
                    HALO_RADIUS);
    reader->file->model.background = table.background;
    return true;
}

/* Leaves the array on the stack. A table with other keys would otherwise pass for a shorter array. */
static bool push_array(const Reader *reader, lua_State *lua, const char *name, size_t least, size_t most, size_t *count)
{
    if (!push_global(reader, lua, name, LUA_TTABLE))
        return false;
    *count = lua_objlen(lua, -1);
    size_t entries = 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        entries++;
    if (entries != *count)
        status_set(reader->status, ERROR_INPUT, "found other keys than 1, 2, ... in '%s', expected an array of tables",
                   name);
    else if (*count < least || *count > most)
        status_set(reader->status, ERROR_INPUT, "found %zu entries in '%s', expected %zu to %zu", *count, name, least,
                   most);
    else
        return true;
    return at_key(reader, lua, name);
}

static bool read_entry(const Reader *reader, lua_State *lua, const char *array, size_t index, const Key *keys,
                       void *out)
{
    char what[64];
    snprintf(what, sizeof what, "%s[%zu]", array, index + 1);
    lua_rawgeti(lua, -1, (int)index + 1);
    if (!lua_istable(lua, -1)) {
        status_set(reader->status, ERROR_INPUT, "found a %s as %s, expected a table", luaL_typename(lua, -1), what);
        return at_key(reader, lua, array);
    }
    keys_read(lua, lua_gettop(lua), what, keys, out);
    lua_pop(lua, 1);
    return true;
}

static bool read_streams(const Reader *reader, lua_State *lua)
{
    Model *model = &reader->file->model;
    if (!push_array(reader, lua, "streams", 0, MAX_STREAMS, &model->stream_count) ||
        !(model->streams = array_new(model->stream_count, sizeof(Stream), "streams", reader->status)))
        return false;
    for (size_t j = 0; j < model->stream_count; j++)
        if (!read_entry(reader, lua, "streams", j, stream_keys, &model->streams[j]))
            return false;
    return true;
}

static bool read_areas(const Reader *reader, lua_State *lua)
{
    Survey *survey = &reader->file->survey;
    if (!push_array(reader, lua, "area", 1, MAX_AREAS, &survey->area_count) ||
        !(survey->areas = array_new(survey->area_count, sizeof(Area), "areas", reader->status)))
        return false;
    for (size_t i = 0; i < survey->area_count; i++) {
        AreaTable table;
        if (!read_entry(reader, lua, "area", i, area_keys, &table))
            return false;
        for (int axis = 0; axis < AXES; axis++)
            if (!area_set_range(&survey->areas[i], axis, table.min[axis], table.max[axis], table.steps[axis],
                                reader->status)) {
                status_prefix(reader->status, "area[%zu]", i + 1);
                return at_key(reader, lua, "area");
            }
    }
    return true;
}

static void read_globals(lua_State *lua, void *context)
{
    Reader *reader = context;
    reader->ok = read_numbers(reader, lua) && read_background(reader, lua) && read_streams(reader, lua) &&
                 read_areas(reader, lua);
}

bool lua_form_parse(ParameterFile *out, const Text *text, const SandboxOptions *options, const char *const *arguments,
                    size_t argument_count, Status *status)
{
    Reader reader = {.file = out, .name = text->name, .status = status};
    Sandbox *sandbox = sandbox_open(options, status);
    if (!sandbox)
        return false;
    const bool ran = sandbox_call(sandbox, preset_globals, NULL, status) &&
                     sandbox_run(sandbox, text, arguments, argument_count, status) &&
                     sandbox_call(sandbox, read_globals, &reader, status);
    sandbox_close(sandbox);
    return ran && reader.ok;
}

static void write_table(FILE *out, const char *before, const Key *keys, const void *base, const char *after)
{
    fputs(before, out);
    for (const Key *key = keys; key->name; key++)
        fprintf(out, "%s %s = %s", key == keys ? "{" : ",", key->name,
                number_format(*(const double *)((const char *)base + key->offset)).text);
    fprintf(out, " }%s\n", after);
}

void lua_form_write(FILE *out, const Survey *survey, const Model *model)
{
    fprintf(out, "wedge = %d\nconvolve = %u\n\n", survey->wedge, (unsigned)survey->convolve);
    write_table(out, "background = ", background_keys, &(BackgroundTable){model->background, HALO_RADIUS}, "");
    fputs("\nstreams = {\n", out);
    for (size_t j = 0; j < model->stream_count; j++)
        write_table(out, "   ", stream_keys, &model->streams[j], ",");
    fputs("}\n\narea = {\n", out);
    for (size_t i = 0; i < survey->area_count; i++) {
        AreaTable table;
        for (int axis = 0; axis < AXES; axis++) {
            const Range range = survey->areas[i].ranges[axis];
            table.min[axis] = range.min;
            table.max[axis] = range.max;
            table.steps[axis] = range.steps;
        }
        write_table(out, "   ", area_keys, &table, ",");
    }
    fputs("}\n", out);
}
