/* Tables that tie Lua names to the members of a C struct. One table serves a function's named and positional
 * arguments, an object's fields, comparison and listing. Functions that take a lua_State raise on bad input. */
#ifndef COMMON_LUA_KEYS_H
#define COMMON_LUA_KEYS_H

#include "common/lua/sandbox.h"

typedef struct ObjectType ObjectType;

typedef enum {
    KEY_NUMBER,    /* double; a string that converts to a number will do */
    KEY_COUNT,     /* uint32_t, from a number that is truncated */
    KEY_BOOLEAN,   /* bool */
    KEY_STRING,    /* const char *, valid while the Lua value lives */
    KEY_CHOICE,    /* an enum, from one of its names in any letter case */
    KEY_NUMBERS,   /* a NUMBER_ARRAY, from an array of `least` to `most` numbers. It reads back as a copy */
    KEY_VECTOR,    /* a Vec3, from a Vector or an array of three numbers. It reads back as a Vector */
    KEY_OBJECT,    /* a copy of an `object` */
    KEY_REFERENCE, /* a pointer to an `object`, which is left on the stack; not for fields */
    KEY_ANY,       /* no member: the caller looks at the value itself; not for fields */
} KeyType;

enum {
    KEY_OPTIONAL = 1,  /* if it is absent, the member keeps its value */
    KEY_NO_FIELD = 2,  /* an argument only */
    KEY_READ_ONLY = 4, /* a field that cannot be written */
    KEY_OR_NUMBER = 8, /* an array that a single number may stand for, which then has a count of 1 */
};

typedef struct {
    int count;
    const char *(*name)(int choice);
    const char *former_first; /* an older name for choice 0, or NULL */
} Choices;

/* A table holds at most 64, and ends with {0}. */
typedef struct {
    const char *name;
    KeyType type;
    size_t offset;
    unsigned flags;
    const ObjectType *object;
    const Choices *choices;
    size_t least, most;
} Key;

#define KEY(text, kind, Struct, member) .name = (text), .type = KEY_##kind, .offset = offsetof(Struct, member)

/* Bit i stands for keys[i]. */
typedef uint64_t KeySet;

/* Reads the table at `index` into `out`, and returns the keys that it had. An unknown key is an error that names
 * the nearest valid one. `what` starts each message. */
KeySet keys_read(lua_State *lua, int index, const char *what, const Key *keys, void *out);

/* The arguments of `what{...}`: exactly one table. */
KeySet keys_named(lua_State *lua, const char *what, const Key *keys, void *out);

/* The arguments of `what(...)`, in the order of `keys`. */
KeySet keys_positional(lua_State *lua, const char *what, const Key *keys, void *out);

/* Whichever of those two forms the caller used. */
KeySet keys_either(lua_State *lua, const char *what, const Key *keys, void *out);

/* As keys_read, but items without names stand for the keys in their order: {1, 2, z = 3}. It leaves a table on
 * the stack, which keeps the strings alive. */
KeySet keys_mixed(lua_State *lua, int index, const char *what, const Key *keys, void *out);

bool keys_has(const Key *keys, KeySet set, const char *name);

/* NULL if there is no such key. */
const Key *keys_find(const Key *keys, const char *name);

/* The choice that `word` names. */
int keys_choose(lua_State *lua, const char *what, const char *word, const Choices *choices);

/* One member of the struct at `base`, from and to the stack. */
void key_store(lua_State *lua, int index, const char *what, const Key *key, void *base);
void key_push(lua_State *lua, const Key *key, const void *base);

/* Objects among the members are passed over. */
bool keys_equal(const Key *keys, const void *a, const void *b);

/* A line "  name = value" for each field that is a number, count, boolean, choice, array or vector. */
void keys_list(FILE *file, const Key *keys, const void *base);

#endif
