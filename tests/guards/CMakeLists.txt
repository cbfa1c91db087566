# A suite that must fail, for e2e/test_guards.py.
add_executable(idle_suite idle_suite.c)
target_link_libraries(idle_suite PRIVATE halostream_test_support)
