# libhalostream, as a program that links it sees it. e2e/test_library.py has the installed files.

if(NOT HALOSTREAM_LIBRARY)
    return()
endif()

foreach(name scores manners searches)
    add_executable(library_${name}_test ${name}_test.c models.c)
    target_link_libraries(library_${name}_test PRIVATE halostream halostream_test_support)
    add_test(NAME library_${name} COMMAND library_${name}_test)
    set_tests_properties(library_${name} PROPERTIES LABELS library)
endforeach()
