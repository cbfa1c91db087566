/* For tests that run Lua. */
#ifndef TESTS_SUPPORT_SCRIPTS_H
#define TESTS_SUPPORT_SCRIPTS_H

#include "common/lua/sandbox.h"
#include "tests/support/texts.h"

/* Lua that defines `refuses(part, f, ...)`: an assertion that the call fails with that text in its message. */
#define LUA_REFUSES                                                                                                    \
    "function refuses(part, ...) local ok, message = pcall(...) "                                                      \
    "if ok or not message:find(part, 1, true) then error('wanted <' .. part .. '>, got ' .. tostring(message), 2) "    \
    "end end "

/* Runs a script, named "in", in a sandbox of its own. */
bool script_run(const char *source, const SandboxOptions *options, Status *status);

#endif
