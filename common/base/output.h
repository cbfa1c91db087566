/* Output files that are there whole or not at all: each is written beside its target, synced and renamed over it.
 * A pipe or a device is written directly, and /dev/stdout and its like go on from where their descriptors stand.
 * A name that ends in .gz is compressed. Failures are about ABOUT_OUTPUT. */
#ifndef COMMON_BASE_OUTPUT_H
#define COMMON_BASE_OUTPUT_H

#include "common/base/claim.h"

typedef struct {
    FILE *file; /* write here; output_close notices errors */
    FILE *raw;  /* the same, or what lies below the compression */
    char *path;
    Claim claim;
} Output;

/* Whether `path` could be written now. It leaves no file behind, and changes none. */
bool output_check(const char *path, Status *status);

bool output_open(Output *output, const char *path, Status *status);

/* For a log: it is written in place, and fflush makes it readable so far. It fails, with `*is_held` set, if another
 * run has it open. */
bool output_open_log(Output *output, const char *path, bool *is_held, Status *status);

/* Each releases everything. After a failure or a discard, a file that was to be replaced is unchanged. */
bool output_close(Output *output, Status *status);
void output_discard(Output *output);

/* Whether it is a pipe, a device or a descriptor, which several outputs can share. */
bool output_is_stream(const char *path);

/* Whether the name ends so, in any case, before any .gz. */
bool path_has_extension(const char *path, const char *extension);

/* The path with a suffix, to be released with free. NULL on failure. */
char *path_with_suffix(const char *path, const char *suffix, Status *status);

#endif
