/* Lua 5.1's string.find, match, gmatch and gsub (reference manual, section 5.4.1). Lua's own matcher backtracks for
 * an exponential time with no hook, and recurses without a limit; this one counts its steps and its depth. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "common/lua/library.h"

enum { DEEPEST = 400, STEPS_PER_CHARGE = 1024, CAPTURE_OPEN = -1, CAPTURE_POSITION = -2 };

typedef struct {
    const char *start;
    ptrdiff_t length; /* or CAPTURE_OPEN, or CAPTURE_POSITION */
} PatternCapture;

typedef struct {
    lua_State *lua;
    const char *start, *end; /* of the subject; a pattern ends at its first NUL */
    size_t steps;
    int depth, count;
    PatternCapture captures[LUA_MAXCAPTURES];
} Matcher;

static void settle(Matcher *m)
{
    sandbox_charge(m->lua, (double)m->steps);
    m->steps = 0;
}

static void step(Matcher *m, ptrdiff_t steps)
{
    m->steps += (size_t)steps;
    if (m->steps >= STEPS_PER_CHARGE)
        settle(m);
}

/* Items: the parts of a pattern that stand for one character. */

typedef struct {
    const char *start, *end;
} Item;

static Item read_item(Matcher *m, const char *pattern)
{
    const char *at = pattern + 1;
    if (*pattern == '%' && *at++ == '\0')
        sandbox_raise(m->lua, "malformed pattern (ends with '%%')");
    if (*pattern == '[') {
        at += *at == '^';
        do { /* the first member may be ']' */
            if (*at == '\0')
                sandbox_raise(m->lua, "malformed pattern (missing ']')");
            at += at[0] == '%' && at[1] != '\0' ? 2 : 1;
        } while (*at != ']');
        at++;
    }
    step(m, at - pattern);
    return (Item){pattern, at};
}

static int is_nul(int c)
{
    return c == 0;
}

/* Whether c is one of %letter. */
static bool in_class(int c, unsigned char letter)
{
    static int (*const classes['z' + 1])(int) = {
        ['a'] = isalpha, ['c'] = iscntrl, ['d'] = isdigit, ['l'] = islower,  ['p'] = ispunct,
        ['s'] = isspace, ['u'] = isupper, ['w'] = isalnum, ['x'] = isxdigit, ['z'] = is_nul,
    };
    const bool complement = letter >= 'A' && letter <= 'Z';
    const int lower = complement ? letter - 'A' + 'a' : letter;
    if (lower > 'z' || !classes[lower])
        return c == letter;
    return (classes[lower](c) != 0) != complement;
}

static bool in_set(int c, Item set)
{
    const unsigned char *at = (const unsigned char *)set.start + 1, *close = (const unsigned char *)set.end - 1;
    const bool complement = *at == '^';
    bool found = false;
    for (at += complement; at < close && !found; at++) {
        if (*at == '%') {
            found = in_class(c, *++at);
        } else if (at[1] == '-' && at + 2 < close) {
            found = at[0] <= c && c <= at[2];
            at += 2;
        } else {
            found = *at == c;
        }
    }
    return found != complement;
}

static bool accepts(Matcher *m, Item item, const char *at)
{
    step(m, 1 + item.end - item.start);
    if (at == m->end)
        return false;
    if (*item.start == '%')
        return in_class((unsigned char)*at, (unsigned char)item.start[1]);
    if (*item.start == '[')
        return in_set((unsigned char)*at, item);
    return *item.start == '.' || *item.start == *at;
}

/* Each of these returns where its match ends, or NULL if there is none. */

static const char *match_rest(Matcher *m, const char *at, const char *pattern);

static const char *match_balanced(Matcher *m, const char *at, const char *pair)
{
    if (pair[0] == '\0' || pair[1] == '\0')
        sandbox_raise(m->lua, "unbalanced pattern");
    if (at == m->end || *at != pair[0])
        return NULL;
    for (size_t open = 1; ++at < m->end; step(m, 1)) {
        if (*at != pair[1])
            open += *at == pair[0];
        else if (--open == 0)
            return at + 1;
    }
    return NULL;
}

static const char *match_earlier_capture(Matcher *m, const char *at, int index)
{
    if (index < 0 || index >= m->count || m->captures[index].length == CAPTURE_OPEN)
        sandbox_raise(m->lua, "invalid capture index");
    const PatternCapture capture = m->captures[index];
    if (capture.length == CAPTURE_POSITION || capture.length > m->end - at)
        return NULL;
    step(m, capture.length / 16);
    return memcmp(capture.start, at, (size_t)capture.length) == 0 ? at + capture.length : NULL;
}

/* %b, %f and %1 to %9, which take no quantifier. Moves `*pattern` past it. */
static const char *match_special(Matcher *m, const char *at, const char **pattern)
{
    const char kind = (*pattern)[1], *after = *pattern + 2;
    if (kind == 'b') {
        at = match_balanced(m, at, after);
        *pattern = after + 2;
        return at;
    }
    if (kind == 'f') {
        if (*after != '[')
            sandbox_raise(m->lua, "missing '[' after '%%f' in pattern");
        const Item set = read_item(m, after);
        const unsigned char before = at == m->start ? 0 : (unsigned char)at[-1];
        *pattern = set.end;
        return !in_set(before, set) && in_set((unsigned char)*at, set) ? at : NULL;
    }
    *pattern = after;
    return match_earlier_capture(m, at, kind - '1');
}

static const char *match_opening(Matcher *m, const char *at, const char *pattern)
{
    if (m->count == LUA_MAXCAPTURES)
        sandbox_raise(m->lua, "too many captures");
    const bool position = pattern[1] == ')';
    m->captures[m->count++] = (PatternCapture){at, position ? CAPTURE_POSITION : CAPTURE_OPEN};
    const char *end = match_rest(m, at, pattern + 1 + position);
    m->count -= !end;
    return end;
}

static const char *match_closing(Matcher *m, const char *at, const char *pattern)
{
    int index = m->count - 1;
    while (index >= 0 && m->captures[index].length != CAPTURE_OPEN)
        index--;
    if (index < 0)
        sandbox_raise(m->lua, "invalid pattern capture");
    m->captures[index].length = at - m->captures[index].start;
    const char *end = match_rest(m, at, pattern + 1);
    if (!end)
        m->captures[index].length = CAPTURE_OPEN;
    return end;
}

/* An item that is followed by ?, *, + or -, and all that comes after it. */
static const char *match_repeated(Matcher *m, const char *at, Item item)
{
    const char quantifier = *item.end, *rest = item.end + 1, *end = NULL;
    if (quantifier == '-') {
        while (!(end = match_rest(m, at, rest)) && accepts(m, item, at))
            at++;
        return end;
    }
    const ptrdiff_t least = quantifier == '+', most = quantifier == '?' ? 1 : PTRDIFF_MAX;
    ptrdiff_t count = 0;
    while (count < most && accepts(m, item, at + count))
        count++;
    for (; count >= least && !end; count--)
        end = match_rest(m, at + count, rest);
    return end;
}

static const char *match_sequence(Matcher *m, const char *at, const char *pattern)
{
    while (at && *pattern) {
        step(m, 1);
        if (*pattern == '(')
            return match_opening(m, at, pattern);
        if (*pattern == ')')
            return match_closing(m, at, pattern);
        if (pattern[0] == '$' && pattern[1] == '\0')
            return at == m->end ? at : NULL;
        if (pattern[0] == '%' && pattern[1] && strchr("bf0123456789", pattern[1])) {
            at = match_special(m, at, &pattern);
            continue;
        }
        const Item item = read_item(m, pattern);
        if (*item.end == '?' || *item.end == '*' || *item.end == '+' || *item.end == '-')
            return match_repeated(m, at, item);
        at = accepts(m, item, at) ? at + 1 : NULL;
        pattern = item.end;
    }
    return at;
}

static const char *match_rest(Matcher *m, const char *at, const char *pattern)
{
    if (++m->depth > DEEPEST)
        sandbox_raise(m->lua, "pattern too complex");
    step(m, 2);
    const char *end = match_sequence(m, at, pattern);
    m->depth--;
    return end;
}

/* The functions. */

static void start_matcher(Matcher *m, lua_State *lua, int subject)
{
    enum { CALL_WORK = 15 };
    size_t size = 0;
    m->lua = lua;
    m->start = luaL_checklstring(lua, subject, &size);
    m->end = m->start + size;
    m->steps = CALL_WORK;
    m->depth = m->count = 0;
}

typedef struct {
    const char *start, *end; /* `end` is NULL for no match */
} Match;

/* The first match at `at` or, unless anchored, after it. */
static Match search(Matcher *m, const char *at, const char *pattern, bool anchored)
{
    const char *end = NULL;
    for (m->count = 0; !(end = match_rest(m, at, pattern)) && !anchored && at < m->end;)
        at++;
    settle(m);
    return (Match){at, end};
}

static Match search_plain(Matcher *m, const char *at, const char *text, size_t size)
{
    for (; (size_t)(m->end - at) >= size; at++) {
        const bool starts = size == 0 || *at == *text;
        step(m, starts ? 2 + (ptrdiff_t)size / 16 : 1);
        if (starts && memcmp(at, text, size) == 0)
            break;
    }
    settle(m);
    return (Match){at, (size_t)(m->end - at) >= size ? at + size : NULL};
}

/* In a pattern without captures, the whole match stands for the first. */
static void push_capture(Matcher *m, int index, Match match)
{
    if (index > 0 && index >= m->count)
        sandbox_raise(m->lua, "invalid capture index");
    const PatternCapture capture =
        index < m->count ? m->captures[index] : (PatternCapture){match.start, match.end - match.start};
    if (capture.length == CAPTURE_OPEN)
        sandbox_raise(m->lua, "unfinished capture");
    if (capture.length == CAPTURE_POSITION)
        lua_pushinteger(m->lua, capture.start - m->start + 1);
    else
        lua_pushlstring(m->lua, capture.start, (size_t)capture.length);
}

static int push_captures(Matcher *m, Match match, int least)
{
    const int count = m->count > least ? m->count : least;
    luaL_checkstack(m->lua, count, "too many captures");
    for (int i = 0; i < count; i++)
        push_capture(m, i, match);
    return count;
}

/* Argument 3 counts from 1, or back from the end. */
static const char *search_start(const Matcher *m)
{
    const double size = (double)(m->end - m->start), given = trunc(luaL_optnumber(m->lua, 3, 1));
    return m->start + (ptrdiff_t)fmin(fmax(given < 0 ? size + given : given - 1, 0), size);
}

static int find_or_match(lua_State *lua, bool positions)
{
    Matcher m;
    start_matcher(&m, lua, 1);
    size_t size = 0;
    const char *pattern = luaL_checklstring(lua, 2, &size), *at = search_start(&m);
    step(&m, (ptrdiff_t)size / 4);
    const bool plain = positions && (lua_toboolean(lua, 4) || !strpbrk(pattern, "^$*+?.([%-"));
    const bool anchored = *pattern == '^';
    const Match match = plain ? search_plain(&m, at, pattern, size) : search(&m, at, pattern + anchored, anchored);
    if (!match.end) {
        lua_pushnil(lua);
        return 1;
    }
    if (!positions)
        return push_captures(&m, match, 1);
    lua_pushinteger(lua, match.start - m.start + 1);
    lua_pushinteger(lua, match.end - m.start);
    return 2 + push_captures(&m, match, 0);
}

static int string_find(lua_State *lua)
{
    return find_or_match(lua, true);
}

static int string_match(lua_State *lua)
{
    return find_or_match(lua, false);
}

/* Its upvalues are the subject, the pattern and the offset to go on from. */
static int next_match(lua_State *lua)
{
    Matcher m;
    start_matcher(&m, lua, lua_upvalueindex(1));
    const ptrdiff_t offset = lua_tointeger(lua, lua_upvalueindex(3));
    if (offset > m.end - m.start)
        return 0;
    const Match match = search(&m, m.start + offset, lua_tostring(lua, lua_upvalueindex(2)), false);
    if (!match.end)
        return 0;
    lua_pushinteger(lua, match.end - m.start + (match.end == match.start));
    lua_replace(lua, lua_upvalueindex(3));
    return push_captures(&m, match, 1);
}

static int string_gmatch(lua_State *lua)
{
    luaL_checkstring(lua, 1);
    luaL_checkstring(lua, 2);
    lua_settop(lua, 2);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_match, 3);
    return 1;
}

static void add_template(Matcher *m, luaL_Buffer *out, Match match)
{
    size_t size = 0;
    const char *text = lua_tolstring(m->lua, 3, &size);
    for (size_t i = 0; i < size; i++) {
        const bool escaped = text[i] == '%';
        const char c = text[i += escaped];
        step(m, escaped ? 8 : 1);
        if (!escaped || !isdigit((unsigned char)c)) {
            luaL_addchar(out, c);
            continue;
        }
        if (c == '0')
            lua_pushlstring(m->lua, match.start, (size_t)(match.end - match.start));
        else
            push_capture(m, c - '1', match);
        luaL_addvalue(out);
    }
}

/* Argument 3 of gsub is a template, a table or a function. */
static void add_replacement(Matcher *m, luaL_Buffer *out, Match match)
{
    enum { LOOK_UP_WORK = 20 };
    lua_State *lua = m->lua;
    if (lua_isstring(lua, 3)) {
        add_template(m, out, match);
        return;
    }
    if (lua_istable(lua, 3)) {
        push_capture(m, 0, match);
        lua_gettable(lua, 3);
    } else {
        lua_pushvalue(lua, 3);
        lua_call(lua, push_captures(m, match, 1), 1);
    }
    if (!lua_toboolean(lua, -1)) {
        lua_pop(lua, 1);
        lua_pushlstring(lua, match.start, (size_t)(match.end - match.start));
    }
    if (!lua_isstring(lua, -1))
        sandbox_raise(lua, "invalid replacement value (a %s)", luaL_typename(lua, -1));
    step(m, LOOK_UP_WORK);
    luaL_addvalue(out);
}

static void add_unchanged(Matcher *m, luaL_Buffer *out, const char *from, const char *to)
{
    step(m, (to - from) / 2);
    luaL_addlstring(out, from, (size_t)(to - from));
}

static int string_gsub(lua_State *lua)
{
    Matcher m;
    start_matcher(&m, lua, 1);
    const char *pattern = luaL_checkstring(lua, 2), *at = m.start, *copied = m.start;
    const bool anchored = *pattern == '^';
    const double most = fmin(trunc(luaL_optnumber(lua, 4, HUGE_VAL)), anchored ? 1 : HUGE_VAL);
    luaL_argcheck(lua, lua_isstring(lua, 3) || lua_istable(lua, 3) || lua_isfunction(lua, 3), 3,
                  "string/function/table expected");

    luaL_Buffer out;
    luaL_buffinit(lua, &out);
    lua_Integer count = 0;
    while (at && (double)count < most) {
        const Match match = search(&m, at, pattern + anchored, anchored);
        if (!match.end)
            break;
        count++;
        add_unchanged(&m, &out, copied, match.start);
        add_replacement(&m, &out, match);
        at = copied = match.end;
        if (match.end == match.start)
            at = at < m.end ? at + 1 : NULL;
    }
    add_unchanged(&m, &out, copied, m.end);
    settle(&m);
    luaL_pushresult(&out);
    lua_pushinteger(lua, count);
    return 2;
}

void library_open_patterns(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"find", string_find},    {"match", string_match}, {"gmatch", string_gmatch},
        {"gfind", string_gmatch}, {"gsub", string_gsub},   {0},
    };
    lua_getglobal(lua, "string");
    luaL_register(lua, NULL, functions);
    lua_pop(lua, 1);
}
