# The quick part of scripts/portability. It may relink the programs, so nothing else runs beside it.
if(NOT CMAKE_CROSSCOMPILING)
    add_test(NAME portability COMMAND ${PROJECT_SOURCE_DIR}/scripts/portability --quick)
    set_tests_properties(portability PROPERTIES LABELS portability RUN_SERIAL ON
        ENVIRONMENT HALOSTREAM_BUILD=${PROJECT_BINARY_DIR})
endif()
