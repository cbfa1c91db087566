#include "common/lua/keys.h"

#include <string.h>

#include "common/lua/object.h"
#include "common/lua/spelling.h"
#include "common/maths/maths.h"

enum { KEY_WORK = 12 };

/* Any NUMBER_ARRAY. */
typedef struct {
    size_t count;
    double items[];
} Numbers;

const Key *keys_find(const Key *keys, const char *name)
{
    for (const Key *key = keys; key && key->name; key++)
        if (key->name[0] == name[0] && strcmp(key->name, name) == 0)
            return key;
    return NULL;
}

bool keys_has(const Key *keys, KeySet set, const char *name)
{
    const Key *key = keys_find(keys, name);
    return key && (set >> (key - keys) & 1);
}

static void require(lua_State *lua, bool ok, int index, const char *what, const Key *key, const char *expected)
{
    if (!ok)
        sandbox_raise(lua, "%s: '%s' must be a %s, not %s", what, key->name, expected, object_type_name(lua, index));
}

int keys_choose(lua_State *lua, const char *what, const char *word, const Choices *choices)
{
    Spelling spelling = {.word = word};
    if (choices->former_first && strcmp(word, choices->former_first) == 0)
        return 0;
    for (int i = 0; i < choices->count; i++) {
        sandbox_charge(lua, SPELLING_WORK);
        spelling_consider(&spelling, choices->name(i));
        if (spelling.distance == 0)
            return i;
    }
    sandbox_raise(lua, "unknown %s '%.60s'; did you mean '%s'?", what, word, spelling.nearest);
}

static void store_numbers(lua_State *lua, int index, const char *what, const Key *key, size_t *length, double *items)
{
    if ((key->flags & KEY_OR_NUMBER) && lua_isnumber(lua, index)) {
        *length = 1;
        items[0] = lua_tonumber(lua, index);
        return;
    }
    require(lua, lua_istable(lua, index), index, what, key,
            key->flags & KEY_OR_NUMBER ? "number or a table of numbers" : "table of numbers");
    const size_t count = lua_objlen(lua, index);
    if (count < key->least || count > key->most)
        sandbox_raise(lua, "%s: '%s' must hold %s%zu numbers, not %zu", what, key->name,
                      key->least == key->most ? ""
                      : count < key->least    ? "at least "
                                              : "at most ",
                      count < key->least ? key->least : key->most, count);
    sandbox_charge(lua, (double)count);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(lua, index, (int)i + 1);
        if (!lua_isnumber(lua, -1))
            sandbox_raise(lua, "%s: entry %zu of '%s' must be a number, not %s", what, i + 1, key->name,
                          object_type_name(lua, -1));
        items[i] = lua_tonumber(lua, -1);
        lua_pop(lua, 1);
    }
    *length = count;
}

static void store_vector(lua_State *lua, int index, const char *what, const Key *key, Vec3 *vector)
{
    const Vec3 *given = object_test(lua, index, &vector_type);
    size_t length;
    double parts[3] = {0};
    if (!given)
        store_numbers(lua, index, what, &(Key){.name = key->name, .least = 3, .most = 3}, &length, parts);
    *vector = given ? *given : vec3(parts[0], parts[1], parts[2]);
}

void key_store(lua_State *lua, int index, const char *what, const Key *key, void *base)
{
    void *member = (char *)base + key->offset;
    switch (key->type) {
    case KEY_NUMBER:
        require(lua, lua_isnumber(lua, index), index, what, key, "number");
        *(double *)member = lua_tonumber(lua, index);
        break;
    case KEY_COUNT: {
        require(lua, lua_isnumber(lua, index), index, what, key, "number");
        const double count = maths_canonical(lua_tonumber(lua, index));
        if (!(count >= 0 && count < 0x1p32))
            sandbox_raise(lua, "%s: '%s' must be a count from 0 to 2^32 - 1, not %g", what, key->name, count);
        *(uint32_t *)member = (uint32_t)count;
        break;
    }
    case KEY_BOOLEAN:
        require(lua, lua_isboolean(lua, index), index, what, key, "boolean");
        *(bool *)member = lua_toboolean(lua, index);
        break;
    case KEY_STRING:
        require(lua, lua_type(lua, index) == LUA_TSTRING, index, what, key, "string");
        *(const char **)member = lua_tostring(lua, index);
        break;
    case KEY_CHOICE: {
        require(lua, lua_type(lua, index) == LUA_TSTRING, index, what, key, "string");
        const int choice = keys_choose(lua, key->name, lua_tostring(lua, index), key->choices);
        memcpy(member, &choice, sizeof choice);
        break;
    }
    case KEY_NUMBERS:
        store_numbers(lua, index, what, key, &((Numbers *)member)->count, ((Numbers *)member)->items);
        break;
    case KEY_VECTOR:
        store_vector(lua, index, what, key, member);
        break;
    case KEY_ANY:
        break;
    case KEY_OBJECT:
    case KEY_REFERENCE: {
        void *object = object_test(lua, index, key->object);
        require(lua, object, index, what, key, key->object->name);
        if (key->type == KEY_OBJECT)
            memcpy(member, object, key->object->size);
        else
            memcpy(member, (const void *)&object, sizeof object);
        break;
    }
    }
}

/* A number, count, boolean or choice as a number. False for other members. */
static bool plain_value(const Key *key, const void *base, double *value)
{
    const void *member = (const char *)base + key->offset;
    int choice = 0;
    switch (key->type) {
    case KEY_NUMBER:
        *value = *(const double *)member;
        return true;
    case KEY_COUNT:
        *value = *(const uint32_t *)member;
        return true;
    case KEY_BOOLEAN:
        *value = *(const bool *)member;
        return true;
    case KEY_CHOICE:
        memcpy(&choice, member, sizeof choice);
        *value = choice;
        return true;
    default:
        *value = 0;
        return false;
    }
}

static const char *string_value(const Key *key, const void *base)
{
    return *(const char *const *)((const char *)base + key->offset);
}

static const Numbers *numbers_value(const Key *key, const void *base)
{
    return (const void *)((const char *)base + key->offset);
}

static Vec3 vector_value(const Key *key, const void *base)
{
    return *(const Vec3 *)((const char *)base + key->offset);
}

static bool is_single(const Key *key, const Numbers *numbers)
{
    return (key->flags & KEY_OR_NUMBER) && numbers->count == 1;
}

static void push_numbers(lua_State *lua, const Key *key, const Numbers *numbers)
{
    if (is_single(key, numbers)) {
        lua_pushnumber(lua, numbers->items[0]);
        return;
    }
    sandbox_charge(lua, (double)numbers->count);
    lua_createtable(lua, (int)numbers->count, 0);
    for (size_t i = 0; i < numbers->count; i++) {
        lua_pushnumber(lua, numbers->items[i]);
        lua_rawseti(lua, -2, (int)i + 1);
    }
}

static bool numbers_equal(const Numbers *a, const Numbers *b)
{
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = a->items[i] == b->items[i];
    return equal;
}

static void list_numbers(FILE *file, const Key *key, const Numbers *numbers)
{
    const bool single = is_single(key, numbers);
    fprintf(file, "  %s = %s", key->name, single ? "" : "{");
    for (size_t i = 0; i < numbers->count; i++)
        fprintf(file, "%s%.15g", i ? ", " : "", maths_canonical(numbers->items[i]));
    fputs(single ? "\n" : "}\n", file);
}

static void list_vector(FILE *file, const Key *key, Vec3 v)
{
    fprintf(file, "  %s = {%.15g, %.15g, %.15g}\n", key->name, maths_canonical(v.x), maths_canonical(v.y),
            maths_canonical(v.z));
}

void key_push(lua_State *lua, const Key *key, const void *base)
{
    double value;
    plain_value(key, base, &value);
    if (key->type == KEY_OBJECT)
        object_push(lua, key->object, (const char *)base + key->offset);
    else if (key->type == KEY_NUMBERS)
        push_numbers(lua, key, numbers_value(key, base));
    else if (key->type == KEY_VECTOR)
        vector_push(lua, vector_value(key, base));
    else if (key->type == KEY_STRING)
        lua_pushstring(lua, string_value(key, base));
    else if (key->type == KEY_CHOICE)
        lua_pushstring(lua, key->choices->name((int)value));
    else if (key->type == KEY_BOOLEAN)
        lua_pushboolean(lua, value != 0);
    else
        lua_pushnumber(lua, value);
}

static _Noreturn void reject_key(lua_State *lua, const char *what, const Key *keys, const char *name)
{
    Spelling spelling = {.word = name};
    for (const Key *key = keys; key->name; key++) {
        sandbox_charge(lua, SPELLING_WORK);
        spelling_consider(&spelling, key->name);
    }
    char place[32] = "";
    const int line = sandbox_line_of_key(lua, name);
    if (line > 0)
        snprintf(place, sizeof place, " on line %d", line);
    sandbox_raise(lua, "%s: unknown key '%.60s'%s; did you mean '%s'?", what, name, place, spelling.nearest);
}

KeySet keys_read(lua_State *lua, int index, const char *what, const Key *keys, void *out)
{
    const int table = index < 0 && index > LUA_REGISTRYINDEX ? lua_gettop(lua) + 1 + index : index;
    if (!lua_istable(lua, table))
        sandbox_raise(lua, "%s must be a table, not %s", what, object_type_name(lua, table));

    KeySet given = 0;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        sandbox_charge(lua, KEY_WORK);
        if (lua_type(lua, -2) != LUA_TSTRING)
            sandbox_raise(lua, "%s: every item needs a name, as in %s = ...", what, keys->name);
        size_t length = 0;
        const char *name = lua_tolstring(lua, -2, &length);
        const Key *key = keys_find(keys, name);
        if (!key || strlen(name) != length)
            reject_key(lua, what, keys, name);
        key_store(lua, -1, what, key, out);
        given |= (KeySet)1 << (key - keys);
        if (key->type == KEY_REFERENCE) { /* a weak table would not keep it alive */
            lua_pushvalue(lua, -1);
            lua_insert(lua, -3);
        }
    }
    for (const Key *key = keys; key->name; key++)
        if (!(key->flags & KEY_OPTIONAL) && !(given >> (key - keys) & 1))
            sandbox_raise(lua, "%s: the key '%s' is missing", what, key->name);
    return given;
}

KeySet keys_mixed(lua_State *lua, int index, const char *what, const Key *keys, void *out)
{
    const int table = index < 0 ? lua_gettop(lua) + 1 + index : index;
    int most = 0;
    while (keys[most].name)
        most++;
    if (!lua_istable(lua, table))
        sandbox_raise(lua, "%s must be a table, not %s", what, object_type_name(lua, table));

    lua_newtable(lua);
    const int named = lua_gettop(lua);
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        sandbox_charge(lua, KEY_WORK);
        const double place = lua_type(lua, -2) == LUA_TNUMBER ? lua_tonumber(lua, -2) : 0;
        if (place > most)
            sandbox_raise(lua, "%s has at most %d items", what, most);
        if (place >= 1 && place == floor(place))
            lua_pushstring(lua, keys[(int)place - 1].name);
        else
            lua_pushvalue(lua, -2);
        lua_pushvalue(lua, -1);
        lua_rawget(lua, named);
        if (!lua_isnil(lua, -1))
            sandbox_raise(lua, "%s: '%s' is given both by its place and by its name", what, lua_tostring(lua, -2));
        lua_pop(lua, 1);
        lua_pushvalue(lua, -2);
        lua_rawset(lua, named);
    }
    return keys_read(lua, named, what, keys, out);
}

KeySet keys_named(lua_State *lua, const char *what, const Key *keys, void *out)
{
    if (lua_gettop(lua) != 1 || !lua_istable(lua, 1))
        sandbox_raise(lua, "%s takes one table of named arguments, as in %s{ %s = ... }", what, what, keys->name);
    return keys_read(lua, 1, what, keys, out);
}

KeySet keys_positional(lua_State *lua, const char *what, const Key *keys, void *out)
{
    const int count = lua_gettop(lua);
    int least = 0, most = 0;
    for (; keys[most].name; most++)
        if (!(keys[most].flags & KEY_OPTIONAL))
            least = most + 1;
    if (count < least)
        sandbox_raise(lua, "%s: argument %d, '%s', is missing", what, count + 1, keys[count].name);
    if (count > most)
        sandbox_raise(lua, "%s takes at most %d arguments, not %d", what, most, count);

    KeySet given = 0;
    sandbox_charge(lua, 3 * count);
    for (int i = 0; i < count; i++) {
        if ((keys[i].flags & KEY_OPTIONAL) && lua_isnil(lua, i + 1))
            continue;
        key_store(lua, i + 1, what, &keys[i], out);
        given |= (KeySet)1 << i;
    }
    return given;
}

KeySet keys_either(lua_State *lua, const char *what, const Key *keys, void *out)
{
    const bool named = lua_gettop(lua) == 1 && lua_istable(lua, 1);
    return named ? keys_read(lua, 1, what, keys, out) : keys_positional(lua, what, keys, out);
}

bool keys_equal(const Key *keys, const void *a, const void *b)
{
    for (const Key *key = keys; key->name; key++) {
        double first, second;
        if (plain_value(key, a, &first) && plain_value(key, b, &second) && first != second)
            return false;
        if (key->type == KEY_NUMBERS && !numbers_equal(numbers_value(key, a), numbers_value(key, b)))
            return false;
        if (key->type == KEY_VECTOR && !vec3_equal(vector_value(key, a), vector_value(key, b)))
            return false;
        if (key->type == KEY_STRING && strcmp(string_value(key, a), string_value(key, b)) != 0)
            return false;
    }
    return true;
}

void keys_list(FILE *file, const Key *keys, const void *base)
{
    for (const Key *key = keys; key->name; key++) {
        double value;
        if (key->type == KEY_NUMBERS && !(key->flags & KEY_NO_FIELD))
            list_numbers(file, key, numbers_value(key, base));
        if (key->type == KEY_VECTOR && !(key->flags & KEY_NO_FIELD))
            list_vector(file, key, vector_value(key, base));
        if ((key->flags & KEY_NO_FIELD) || !plain_value(key, base, &value))
            continue;
        if (key->type == KEY_CHOICE)
            fprintf(file, "  %s = %s\n", key->name, key->choices->name((int)value));
        else if (key->type == KEY_BOOLEAN)
            fprintf(file, "  %s = %s\n", key->name, value != 0 ? "true" : "false");
        else
            fprintf(file, "  %s = %.15g\n", key->name, maths_canonical(value));
    }
}
