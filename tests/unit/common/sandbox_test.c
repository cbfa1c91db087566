#include "common/base/array.h"
#include "common/lua/object.h"
#include "common/maths/maths.h"
#include "tests/support/scripts.h"

static void passes(const char *source)
{
    Status status = {0};
    REQUIRE_OK(script_run(source, &(SandboxOptions){0}, &status), &status);
}

static void fails(const char *source, double budget_scale, const char *part)
{
    Status status = {0};
    CU_ASSERT_FALSE(script_run(source, &(SandboxOptions){.budget_scale = budget_scale}, &status));
    CHECK_MESSAGE(&status, part);
}

/* What the script prints, after a '>' that keeps the text from being empty. */
static Text printed_by(const char *source, SandboxOptions options)
{
    Status status = {0};
    options.output = tmpfile();
    REQUIRE(options.output);
    fputs(">", options.output);
    REQUIRE_OK(script_run(source, &options, &status), &status);
    return text_of_stream(options.output);
}

static void check_printed(const char *source, SandboxOptions options, const char *expected)
{
    Text text = printed_by(source, options);
    CU_ASSERT_STRING_EQUAL(text.data + 1, expected);
    text_free(&text);
}

static void it_is_lua_5_1(void)
{
    passes("#!/usr/bin/env lua\n"
           "assert(6 / 2 .. '' == '3' and '6' * 2 == 12 and -7 % 3 == 2)\n"
           "local function count(...) return arg.n end assert(count(1, nil, 3) == 3)\n"
           "assert(select('#', unpack({}, 1, 3)) == 3 and unpack({ 5, 6 }, 2) == 6 and not unpack({}))\n"
           "assert(setfenv(loadstring('return x'), { x = 4 })() == 4 and getfenv() == _G)\n"
           "assert(table.getn{ 1, 2 } == 2 and table.maxn{ [7] = 1 } == 7 and table.foreachi({ 9 }, pow) == 1)\n"
           "assert(('a b'):gfind('%a')() == 'a' and table.foreach({ k = 1 }, type) == 'string')\n"
           "local pieces = { 'ret', 'urn ', 7 } assert(load(function() return table.remove(pieces, 1) end)() == 7)\n"
           "assert(select(2, load(function() error('no', 0) end)) == 'no' and not loadstring('x ='))");
}

static void nothing_leads_outside(void)
{
    passes(LUA_REFUSES
           "assert(not (io or os or debug or package or require or module or math or dofile or loadfile))\n"
           "assert(not (newproxy or string.dump or ('').dump))\n"
           "assert(select(2, loadstring('\\27Lua')):find('byte code'))\n"
           "local piece = '\\27Lua'\n"
           "assert(select(2, load(function() local p = piece piece = nil return p end)):find('byte code'))\n"
           "assert(getmetatable(Vector.create()) == 'Vector')\n"
           "refuses('table expected', setmetatable, Vector.create(), { __gc = print })\n"
           "refuses('too many', unpack, {}, -2, 2^31 - 1)\n"
           "refuses('too many', unpack, {}, -2^31, 2^31 - 1)\n"
           "refuses('too complex', string.find, ('a'):rep(1e5), ('a?'):rep(1e5))");
}

static void a_trusted_script_has_every_library(void)
{
    Status status = {0};
    const char *source = "assert(io.open and os.getenv and debug.traceback and require and dofile and loadfile)\n"
                         "assert(loadstring(string.dump(function() return 3 end))() == 3)\n"
                         "for _, f in ipairs{ 'sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'sinh', 'cosh', 'tanh',\n"
                         "                    'exp', 'log', 'log10' } do\n"
                         "   for x = 0.001, 1, 0.001 do assert(math[f](x) == _G[f](x), f) end\n"
                         "end";
    REQUIRE_OK(script_run(source, &(SandboxOptions){.debug_libraries = true}, &status), &status);
}

/* The system's pow differs from ours in about one of these in a hundred. */
static void powers_are_ours_also_when_folded(void)
{
    passes("for i = 1, 3000 do\n"
           "   local x, y = i / 7, 9 - i / 171\n"
           "   local folded = loadstring(('return %.17g ^ (%.17g)'):format(x, y))()\n"
           "   assert(x ^ y == pow(x, y) and folded == pow(x, y))\n"
           "end");
    char source[80];
    snprintf(source, sizeof source, "assert(pow(0.37, 2.9) == %.17g)", maths_pow(0.37, 2.9));
    passes(source);
}

static void a_nan_prints_without_a_sign(void)
{
    check_printed("for _, x in ipairs{ 0 / 0, -(0 / 0) } do\n"
                  "   print(x, x .. '', ('%5.1f|%s'):format(x, x), table.concat{ x }, Vector.create(x, 1, -2.5))\n"
                  "end",
                  (SandboxOptions){0},
                  "nan\tnan\t  nan|nan\tnan\t{ nan, 1, -2.5 }\nnan\tnan\t  nan|nan\tnan\t{ nan, 1, -2.5 }\n");
}

static void printing_is_verbatim_bounded_and_can_be_silenced(void)
{
    check_printed("print('<a>', 1, nil) print()", (SandboxOptions){0}, "<a>\t1\tnil\n\n");
    check_printed("print('hidden')", (SandboxOptions){.quiet = true}, "\n");

    Text text = printed_by("for i = 1, 100 do print(('x'):rep(999)) end", (SandboxOptions){.budget_scale = 0x1p-10});
    CU_ASSERT_EQUAL(text.size, 1 + 16384 + 1);
    text_free(&text);
}

static void budgets_cannot_be_caught(void)
{
    static const char *const endless[] = {
        "while true do pcall(function() while true do end end) end",
        "local function spin() while true do end end xpcall(spin, spin) spin()",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "pcall(string.find, ('a'):rep(99), ('.-'):rep(20) .. 'b')",
        "local s = ('x = 1 '):rep(9000) loadstring(s) loadstring(s) return loadstring(s)",
    };
    for (size_t i = 0; i < COUNT_OF(endless); i++)
        fails(endless[i], 1e-3, "budget of work");
    fails("\n\nwhile true do end", 1e-3, "in:3: ");
    fails("pcall(function() local t = {} for i = 1, 1e6 do t[i] = i end end)", 1e-3, "budget of memory");
    fails("pcall(string.rep, ('x'):rep(1000), 100)", 1e-3, "one string");
}

static void the_count_is_exact_and_scales(void)
{
    const char *source = "for i = 1, 1e6 do end";
    Status status = {0};
    fails(source, 1e-3, "budget of work");
    REQUIRE_OK(script_run(source, &(SandboxOptions){.budget_scale = 1.1e-3}, &status), &status);
}

static void garbage_does_not_count_as_memory(void)
{
    Status status = {0};
    const char *source = "collectgarbage('stop')\n"
                         "local s = ('x'):rep(1e4) for i = 1, 3000 do local garbage = i .. s end";
    REQUIRE_OK(script_run(source, &(SandboxOptions){.budget_scale = 0.01}, &status), &status);
}

static bool stop_at_second_beat(void *context, Status *status)
{
    int *beats = context;
    return ++*beats < 2 || fail_with(status, ERROR_STOPPED, "asked to stop");
}

static void the_pulse_stops_a_script(void)
{
    int beats = 0;
    Status status = {0};
    const SandboxOptions options = {.budget_scale = 100, .pulse = {stop_at_second_beat, &beats}};
    CU_ASSERT_FALSE(script_run("while true do pcall(function() while true do end end) end", &options, &status));
    CU_ASSERT_STRING_EQUAL(status.message, "asked to stop");
    CU_ASSERT_EQUAL(status.kind, ERROR_STOPPED);
    CU_ASSERT_EQUAL(beats, 2);
}

static void read_reference_from_weak_table(lua_State *lua, void *context)
{
    (void)context;
    static const Key keys[] = {{.name = "prng", .type = KEY_REFERENCE, .object = &random_type}, {0}};
    void *random = NULL;
    CU_ASSERT_FALSE(luaL_dostring(lua, "collectgarbage('stop')\n"
                                       "return setmetatable({ prng = DSFMT.create(1) }, { __mode = 'v' })"));
    keys_named(lua, "f", keys, (void *)&random);
    lua_gc(lua, LUA_GCCOLLECT, 0);
    lua_getfield(lua, 1, "prng");
    CU_ASSERT(random && object_test(lua, -1, &random_type) == random);
}

static void an_argument_outlives_a_weak_table(void)
{
    Status status = {0};
    Sandbox *sandbox = sandbox_open(&(SandboxOptions){0}, &status);
    REQUIRE_OK(sandbox && sandbox_call(sandbox, read_reference_from_weak_table, NULL, &status), &status);
    sandbox_close(sandbox);
}

static void errors_say_where_and_what(void)
{
    fails("\nx = = 1", 1, "in:2:");
    fails("error({})", 1, "in: the script raised a table");
    fails("\nreturn sqrt(1, 2)", 1, "in:2: sqrt takes one argument");
    fails("return Vector.create():lenght()", 1, "did you mean 'length'?");
    fails("return Vector.craete()", 1, "did you mean 'create'?");
    fails("return math.sqrt(2)", 1, "as in sqrt(2)");
    fails("return zipwith()", 1, "did you mean 'zipWith'?");
}

SUITE(TEST(it_is_lua_5_1), TEST(nothing_leads_outside), TEST(a_trusted_script_has_every_library),
      TEST(powers_are_ours_also_when_folded), TEST(a_nan_prints_without_a_sign),
      TEST(printing_is_verbatim_bounded_and_can_be_silenced), TEST(budgets_cannot_be_caught),
      TEST(the_count_is_exact_and_scales), TEST(garbage_does_not_count_as_memory), TEST(the_pulse_stops_a_script),
      TEST(an_argument_outlives_a_weak_table), TEST(errors_say_where_and_what))
