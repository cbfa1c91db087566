/* Our counted pattern functions against Lua's own, on random patterns, malformed ones included. */
#include <lualib.h>

#include "tests/support/scripts.h"

static const char comparison[] =
    "local prng = DSFMT.create(7)\n"
    "local function draw(parts, most)\n"
    "   local text = ''\n"
    "   for i = 1, prng:random(0, most + 1) do text = text .. prng:randomListItem(parts) end\n"
    "   return text\n"
    "end\n"
    "local letters = { 'a', 'a', 'b', 'B', '1', ' ', '(', ')', '-', ']', '%', '\\0', '\\200' }\n"
    "local items = { 'a', 'b', '.', '.', '%a', '%A', '%d', '%s', '%w', '%p', '%z', '%u', '%%', '[ab]', '[^a]',\n"
    "   '[a-c1]', '[%d-]', '[]a]', '[^]]', '*', '+', '-', '?', '*', '(', ')', '(.)', '(a*)', '()', '%1', '%2', '%0',\n"
    "   '%b()', '%f[%w]', '%f[^a]', '^', '$', '[', ']', '%', '%b', '%f', '\\0', '\\200' }\n"
    "local function outcome(ok, ...)\n"
    "   if not ok then return 'error' end\n"
    "   return table.concat(map(tostring, { select('#', ...), ... }), ',')\n"
    "end\n"
    "local function gather(gmatch, ...)\n"
    "   local all = {}\n"
    "   for a, b in gmatch(...) do all[#all + 1] = a .. '/' .. tostring(b) end\n"
    "   return table.concat(all, ' ')\n"
    "end\n"
    "local matched = 0\n"
    "local function agree(name, ...)\n"
    "   local ours, theirs = outcome(pcall(counted[name], ...)), outcome(pcall(original[name], ...))\n"
    "   if ours ~= theirs then error(('%s(%q, %q): '):format(name, ...) .. ours .. ' against ' .. theirs) end\n"
    "   if name == 'match' and ours ~= 'error' and ours ~= '1' then matched = matched + 1 end\n"
    "end\n"
    "counted.all = function(...) return gather(counted.gmatch, ...) end\n"
    "original.all = function(...) return gather(original.gmatch, ...) end\n"
    "for round = 1, 15000 do\n"
    "   local subject, pattern, start = draw(letters, 12), draw(items, 5), floor(prng:random(-15, 15))\n"
    "   agree('find', subject, pattern, start)\n"
    "   agree('find', subject, draw(letters, 2), start, true)\n"
    "   agree('match', subject, pattern)\n"
    "   agree('all', subject, pattern)\n"
    "   agree('gsub', subject, pattern, draw({ 'x', '%0', '%1', '%2', '%%', '%' }, 3))\n"
    "   agree('gsub', subject, pattern, { a = 'A', b = false, [1] = 5, B = {} }, start)\n"
    "   agree('gsub', subject, pattern, function(a, b) return b end)\n"
    "end\n"
    "assert(matched > 3000, matched)";

static void open_both(lua_State *lua, void *context)
{
    (void)context;
    lua_getglobal(lua, "string");
    lua_setglobal(lua, "counted");

    /* Lua would fill in the table that it finds under either of these names. */
    lua_pushnil(lua);
    lua_setglobal(lua, "string");
    lua_newtable(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, "_LOADED");
    lua_pushcfunction(lua, luaopen_string);
    lua_call(lua, 0, 1);
    lua_setglobal(lua, "original");
    CU_ASSERT_EQUAL(luaL_dostring(lua, "assert(counted.find ~= original.find)"), 0);
}

static void they_agree_with_lua(void)
{
    Status status = {0};
    Text text = text_of_string(comparison);
    Sandbox *sandbox = sandbox_open(&(SandboxOptions){0}, &status);
    REQUIRE_OK(sandbox && sandbox_call(sandbox, open_both, NULL, &status), &status);
    REQUIRE_OK(sandbox_run(sandbox, &text, NULL, 0, &status), &status);
    sandbox_close(sandbox);
    text_free(&text);
}

SUITE(TEST(they_agree_with_lua))
