# NAME_fuzz.c is a libFuzzer target and corpus/NAME/ its seeds. scripts/fuzz builds them with libFuzzer; every other
# build links them with replay.c, and runs the seeds as a unit test.

add_library(halostream_fuzz_support STATIC fuzz.c)
target_link_libraries(halostream_fuzz_support PUBLIC halostream_nbody halostream_separation halostream_warnings)
if(HALOSTREAM_SANITIZE MATCHES fuzzer)
    target_link_options(halostream_fuzz_support PUBLIC -fsanitize=fuzzer)
else()
    target_sources(halostream_fuzz_support PRIVATE replay.c)
endif()

file(GLOB targets CONFIGURE_DEPENDS *_fuzz.c)
foreach(source ${targets})
    string(REGEX REPLACE ".*/(.*)_fuzz.c" "\\1" name ${source})
    file(GLOB seeds CONFIGURE_DEPENDS corpus/${name}/*)
    add_executable(fuzz_${name} ${source})
    target_link_libraries(fuzz_${name} PRIVATE halostream_fuzz_support)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${seeds})
    set_tests_properties(fuzz_${name} PROPERTIES LABELS unit TIMEOUT 120)
endforeach()
