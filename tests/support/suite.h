/* The few lines that turn a list of functions into a CUnit program. */
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include <CUnit/CUnit.h>
#include <stdbool.h>
#include <stddef.h>

#include "common/base/status.h"

typedef struct {
    const char *name;
    void (*run)(void);
} Test;

/* clang-format off */
#define TEST(function) {#function, function}
/* clang-format on */

/* Defines main. With arguments, the program runs only the tests that they name. */
#define SUITE(...)                                                                                                     \
    int main(int argc, char **argv)                                                                                    \
    {                                                                                                                  \
        static const Test tests[] = {__VA_ARGS__};                                                                     \
        return suite_run(__FILE__, tests, sizeof tests / sizeof *tests, argc, argv);                                   \
    }

/* Passes when |got - want| <= tolerance, and prints both numbers otherwise. */
#define CHECK_NEAR(got, want, tolerance) suite_check_near(got, want, tolerance, #got, __FILE__, __LINE__)

/* Ends the test unless `condition` holds. */
#define REQUIRE(condition) ((condition) ? suite_pass() : suite_stop(#condition, NULL, __FILE__, __LINE__))

/* Ends the test with the status's message unless `call` returned true. */
#define REQUIRE_OK(call, status) ((call) ? suite_pass() : suite_stop(#call, status, __FILE__, __LINE__))

int suite_run(const char *name, const Test *tests, size_t count, int argc, char **argv);
void suite_check_near(double got, double want, double tolerance, const char *text, const char *file, unsigned line);
void suite_pass(void);
_Noreturn void suite_stop(const char *text, const Status *status, const char *file, unsigned line);

#endif
