# Both programs in one executable. Every object of their libraries goes in, so a name that two define fails the link.

add_executable(one_executable_test one_executable_test.c)
foreach(program nbody separation)
    add_library(${program}_main OBJECT ${PROJECT_SOURCE_DIR}/${program}/main.c)
    target_compile_definitions(${program}_main PRIVATE main=${program}_main)
    target_link_libraries(${program}_main PRIVATE halostream_${program})
    target_sources(one_executable_test PRIVATE $<TARGET_OBJECTS:${program}_main>)
endforeach()
target_link_libraries(one_executable_test PRIVATE
    -Wl,--whole-archive halostream_nbody halostream_separation halostream_common -Wl,--no-whole-archive
    halostream_test_support)
add_test(NAME one_executable COMMAND one_executable_test)
set_tests_properties(one_executable PROPERTIES LABELS unit)
