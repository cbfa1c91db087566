#include "common/lua/object.h"

#include <string.h>

#include "common/lua/spelling.h"

/* A userdata starts with its type, which is quicker to check than its metatable. The struct follows. */
typedef union {
    const ObjectType *type;
    double alignment;
} TypeTag;

enum { ACCESS_WORK = 10 };

static size_t block_size(const ObjectType *type)
{
    return sizeof(TypeTag) + type->size;
}

void *object_test(lua_State *lua, int index, const ObjectType *type)
{
    TypeTag *header = lua_touserdata(lua, index);
    return header && lua_objlen(lua, index) == block_size(type) && header->type == type ? header + 1 : NULL;
}

void *object_check(lua_State *lua, int index, const ObjectType *type)
{
    void *object = object_test(lua, index, type);
    if (!object)
        sandbox_raise(lua, "expected a %s, not %s", type->name, object_type_name(lua, index));
    return object;
}

const char *object_type_name(lua_State *lua, int index)
{
    if (!lua_isuserdata(lua, index) || !luaL_getmetafield(lua, index, "__metatable"))
        return luaL_typename(lua, index);
    const char *name = lua_tostring(lua, -1);
    lua_pop(lua, 1); /* the metatable keeps it */
    return name ? name : "userdata";
}

void *object_push(lua_State *lua, const ObjectType *type, const void *value)
{
    TypeTag *header = lua_newuserdata(lua, block_size(type));
    header->type = type;
    void *object = header + 1;
    if (value)
        memcpy(object, value, type->size);
    else
        memset(object, 0, type->size);
    lua_pushlightuserdata(lua, (void *)type);
    lua_rawget(lua, LUA_REGISTRYINDEX);
    lua_setmetatable(lua, -2);
    return object;
}

/* The metamethods have two upvalues: the type, and its global table of functions. */
static const ObjectType *own_type(lua_State *lua)
{
    return lua_touserdata(lua, lua_upvalueindex(1));
}

static const Key *find_field(lua_State *lua, const ObjectType *type)
{
    sandbox_charge(lua, ACCESS_WORK);
    const Key *key = lua_type(lua, 2) == LUA_TSTRING ? keys_find(type->fields, lua_tostring(lua, 2)) : NULL;
    return key && !(key->flags & KEY_NO_FIELD) ? key : NULL;
}

static _Noreturn void reject_field(lua_State *lua, const ObjectType *type)
{
    if (lua_type(lua, 2) != LUA_TSTRING)
        sandbox_raise(lua, "a %s cannot be indexed with a %s", type->name, luaL_typename(lua, 2));
    Spelling spelling = {.word = lua_tostring(lua, 2)};
    for (const Key *key = type->fields; key && key->name; key++) {
        sandbox_charge(lua, SPELLING_WORK);
        if (!(key->flags & KEY_NO_FIELD))
            spelling_consider(&spelling, key->name);
    }
    for (const luaL_Reg *function = type->functions; function && function->name; function++) {
        sandbox_charge(lua, SPELLING_WORK);
        if (strcmp(function->name, spelling.word) != 0)
            spelling_consider(&spelling, function->name);
    }
    sandbox_raise(lua, "a %s has no field '%.60s'; did you mean '%s'?", type->name, spelling.word, spelling.nearest);
}

static int read_field(lua_State *lua)
{
    const ObjectType *type = own_type(lua);
    const Key *key = find_field(lua, type);
    if (key) {
        key_push(lua, key, object_check(lua, 1, type));
        return 1;
    }
    lua_pushvalue(lua, 2);
    lua_rawget(lua, lua_upvalueindex(2));
    if (lua_isnil(lua, -1))
        reject_field(lua, type);
    return 1;
}

static int write_field(lua_State *lua)
{
    const ObjectType *type = own_type(lua);
    const Key *key = find_field(lua, type);
    if (!key)
        reject_field(lua, type);
    if (key->flags & KEY_READ_ONLY)
        sandbox_raise(lua, "the field '%s' of a %s is read-only", key->name, type->name);
    key_store(lua, 3, type->name, key, object_check(lua, 1, type));
    return 0;
}

static int compare(lua_State *lua)
{
    const ObjectType *type = own_type(lua);
    sandbox_charge(lua, 4 * ACCESS_WORK);
    lua_pushboolean(lua, keys_equal(type->fields, object_check(lua, 1, type), object_check(lua, 2, type)));
    return 1;
}

/* Replaces the array of numbers on top of the stack with its text. */
static void spell_array(lua_State *lua)
{
    const int count = (int)lua_objlen(lua, -1);
    lua_pushliteral(lua, "{");
    for (int i = 1; i <= count; i++) {
        lua_pushstring(lua, i > 1 ? ", " : "");
        lua_rawgeti(lua, -3, i);
        lua_concat(lua, 3);
    }
    lua_pushliteral(lua, "}");
    lua_concat(lua, 2);
    lua_replace(lua, -2);
}

/* Its plain fields, rather than an address that would differ from run to run. */
static int describe(lua_State *lua)
{
    const ObjectType *type = own_type(lua);
    const void *object = object_check(lua, 1, type);
    lua_pushfstring(lua, "%s{", type->name);
    const char *separator = " ";
    for (const Key *key = type->fields; key && key->name; key++) {
        if (key->flags & KEY_NO_FIELD)
            continue;
        lua_pushfstring(lua, "%s%s = ", separator, key->name);
        key_push(lua, key, object);
        if (luaL_callmeta(lua, -1, "__tostring"))
            lua_replace(lua, -2);
        if (lua_istable(lua, -1))
            spell_array(lua);
        if (lua_isboolean(lua, -1)) {
            lua_pushstring(lua, lua_toboolean(lua, -1) ? "true" : "false");
            lua_replace(lua, -2);
        }
        lua_concat(lua, 3);
        separator = ", ";
    }
    lua_pushliteral(lua, " }");
    lua_concat(lua, 2);
    return 1;
}

/* The stack ends with the table of functions and the metatable. */
static void set_metamethod(lua_State *lua, const ObjectType *type, const char *name, lua_CFunction function)
{
    lua_pushlightuserdata(lua, (void *)type);
    lua_pushvalue(lua, -3);
    lua_pushcclosure(lua, function, 2);
    lua_setfield(lua, -2, name);
}

void object_register(lua_State *lua, const ObjectType *type)
{
    lua_newtable(lua);
    if (type->functions)
        luaL_register(lua, NULL, type->functions);

    lua_newtable(lua);
    set_metamethod(lua, type, "__index", read_field);
    set_metamethod(lua, type, "__newindex", write_field);
    set_metamethod(lua, type, "__tostring", describe);
    if (type->equal_by_value)
        set_metamethod(lua, type, "__eq", compare);
    if (type->operators)
        luaL_register(lua, NULL, type->operators);
    lua_pushstring(lua, type->name);
    lua_setfield(lua, -2, "__metatable");

    lua_pushlightuserdata(lua, (void *)type);
    lua_insert(lua, -2);
    lua_rawset(lua, LUA_REGISTRYINDEX);
    lua_setglobal(lua, type->name);
}
