# Lua is linked statically, so that the linker can send some of its calls to common/lua/wrap.c: for the same bits on
# every machine, and to count a script's work. The wrapping is a partial link of its own, and touches no other code.
#
# On x86-64 the programs use the system's library. Elsewhere compilers fuse the multiplication and subtraction in Lua's
# `%`, Debian's ARM64 build included, so there Lua is compiled from source with our flags. So it is for libhalostream,
# since the system's is not position-independent.

set(HALOSTREAM_LUA_SOURCE "" CACHE PATH "Unpacked Lua 5.1.5, to compile in place of the system's library")

set(programs_need_source OFF)
if(HALOSTREAM_LUA_SOURCE OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(programs_need_source ON)
endif()

set(lua_source ${HALOSTREAM_LUA_SOURCE})
if(NOT lua_source AND (programs_need_source OR HALOSTREAM_LIBRARY))
    set(lua_source ${PROJECT_BINARY_DIR}/lua-source)
    execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/lua-source ${lua_source} RESULT_VARIABLE failed)
    set(remedy "That needs a network and: sudo apt-get install dpkg-dev. Or unpack Lua 5.1.5 and pass "
        "-DHALOSTREAM_LUA_SOURCE=FOLDER, which pip takes from the variable CMAKE_ARGS.")
    if(failed AND (programs_need_source OR SKBUILD))
        message(FATAL_ERROR "Cannot fetch Lua's source. " ${remedy})
    elseif(failed)
        message(WARNING "libhalostream is left out, since Lua's source cannot be fetched. " ${remedy})
        set(HALOSTREAM_LIBRARY OFF)
        set(lua_source "")
    endif()
endif()

set(lua_wrapped
    acos asin atan atan2 cos cosh exp log log10 pow sin sinh tan tanh sprintf __sprintf_chk strcoll
    lua_checkstack lua_gc lua_newthread lua_next lua_rawgeti lua_tointeger luaL_addlstring luaL_checklstring
    luaD_precall luaD_throw luaO_str2d luaS_newlstr luaT_gettm)
set(lua_roots base debug io math os package string table)
list(TRANSFORM lua_wrapped PREPEND -Wl,--wrap=)
list(TRANSFORM lua_roots PREPEND -Wl,--undefined=luaopen_)

# GNU ld by name: lld also wraps the calls within one object file, which would change the count of work.
function(halostream_wrap_lua object archive)
    add_custom_command(OUTPUT ${object}
        COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -fuse-ld=bfd ${lua_wrapped} ${lua_roots} ${archive} -o ${object}
        DEPENDS ${archive} VERBATIM)
endfunction()

if(lua_source)
    file(GLOB lua_files ${lua_source}/src/*.c)
    list(FILTER lua_files EXCLUDE REGEX "/(lua|luac|print)\\.c$")
    add_library(lua_unwrapped STATIC ${lua_files})
    target_compile_definitions(lua_unwrapped PRIVATE LUA_USE_POSIX LUA_USE_DLOPEN)
    target_compile_options(lua_unwrapped PRIVATE -w -O2 -fno-sanitize=all)
    set_target_properties(lua_unwrapped PROPERTIES C_EXTENSIONS ON)
    set(library_lua_object ${PROJECT_BINARY_DIR}/library_lua_wrapped.o)
    halostream_wrap_lua(${library_lua_object} $<TARGET_FILE:lua_unwrapped>)
endif()

find_library(LUA_LIBRARY liblua5.1.a) # with a source, only so that packaging can find its licence
set(lua_object ${PROJECT_BINARY_DIR}/lua_wrapped.o)
if(programs_need_source)
    halostream_wrap_lua(${lua_object} $<TARGET_FILE:lua_unwrapped>)
    set(lua_headers ${lua_source}/src)
else()
    find_path(LUA_INCLUDE_DIR lua.h PATH_SUFFIXES lua5.1)
    halostream_require(LUA_LIBRARY liblua5.1-0-dev)
    halostream_check_requirements()
    halostream_wrap_lua(${lua_object} ${LUA_LIBRARY})
    set(lua_headers ${LUA_INCLUDE_DIR})
endif()
target_sources(halostream_common PRIVATE ${lua_object})
target_include_directories(halostream_common SYSTEM PUBLIC ${lua_headers})
