#include "common/lua/library.h"

#include <limits.h>
#include <lualib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/lua/meter.h"

static void write_bounded(Meter *meter, const char *text, size_t size)
{
    if (meter->options.quiet || meter->printed > meter->print_limit)
        return;
    const uint64_t room = meter->print_limit - meter->printed;
    fwrite(text, 1, size < room ? size : (size_t)room, meter->options.output ? meter->options.output : stdout);
    meter->printed += size;
    if (size > room)
        log_warning("the script has printed %llu bytes, and the rest is dropped; --lua-budget raises the bound",
                    (unsigned long long)meter->print_limit);
}

static int print(lua_State *lua)
{
    const double item_work = 30;
    const int count = lua_gettop(lua);
    lua_getglobal(lua, "tostring");
    for (int i = 1; i <= count; i++) {
        lua_pushvalue(lua, -1);
        lua_pushvalue(lua, i);
        lua_call(lua, 1, 1);
        size_t size = 0;
        const char *text = lua_tolstring(lua, -1, &size);
        if (!text)
            sandbox_raise(lua, "'tostring' must return a string to 'print'");
        sandbox_charge(lua, item_work + (double)size);
        write_bounded(meter_of(lua), "\t", i > 1);
        write_bounded(meter_of(lua), text, size);
        lua_pop(lua, 1);
    }
    write_bounded(meter_of(lua), "\n", 1);
    return 0;
}

typedef struct {
    const char *text;
    size_t left;
} Source;

/* In small pieces, because the compiler calls no hook and is quadratic on some input. */
static const char *read_piece(lua_State *lua, void *context, size_t *size)
{
    enum { PIECE = 512, BYTE_WORK = 8 };
    Source *source = context;
    const char *piece = source->text;
    *size = size_min(source->left, PIECE);
    source->text += *size;
    source->left -= *size;
    sandbox_charge(lua, (double)(BYTE_WORK * *size));
    return piece;
}

int library_compile(lua_State *lua, const char *text, size_t size, const char *name)
{
    enum { START_WORK = 300 };
    sandbox_charge(lua, START_WORK);
    if (size > 0 && text[0] == LUA_SIGNATURE[0]) {
        lua_pushliteral(lua, "byte code is refused without --lua-debug-libraries");
        return LUA_ERRSYNTAX;
    }
    Source source = {text, size};
    return lua_load(lua, read_piece, &source, name);
}

/* Compiles the string at `index`, and returns as `load` does: the function, or nil and a message. */
static int compile_argument(lua_State *lua, int index, const char *name)
{
    size_t size = 0;
    const char *text = luaL_checklstring(lua, index, &size);
    if (library_compile(lua, text, size, name ? name : text) == 0)
        return 1;
    lua_pushnil(lua);
    lua_insert(lua, -2);
    return 2;
}

static int loadstring(lua_State *lua)
{
    return compile_argument(lua, 1, luaL_optstring(lua, 2, NULL));
}

static int gather_pieces(lua_State *lua)
{
    luaL_Buffer buffer;
    luaL_buffinit(lua, &buffer);
    for (;;) {
        lua_pushvalue(lua, 1);
        lua_call(lua, 0, 1);
        if (!lua_isnil(lua, -1) && !lua_isstring(lua, -1))
            sandbox_raise(lua, "reader function must return a string");
        if (lua_objlen(lua, -1) == 0)
            break;
        sandbox_charge(lua, (double)lua_objlen(lua, -1));
        luaL_addvalue(&buffer);
    }
    lua_pop(lua, 1);
    luaL_pushresult(&buffer);
    return 1;
}

/* All pieces are gathered first, so that no script runs while the compiler holds objects that it has not anchored. */
static int load(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TFUNCTION);
    const char *name = luaL_optstring(lua, 2, "=(load)");
    lua_pushnil(lua);
    lua_pushcfunction(lua, gather_pieces);
    lua_pushvalue(lua, 1);
    return lua_pcall(lua, 1, 1, 0) == 0 ? compile_argument(lua, lua_gettop(lua), name) : 2;
}

/* Lua's own overflows an int on a wide range, and then its stack. */
static int unpack(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    const double first = luaL_optnumber(lua, 2, 1), last = luaL_optnumber(lua, 3, (double)lua_objlen(lua, 1));
    if (!(first >= INT_MIN && first <= INT_MAX && last >= INT_MIN && last <= INT_MAX))
        sandbox_raise(lua, "the range to unpack is out of bounds");
    const int64_t count = (int64_t)last - (int64_t)first + 1;
    if (count <= 0)
        return 0;
    if (count > LUAI_MAXCSTACK || !lua_checkstack(lua, (int)count))
        sandbox_raise(lua, "too many results to unpack");
    sandbox_charge(lua, 3.0 * (double)count);
    for (int i = 0; i < count; i++)
        lua_rawgeti(lua, 1, (int)first + i);
    return (int)count;
}

static void open_all(lua_State *lua, const luaL_Reg *libraries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        lua_pushcfunction(lua, libraries[i].func);
        lua_pushstring(lua, libraries[i].name);
        lua_call(lua, 1, 0);
    }
}

static void withhold(lua_State *lua, const char *table, const char *name)
{
    lua_getglobal(lua, table);
    lua_pushnil(lua);
    lua_setfield(lua, -2, name);
    lua_pop(lua, 1);
}

void library_open_standard(lua_State *lua)
{
    static const luaL_Reg safe[] = {{"", luaopen_base}, {"table", luaopen_table}, {"string", luaopen_string}};
    static const luaL_Reg trusted[] = {{"math", luaopen_math},
                                       {"io", luaopen_io},
                                       {"os", luaopen_os},
                                       {"debug", luaopen_debug},
                                       {"package", luaopen_package}};
    open_all(lua, safe, COUNT_OF(safe));
    library_open_patterns(lua);
    lua_register(lua, "print", print);
    lua_register(lua, "unpack", unpack);

    if (sandbox_options(lua)->debug_libraries) {
        open_all(lua, trusted, COUNT_OF(trusted));
        withhold(lua, "os", "setlocale"); /* it would change how the whole process reads and writes numbers */
        return;
    }
    lua_register(lua, "load", load);
    lua_register(lua, "loadstring", loadstring);
    withhold(lua, "_G", "dofile");
    withhold(lua, "_G", "loadfile");
    withhold(lua, "_G", "newproxy"); /* the only way to a finaliser, which Lua runs with its hooks off */
    withhold(lua, "string", "dump");
}
