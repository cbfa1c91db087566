/* Makes a captured launch again, and compares what comes of it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/cl/capture.h"
#include "common/cl/internal.h"

/* The element's type is unknown, so the differing word is shown as bits and, where it could be one, as a double. */
static bool report_difference(const CapturedBuffer *buffer, const char *replayed, Status *status)
{
    const char *captured = buffer->after;
    size_t at = 0;
    while (captured[at] == replayed[at])
        at++;
    const size_t width = buffer->item_size % 8 == 0 ? 8 : buffer->item_size % 4 == 0 ? 4 : 1;
    at -= at % width;
    union {
        uint64_t bits;
        double value;
    } then = {0}, now = {0};
    memcpy(&then, captured + at, width);
    memcpy(&now, replayed + at, width);
    status_set(status, ERROR_INPUT,
               "the buffer %s differs first in element %zu, at byte %zu of %zu: captured 0x%0*" PRIx64
               ", replayed 0x%0*" PRIx64,
               buffer->name, at / buffer->item_size, at % buffer->item_size, buffer->item_size, 2 * (int)width,
               then.bits, 2 * (int)width, now.bits);
    if (width == sizeof(double))
        status_set(status, ERROR_INPUT, "%s (as doubles, %.17g and %.17g)", status->message, then.value, now.value);
    return false;
}

static bool compare(const CapturedBuffer *captured, DeviceBuffer *buffer, bool *differs, Status *status)
{
    char *replayed = array_new(captured->size, 1, "bytes of a buffer", status);
    bool ok = replayed && device_read(buffer, 0, captured->size, replayed, status);
    *differs = ok && memcmp(replayed, captured->after, captured->size) != 0;
    if (*differs)
        ok = report_difference(captured, replayed, status);
    free(replayed);
    return ok;
}

static DeviceKernel *build_kernel(const Capture *capture, Device *device, Status *status)
{
    DeviceProgram *program = device_program(device, &capture->recipe, status);
    if (!program)
        return NULL;
    if (program->group_size == capture->recipe.group_size)
        return device_kernel(program, capture->kernel, status);
    status_set(status, ERROR_INPUT,
               "it has work-groups of %zu, and %s allows %zu: capture it again with --cl-group-limit %zu",
               capture->recipe.group_size, device->info.name, program->group_size, program->group_size);
    return NULL;
}

bool capture_replay(const Capture *capture, Device *device, bool *differs, Status *status)
{
    DeviceBuffer *buffers[CAPTURE_NO_BUFFER + 1] = {0};
    DeviceArgument arguments[DEVICE_MAX_ARGUMENTS];
    const Launch launch = {.kernel = build_kernel(capture, device, status),
                           .offset = capture->offset,
                           .items = capture->items,
                           .group_size = capture->group_size,
                           .arguments = arguments,
                           .argument_count = capture->argument_count};
    bool ok = launch.kernel != NULL;
    *differs = false;
    for (size_t i = 0; ok && i < capture->buffer_count; i++) {
        const CapturedBuffer *buffer = &capture->buffers[i];
        buffers[i] =
            device_buffer_new(device, buffer->name, buffer->size / buffer->item_size, buffer->item_size, status);
        ok = buffers[i] && device_write(buffers[i], 0, buffer->size, buffer->before, status);
    }
    for (size_t i = 0; i < capture->argument_count; i++) {
        const CapturedArgument *argument = &capture->arguments[i];
        arguments[i] = (DeviceArgument){argument->kind, buffers[argument->buffer], argument->value, argument->size};
    }
    ok = ok && launch_start(&launch, false, status);
    for (size_t i = 0; ok && i < capture->buffer_count; i++)
        ok = compare(&capture->buffers[i], buffers[i], differs, status);
    for (size_t i = 0; i < capture->buffer_count; i++)
        device_buffer_free(buffers[i]);
    return ok;
}
