#include "common/lua/spelling.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "common/base/array.h"

enum { LONGEST = 40 }; /* what follows is not compared */

static size_t bounded_length(const char *text)
{
    size_t length = 0;
    while (length < LONGEST && text[length])
        length++;
    return length;
}

static bool alike(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Letters added, dropped, changed or swapped with a neighbour (Damerau 1964). */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t rows = bounded_length(a), columns = bounded_length(b);
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t gap = size_min(cost[i - 1][j], cost[i][j - 1]) + 1;
            cost[i][j] = size_min(gap, cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                cost[i][j] = size_min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

void spelling_consider(Spelling *spelling, const char *name)
{
    const size_t distance = edit_distance(spelling->word, name);
    if (!spelling->nearest || distance < spelling->distance) {
        spelling->nearest = name;
        spelling->distance = distance;
    }
}

void spelling_consider_functions(Spelling *spelling, lua_State *lua, int index, int depth)
{
    enum { MOST_ENTRIES = 500 };
    const int top = lua_gettop(lua);
    lua_pushnil(lua);
    for (int seen = 0; seen < MOST_ENTRIES && lua_next(lua, index); seen++) {
        if (depth == 0 && lua_type(lua, -2) == LUA_TSTRING && lua_isfunction(lua, -1))
            spelling_consider(spelling, lua_tostring(lua, -2));
        if (depth > 0 && lua_istable(lua, -1) && !lua_rawequal(lua, -1, index))
            spelling_consider_functions(spelling, lua, lua_gettop(lua), depth - 1);
        lua_pop(lua, 1);
    }
    lua_settop(lua, top);
}

const char *spelling_if_close(const Spelling *spelling)
{
    const bool close = spelling->nearest && spelling->distance <= strlen(spelling->word) / 4;
    return close && strcmp(spelling->nearest, spelling->word) != 0 ? spelling->nearest : NULL;
}

const char *spelling_of_missing_function(lua_State *lua, const char *message)
{
    const char *complaint = strstr(message, "attempt to call ");
    char kind[8], word[LONGEST + 1];
    if (!complaint || !strstr(complaint, "(a nil value)") ||
        sscanf(complaint, "attempt to call %7s '%40[^']", kind, word) != 2)
        return NULL;
    Spelling spelling = {.word = word};
    if (strcmp(kind, "global") == 0 || strcmp(kind, "field") == 0)
        spelling_consider_functions(&spelling, lua, LUA_GLOBALSINDEX, strcmp(kind, "field") == 0);
    return spelling_if_close(&spelling);
}
