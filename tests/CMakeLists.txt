# unit/FOLDER/NAME_test.c   a CUnit program, linked with the library FOLDER        label: unit
# e2e/test_NAME.py          a pytest file that runs the built programs             label: e2e
# NAME/CMakeLists.txt       anything that needs rules of its own

pkg_check_modules(CUNIT REQUIRED IMPORTED_TARGET cunit)
if(NOT HALOSTREAM_PYTHON)
    message(FATAL_ERROR "The tests need Python 3")
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(halostream_test_support STATIC ${support})
target_link_libraries(halostream_test_support PUBLIC PkgConfig::CUNIT halostream_common halostream_warnings)
target_compile_definitions(halostream_test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*/*_test.c)
foreach(suite ${suites})
    string(REGEX MATCH "unit/(.*)/(.*)_test.c" _ ${suite})
    set(folder ${CMAKE_MATCH_1})
    set(name ${folder}_${CMAKE_MATCH_2})
    add_executable(${name}_test ${suite})
    target_link_libraries(${name}_test PRIVATE halostream_test_support halostream_${folder})
    add_test(NAME ${name} COMMAND ${name}_test)
    set_tests_properties(${name} PROPERTIES LABELS unit)
endforeach()
# Many steps of code that other suites already take through the sanitizers.
set_tests_properties(nbody_equilibrium PROPERTIES LABELS physics)

file(GLOB scripts CONFIGURE_DEPENDS e2e/test_*.py)
foreach(script ${scripts})
    get_filename_component(name ${script} NAME_WE)
    string(REPLACE "test_" "e2e_" name ${name})
    add_test(NAME ${name} COMMAND ${HALOSTREAM_PYTHON} -B -m pytest -q ${script})
    # No test needs the plugins that happen to be installed, and loading them takes longer than many tests.
    set_tests_properties(${name} PROPERTIES LABELS e2e
        ENVIRONMENT "HALOSTREAM_BUILD=${PROJECT_BINARY_DIR};PYTEST_DISABLE_PLUGIN_AUTOLOAD=1")
endforeach()

# What scripts/sanitize runs besides the unit tests.
set_property(TEST e2e_checkpoints e2e_released e2e_fit_command e2e_stopping e2e_threads e2e_catalogues
    e2e_stripe_answers APPEND PROPERTY LABELS address)
set_property(TEST e2e_stopping e2e_threads APPEND PROPERTY LABELS thread)

file(GLOB others CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(other ${others})
    get_filename_component(folder ${other} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
