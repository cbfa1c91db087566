cmake_minimum_required(VERSION 3.20...4.1)
project(halostream VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Reproducible N-body and separation workers for MilkyWay@home workunits")

option(HALOSTREAM_WERROR "Treat warnings as errors" OFF)
option(HALOSTREAM_ASSERTS "Check invariants in a release build too, as the tests do" OFF)
set(HALOSTREAM_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Flags)
include(Dependencies)
include(Library)

halostream_library(common)
target_link_libraries(halostream_common PUBLIC halostream_dependencies)
target_compile_definitions(halostream_common PUBLIC HALOSTREAM_VERSION="${PROJECT_VERSION}")
target_link_options(halostream_common PUBLIC -Wl,--wrap=fma) # see common/maths/fused.h
include(Lua)
foreach(name page.html page.css plot.js figures.js numbers.js page.js)
    string(MAKE_C_IDENTIFIER report_${name} symbol)
    halostream_embed(halostream_common ${symbol} ${PROJECT_SOURCE_DIR}/common/report/page/${name})
endforeach()
include(Fits)
include(Grid)
include(Commit)

foreach(program nbody separation)
    halostream_library(${program})
    target_link_libraries(halostream_${program} PUBLIC halostream_common)
    add_executable(milkyway_${program} ${program}/main.c)
    target_link_libraries(milkyway_${program} PRIVATE halostream_${program} halostream_warnings)
    set_target_properties(milkyway_${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endforeach()

add_executable(bench_score EXCLUDE_FROM_ALL bench/score.c)
target_link_libraries(bench_score PRIVATE halostream_nbody halostream_warnings)
add_executable(bench_reading EXCLUDE_FROM_ALL bench/reading.c)
target_link_libraries(bench_reading PRIVATE halostream_nbody halostream_separation halostream_warnings)

include(Packaging)

# Someone who only wants the programs need not install what the tests use.
pkg_check_modules(CUNIT QUIET cunit)
find_program(HALOSTREAM_PYTHON python3 HINTS /usr/bin) # the system's first: it sees what scripts/setup installs
if(CUNIT_FOUND AND HALOSTREAM_PYTHON)
    set(tests_can_be_built ON)
else()
    set(tests_can_be_built OFF)
endif()
option(HALOSTREAM_TESTS "Build the tests" ${tests_can_be_built})

if(HALOSTREAM_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
