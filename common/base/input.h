/* Input files, read into memory. */
#ifndef COMMON_BASE_INPUT_H
#define COMMON_BASE_INPUT_H

#include <stddef.h>

#include "common/base/status.h"

typedef struct {
    void *bytes; /* to be released with free; NULL after a failure */
    size_t size, capacity;
} Contents;

/* The whole of a file or a pipe, or its first `most` bytes if it has more. */
bool input_read(const char *path, size_t most, Contents *contents, Status *status);

#endif
