# Compiler settings for everything that we build.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The same objects serve the programs and libhalostream. Nothing may interpose on them, so they are as quick either way.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

# A fused multiply-add that the compiler chose would change results between machines.
# errno is never read after sqrt, and setting it would keep sqrt from being one instruction.
add_compile_options(-ffp-contract=off -fno-math-errno)
include_directories(${PROJECT_SOURCE_DIR})

if(HALOSTREAM_ASSERTS)
    add_compile_options(-UNDEBUG)
endif()
if(NOT CMAKE_BUILD_TYPE MATCHES "Rel")
    add_compile_definitions(HALOSTREAM_DEBUG) # checks that cost time, such as of a device's buffers
endif()

if(HALOSTREAM_SANITIZE)
    add_compile_options(-fsanitize=${HALOSTREAM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
    add_link_options(-fsanitize=${HALOSTREAM_SANITIZE})
    # Beside ASan's shared library, UBSan's ignores log_path, which is how the tests find reports.
    add_link_options($<$<AND:$<C_COMPILER_ID:GNU>,$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>:-static-libubsan>)
endif()

# The tests and the packages share build/. Only the test of the packages may install what was built for tests.
if(HALOSTREAM_ASSERTS OR HALOSTREAM_SANITIZE)
    foreach(component system archive)
        install(CODE [[
            if(NOT DEFINED ENV{HALOSTREAM_TRIAL_PACKAGE})
                message(FATAL_ERROR "This build is for tests, with assertions or a sanitizer. Run scripts/build first.")
            endif()]] COMPONENT ${component})
    endforeach()
endif()

add_library(halostream_warnings INTERFACE)
target_compile_options(halostream_warnings INTERFACE -Wall -Wextra -Wconversion -Wshadow
    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes> $<$<BOOL:${HALOSTREAM_WERROR}>:-Werror>)
