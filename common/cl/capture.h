/* A captured launch: all that is needed to make it again on another device, and what came of it. */
#ifndef COMMON_CL_CAPTURE_H
#define COMMON_CL_CAPTURE_H

#include "common/cl/device.h"

typedef struct {
    const char *name;
    size_t size, item_size;
    const void *before, *after;
} CapturedBuffer;

enum { CAPTURE_NO_BUFFER = DEVICE_MAX_ARGUMENTS };

typedef struct {
    ArgumentKind kind;
    size_t buffer; /* a place in `buffers`, or CAPTURE_NO_BUFFER */
    const void *value;
    size_t size;
} CapturedArgument;

/* It owns nothing that it points to. */
typedef struct {
    const char *device, *driver;
    ProgramRecipe recipe; /* with the group size that was built, and a variant only if that was */
    const char *kernel;
    size_t offset, items, group_size;
    size_t argument_count, buffer_count;
    CapturedArgument arguments[DEVICE_MAX_ARGUMENTS];
    CapturedBuffer buffers[DEVICE_MAX_ARGUMENTS];
} Capture;

bool capture_write(const Capture *capture, const char *path, Status *status);

/* The capture points into `bytes`. */
bool capture_parse(Capture *capture, const void *bytes, size_t size, Status *status);

/* Makes the launch again. If it runs but a buffer ends differently, it fails with `*differs` set. */
bool capture_replay(const Capture *capture, Device *device, bool *differs, Status *status);

/* A pattern is a list, with commas, of KERNEL[:N[-M]]. Launches count from 1, * is every kernel, and NULL is "*:1". */
bool capture_pattern_check(const char *pattern, Status *status);
bool capture_pattern_wants(const char *pattern, const char *kernel, uint64_t launch);

#endif
