/* The parts of a sandbox's global environment. Private to common/lua. */
#ifndef COMMON_LUA_LIBRARY_H
#define COMMON_LUA_LIBRARY_H

#include "common/lua/sandbox.h"

/* Lua's own libraries, less what a stranger may not have. */
void library_open_standard(lua_State *lua);

/* Replaces the pattern functions of the table `string`. */
void library_open_patterns(lua_State *lua);

/* sin, pi, map and the like. */
void library_open_maths(lua_State *lua);

/* As luaL_loadbuffer, but it counts its work and refuses byte code. */
int library_compile(lua_State *lua, const char *text, size_t size, const char *name);

#endif
