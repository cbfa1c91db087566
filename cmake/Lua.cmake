# Lua is linked statically, so that the linker can send its `^` to our reproducible pow.

find_path(LUA_INCLUDE_DIR lua.h PATH_SUFFIXES lua5.1 REQUIRED)
find_library(LUA_LIBRARY liblua5.1.a REQUIRED)
target_include_directories(halostream_common SYSTEM PUBLIC ${LUA_INCLUDE_DIR})
target_link_libraries(halostream_common PUBLIC ${LUA_LIBRARY} m)
