/* A failure carries its kind and its message up to the driver, which prints it and ends the program. */
#ifndef COMMON_BASE_STATUS_H
#define COMMON_BASE_STATUS_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* What is to blame for a failure, which decides who can recover from it. */
typedef enum {
    ERROR_INPUT,    /* a flag or a file. Every failure is of this kind until it is given another */
    ERROR_POINT,    /* these parameters give no answer, though others may: a fit goes on */
    ERROR_HOST,     /* this machine: its memory, its threads or its files */
    ERROR_DEVICE,   /* an OpenCL device, whose work the CPU may not take over */
    ERROR_TAINTED,  /* a device gave a wrong answer and was dropped: recent work must be done again */
    ERROR_STOPPED,  /* a request to stop */
    ERROR_MISMATCH, /* two results differ */
} ErrorKind;

/* What a failure concerns. A program numbers its own subjects from ABOUT_PROGRAM. */
enum { ABOUT_NOTHING, ABOUT_OUTPUT, ABOUT_PROGRAM };

/* Start one as `Status status = {0}`. */
typedef struct {
    ErrorKind kind;
    int subject;
    char message[2048];
} Status;

void status_set(Status *status, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);
void status_prefix(Status *status, const char *format, ...) PRINTF_LIKE(2);

static inline bool status_false(void)
{
    return false;
}

/* Each of these is false, so that `return fail(...)` works. They are macros so that static analysis sees that. */
#define fail(status, ...) (status_set(status, ERROR_INPUT, __VA_ARGS__), status_false())
#define fail_with(status, kind, ...) (status_set(status, kind, __VA_ARGS__), status_false())

/* Passes a callee's failure on, with "context: " before its message. */
#define fail_within(status, ...) (status_prefix(status, __VA_ARGS__), status_false())

/* Passes a callee's failure on, with this kind and subject wherever the callee named none. */
static inline bool fail_as(Status *status, ErrorKind kind, int subject)
{
    if (status->kind == ERROR_INPUT)
        status->kind = kind;
    if (status->subject == ABOUT_NOTHING)
        status->subject = subject;
    return false;
}

/* Passes on the failure to write an output. */
static inline bool fail_as_output(Status *status)
{
    return fail_as(status, ERROR_HOST, ABOUT_OUTPUT);
}

#endif
