/* C structs as Lua objects. Scripts can reach neither their metatables nor a finaliser. */
#ifndef COMMON_LUA_OBJECT_H
#define COMMON_LUA_OBJECT_H

#include "common/lua/keys.h"
#include "kernels/vec3.h"

struct ObjectType {
    const char *name;          /* of the global table that holds its functions */
    size_t size;               /* of a struct that needs no more than a double's alignment */
    const Key *fields;         /* may be NULL, like the two lists */
    const luaL_Reg *functions; /* `v:f(...)` is `Type.f(v, ...)` */
    const luaL_Reg *operators; /* metamethods */
    bool equal_by_value;       /* `==` compares the fields */
};

#define OBJECT(text, Struct) .name = (text), .size = sizeof(Struct)

/* Makes the type's metatable and its global table. */
void object_register(lua_State *lua, const ObjectType *type);

/* Pushes a new object that is a copy of `value`, or zeroed if that is NULL, and returns its struct. */
void *object_push(lua_State *lua, const ObjectType *type, const void *value);

/* The struct of the object at `index`. If it is no such object, the first is NULL and the second raises. */
void *object_test(lua_State *lua, int index, const ObjectType *type);
void *object_check(lua_State *lua, int index, const ObjectType *type);

/* For messages: the name of the object's type, or of the value's Lua type. */
const char *object_type_name(lua_State *lua, int index);

extern const ObjectType vector_type; /* holds a Vec3 */
extern const ObjectType random_type; /* holds a Random; scripts call it DSFMT */

/* Returns 1, so that a Lua function can end with it. */
int vector_push(lua_State *lua, Vec3 v);

#endif
