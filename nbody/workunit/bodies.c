/* Body and the generators. */
#include "nbody/format/bodies.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "nbody/model/generator.h"
#include "nbody/workunit/language.h"

enum {
    BODY_WORK = 5,
    PUSH_WORK = 40,   /* with what the allocator charges */
    BODY_BYTES = 128, /* in Lua: the userdata and its place in an array */
    FILE_WORK = 10000,
    FILE_BYTES_PER_UNIT = 2,
};

static const Key body_keys[] = {
    {KEY("mass", NUMBER, Body, mass)},
    {KEY("position", OBJECT, Body, position), .object = &vector_type},
    {KEY("velocity", OBJECT, Body, velocity), .object = &vector_type},
    {KEY("ignore", BOOLEAN, Body, dark), .flags = KEY_OPTIONAL},
    {0},
};

static int create_body(lua_State *lua)
{
    Body body = {0};
    keys_either(lua, "Body.create", body_keys, &body);
    object_push(lua, &body_type, &body);
    sandbox_excuse(lua, 1, 0);
    return 1;
}

static const luaL_Reg body_functions[] = {{"create", create_body}, {0}};
const ObjectType body_type = {OBJECT("Body", Body), .fields = body_keys, .functions = body_functions};

/* The session's scratch array, emptied. */
static Bodies *scratch_bodies(lua_State *lua)
{
    Bodies *bodies = &session_of(lua)->bodies;
    free(bodies->items);
    *bodies = (Bodies){0};
    return bodies;
}

/* `work` is that of making them, before they go into Lua. */
static void pay_for_bodies(lua_State *lua, size_t count, double work)
{
    sandbox_require_room(lua, (double)count * (double)BODY_BYTES);
    sandbox_excuse(lua, count, work + (double)count * (double)PUSH_WORK);
    sandbox_charge(lua, work);
}

/* Moves the scratch array into a Lua array. */
static int push_bodies(lua_State *lua, const Bodies *bodies)
{
    lua_createtable(lua, (int)bodies->count, 0);
    for (size_t i = 0; i < bodies->count; i++) {
        sandbox_charge(lua, BODY_WORK);
        object_push(lua, &body_type, &bodies->items[i]);
        lua_rawseti(lua, -2, (int)i + 1);
    }
    scratch_bodies(lua);
    return 1;
}

typedef struct {
    Recipe recipe;
    DwarfObject components[2];
    Random *random;
} GeneratorArguments;

static const Key common_keys[] = {
    {KEY("nbody", NUMBER, GeneratorArguments, recipe.count)},
    {KEY("position", OBJECT, GeneratorArguments, recipe.position), .object = &vector_type},
    {KEY("velocity", OBJECT, GeneratorArguments, recipe.velocity), .object = &vector_type},
    {KEY("prng", REFERENCE, GeneratorArguments, random), .object = &random_type},
    {KEY("ignore", BOOLEAN, GeneratorArguments, recipe.dark), .flags = KEY_OPTIONAL},
    {KEY("quiet", BOOLEAN, GeneratorArguments, recipe.quiet), .flags = KEY_OPTIONAL},
};

enum { GENERATOR_KEYS = COUNT_OF(common_keys) + GENERATOR_MAX_KEYS + 4 };

static void keys_for(const Generator *generator, Key keys[GENERATOR_KEYS + 1])
{
    for (size_t i = 0; i < COUNT_OF(common_keys); i++)
        *keys++ = common_keys[i];
    for (size_t i = 0; generator->keys[i]; i++) {
        const size_t offset = offsetof(GeneratorArguments, recipe.numbers) + i * sizeof(double);
        *keys++ = (Key){.name = generator->keys[i], .type = KEY_NUMBER, .offset = offset};
    }
    if (generator->takes_components) {
        *keys++ = (Key){KEY("comp1", OBJECT, GeneratorArguments, components[0]), .object = &dwarf_type};
        *keys++ = (Key){KEY("comp2", OBJECT, GeneratorArguments, components[1]), .object = &dwarf_type};
        *keys++ = (Key){KEY("samplingBounds", NUMBERS, GeneratorArguments, recipe.bounds), .flags = KEY_OPTIONAL,
                        .least = 2, .most = 2};
    }
    if (generator->takes_light_count)
        *keys++ = (Key){KEY("nbody_baryon", NUMBER, GeneratorArguments, recipe.light_count), .flags = KEY_OPTIONAL};
    *keys = (Key){0};
}

static int generate(lua_State *lua)
{
    const Generator *generator = lua_touserdata(lua, lua_upvalueindex(1));
    Key keys[GENERATOR_KEYS + 1];
    keys_for(generator, keys);
    GeneratorArguments arguments = {.recipe = {.light_count = -1, .rules = session_rules(lua)}};
    keys_named(lua, generator->name, keys, &arguments);
    Recipe *recipe = &arguments.recipe;
    recipe->quiet |= session_of(lua)->quiet_start;
    session_of(lua)->has_generated = true;
    session_of(lua)->has_noisy_start |= !recipe->quiet;
    for (size_t i = 0; i < COUNT_OF(recipe->components); i++)
        recipe->components[i] = arguments.components[i].dwarf;

    /* The generator refuses other counts. */
    const bool countable = recipe->count >= 0 && recipe->count <= (double)MAX_BODIES;
    const double work = generator_cost(generator, recipe) / SANDBOX_UNIT_NANOSECONDS;
    pay_for_bodies(lua, countable ? (size_t)recipe->count : 0, work);
    Bodies *bodies = scratch_bodies(lua);
    Status status = {0};
    session_require(lua, generator_run(generator, recipe, arguments.random, bodies, sandbox_pulse(lua), &status), NULL,
                    &status);
    return push_bodies(lua, bodies);
}

static int read_bodies(lua_State *lua)
{
    static const Key keys[] = {{.name = "body_file", .type = KEY_STRING}, {0}};
    const char *what = "manual_bodies", *name = NULL;
    keys_named(lua, what, keys, (void *)&name);
    session_note_call(lua, what, RULES_1_96);
    sandbox_charge(lua, FILE_WORK);
    const Text *text = body_file_text(lua, what, name);

    Session *session = session_of(lua);
    Bodies *bodies = scratch_bodies(lua);
    Status status = {0};
    const double work = (double)text->size / (double)FILE_BYTES_PER_UNIT;
    digest_bytes(&session->files, text->data, text->size);
    const char *columns = session->input->body_files->columns;
    if (columns)
        digest_string(&session->files, columns);
    const bool parsed = bodies_parse(bodies, text, columns, session_rules(lua), &status);
    pay_for_bodies(lua, parsed ? bodies->count : 0, work);
    session_require(lua, parsed, what, &status);
    return push_bodies(lua, bodies);
}

static void set_generator(lua_State *lua, const char *name, const char *alias, lua_CFunction function, const void *row)
{
    session_set_closure(lua, name, function, row);
    lua_getfield(lua, -1, name);
    lua_setglobal(lua, alias);
}

void language_open_bodies(lua_State *lua)
{
    object_register(lua, &body_type);
    lua_newtable(lua);
    for (size_t i = 0; i < generator_count; i++)
        set_generator(lua, generators[i].name, generators[i].alias, generate, &generators[i]);
    set_generator(lua, "manual_bodies", "generatemanualbodies", read_bodies, NULL);
    lua_setglobal(lua, "predefinedModels");
}

static size_t count_bodies(lua_State *lua, int first)
{
    size_t count = 0;
    for (int index = first; index <= lua_gettop(lua); index++) {
        if (!lua_istable(lua, index))
            sandbox_raise(lua, "makeBodies must return arrays of Body, but result %d is %s", index - first + 1,
                          object_type_name(lua, index));
        count += size_min(lua_objlen(lua, index), MAX_BODIES + 1);
        if (count > MAX_BODIES)
            sandbox_raise(lua, "makeBodies returned more than the limit of %d bodies", MAX_BODIES);
    }
    if (count == 0)
        sandbox_raise(lua, "makeBodies returned no bodies");
    return count;
}

void bodies_gather(lua_State *lua, int first, Bodies *out)
{
    luaL_checkstack(lua, 4, "too many arrays of bodies");
    const size_t count = count_bodies(lua, first);
    sandbox_require_room(lua, (double)count * sizeof(Body));
    Status status = {0};
    out->items = array_new(count, sizeof(Body), "bodies", &status);
    session_require(lua, out->items, "makeBodies", &status);

    for (int index = lua_gettop(lua); index >= first; index--) {
        /* A collection may have cleared a weak table since it was counted. */
        const size_t length = size_min(lua_objlen(lua, index), count - out->count);
        for (size_t i = 1; i <= length; i++) {
            sandbox_charge(lua, BODY_WORK);
            lua_rawgeti(lua, index, (int)i);
            const Body *body = object_test(lua, -1, &body_type);
            if (!body)
                sandbox_raise(lua, "makeBodies: item %zu of result %d is %s, not a Body", i, index - first + 1,
                              object_type_name(lua, -1));
            out->items[out->count++] = *body;
            lua_pop(lua, 1);
        }
    }
    if (out->count < count)
        sandbox_raise(lua, "makeBodies returned an array that has lost some of its bodies");
}
