/* A failure carries its message up to main, which prints it and picks the exit status. */
#ifndef COMMON_BASE_STATUS_H
#define COMMON_BASE_STATUS_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* A code that is no exit status: work done so far is tainted, but its cause is gone. The job should start again from
 * its last checkpoint, or from the beginning. */
enum { STATUS_START_AGAIN = -1 };

/* Start one as `Status status = {0}`. */
typedef struct {
    int code; /* the exit status that the failure asks for; 0 leaves the choice to a caller */
    char message[2048];
} Status;

void status_set(Status *status, int code, const char *format, ...) PRINTF_LIKE(3);
void status_add(Status *status, int code, const char *format, ...) PRINTF_LIKE(3);

static inline bool status_false(void)
{
    return false;
}

/* Each of these is false, so that `return fail(...)` works. They are macros so that static analysis sees that. */
#define fail(status, ...) (status_set(status, 0, __VA_ARGS__), status_false())
#define fail_with(status, code, ...) (status_set(status, code, __VA_ARGS__), status_false())

/* Puts "context: " before the message that a callee left, and sets the code unless the callee did. */
#define fail_within(status, code, ...) (status_add(status, code, __VA_ARGS__), status_false())

/* Passes a callee's failure on, setting the code unless the callee did. */
static inline bool fail_as(Status *status, int code)
{
    if (status->code == 0)
        status->code = code;
    return false;
}

#endif
