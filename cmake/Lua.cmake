# Lua is linked statically, so that the linker can send some of its calls to common/lua/wrap.c: for the same bits on
# every machine, and to count a script's work. The wrapping is a partial link of its own, and touches no other code.
#
# x86-64 uses the system's library. Elsewhere compilers fuse the multiplication and subtraction in Lua's `%`,
# Debian's ARM64 build included, so there Lua is compiled from source with our flags.

set(HALOSTREAM_LUA_SOURCE "" CACHE PATH "Unpacked Lua 5.1.5, to compile in place of the system's library")

set(lua_source ${HALOSTREAM_LUA_SOURCE})
if(NOT lua_source AND NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(lua_source ${PROJECT_BINARY_DIR}/lua-source)
    execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/lua-source ${lua_source} RESULT_VARIABLE failed)
    if(failed)
        message(FATAL_ERROR "Cannot fetch Lua's source. Unpack Lua 5.1.5 and pass -DHALOSTREAM_LUA_SOURCE=FOLDER.")
    endif()
endif()

if(lua_source)
    file(GLOB lua_files ${lua_source}/src/*.c)
    list(FILTER lua_files EXCLUDE REGEX "/(lua|luac|print)\\.c$")
    add_library(lua_unwrapped STATIC ${lua_files})
    target_compile_definitions(lua_unwrapped PRIVATE LUA_USE_POSIX LUA_USE_DLOPEN)
    target_compile_options(lua_unwrapped PRIVATE -w -O2 -fno-sanitize=all)
    set_target_properties(lua_unwrapped PROPERTIES C_EXTENSIONS ON)
    set(lua_archive $<TARGET_FILE:lua_unwrapped>)
    set(lua_headers ${lua_source}/src)
    find_library(LUA_LIBRARY liblua5.1.a) # only so that packaging can find its licence
else()
    find_path(LUA_INCLUDE_DIR lua.h PATH_SUFFIXES lua5.1 REQUIRED)
    find_library(LUA_LIBRARY liblua5.1.a REQUIRED)
    set(lua_archive ${LUA_LIBRARY})
    set(lua_headers ${LUA_INCLUDE_DIR})
endif()

set(lua_wrapped
    acos asin atan atan2 cos cosh exp log log10 pow sin sinh tan tanh sprintf __sprintf_chk strcoll
    lua_checkstack lua_gc lua_newthread lua_next lua_rawgeti lua_tointeger luaL_addlstring luaL_checklstring
    luaD_precall luaD_throw luaO_str2d luaS_newlstr luaT_gettm)
set(lua_roots base debug io math os package string table)
list(TRANSFORM lua_wrapped PREPEND -Wl,--wrap=)
list(TRANSFORM lua_roots PREPEND -Wl,--undefined=luaopen_)

# GNU ld by name: lld also wraps the calls within one object file, which would change the count of work.
set(lua_object ${PROJECT_BINARY_DIR}/lua_wrapped.o)
add_custom_command(OUTPUT ${lua_object}
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -fuse-ld=bfd ${lua_wrapped} ${lua_roots} ${lua_archive} -o ${lua_object}
    DEPENDS ${lua_archive} VERBATIM)
target_sources(halostream_common PRIVATE ${lua_object})
target_include_directories(halostream_common SYSTEM PUBLIC ${lua_headers})
