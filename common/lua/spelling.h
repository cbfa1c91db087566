/* Finds the valid name that a misspelt one was meant to be. */
#ifndef COMMON_LUA_SPELLING_H
#define COMMON_LUA_SPELLING_H

#include <lua.h>
#include <stddef.h>

/* Start one as `Spelling spelling = {.word = word}`. */
typedef struct {
    const char *word;
    const char *nearest; /* of the names so far, the first on a tie; NULL before any */
    size_t distance;     /* 0 if they differ in letter case alone */
} Spelling;

void spelling_consider(Spelling *spelling, const char *name);

/* Weighs the names of the functions in the table at `index`, and with `depth` 1 those in its tables instead.
 * It never raises, and gives up on a table far larger than any library. */
void spelling_consider_functions(Spelling *spelling, lua_State *lua, int index, int depth);

/* NULL unless the nearest name is close enough to be what was meant. */
const char *spelling_if_close(const Spelling *spelling);

/* If the message is Lua's for calling a global or a field that is nil, what was probably meant; otherwise NULL. */
const char *spelling_of_missing_function(lua_State *lua, const char *message);

/* What weighing one name costs, in units of a sandbox's work. */
enum { SPELLING_WORK = 300 };

#endif
