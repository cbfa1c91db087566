/* Output files that are there whole or not at all: each is written beside its target, synced and renamed over it.
 * A pipe or a device is written directly. */
#ifndef COMMON_BASE_OUTPUT_H
#define COMMON_BASE_OUTPUT_H

#include <stdio.h>

#include "common/base/status.h"

typedef struct {
    FILE *file; /* write here; output_close notices errors */
    char *path, *temporary;
} Output;

bool output_open(Output *output, const char *path, Status *status);

/* Each releases everything. After a failure or a discard, a file that was there before is unchanged. */
bool output_close(Output *output, Status *status);
void output_discard(Output *output);

/* The path with a suffix, to be released with free. NULL on failure. */
char *path_with_suffix(const char *path, const char *suffix, Status *status);

#endif
