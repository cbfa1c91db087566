#include "tests/support/suite.h"

#include <CUnit/Basic.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/maths/maths.h"

static bool is_wanted(const char *name, int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], name) == 0)
            return true;
    return argc == 1;
}

static unsigned checks_before_test;

static void start_test(void)
{
    checks_before_test = CU_get_number_of_asserts();
}

/* A test that returns early, for want of something, must not look like one that passed. */
static void end_test(void)
{
    if (CU_get_number_of_asserts() == checks_before_test)
        CU_FAIL("the test checked nothing");
}

int suite_run(const char *name, const Test *tests, size_t count, int argc, char **argv)
{
    maths_restore_arithmetic();
    if (CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;
    CU_pSuite suite = CU_add_suite_with_setup_and_teardown(name, NULL, NULL, start_test, end_test);
    for (size_t i = 0; i < count; i++)
        if (is_wanted(tests[i].name, argc, argv))
            CU_add_test(suite, tests[i].name, tests[i].run);
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    const bool passed = CU_get_number_of_failures() == 0 && CU_get_number_of_tests_run() > 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

void suite_check_near(double got, double want, double tolerance, const char *text, const char *file, unsigned line)
{
    char message[512];
    const bool near = got == want || fabs(got - want) <= tolerance;
    if (!near)
        snprintf(message, sizeof message, "%s is %.17g, not within %.3g of %.17g", text, got, tolerance, want);
    CU_assertImplementation(near, line, near ? text : message, file, "", CU_FALSE);
}

void suite_pass(void)
{
    CU_PASS("required");
}

void suite_stop(const char *text, const Status *status, const char *file, unsigned line)
{
    CU_assertImplementation(CU_FALSE, line, status ? status->message : text, file, "", CU_TRUE);
    abort(); /* CUnit has jumped out of the test */
}
