/* Takes a launch down as a Capture. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/base/output.h"
#include "common/base/system.h"
#include "common/cl/capture.h"
#include "common/cl/internal.h"

struct Recording {
    const DeviceKernel *kernel;
    Capture capture;
    DeviceBuffer *buffers[DEVICE_MAX_ARGUMENTS];
    char *contents[DEVICE_MAX_ARGUMENTS]; /* of each buffer: before, then after */
};

/* A buffer that is passed twice is kept once, so that it is one buffer in the replay too. */
static size_t place_of(Recording *recording, DeviceBuffer *buffer)
{
    size_t place = 0;
    if (!buffer)
        return CAPTURE_NO_BUFFER;
    while (place < recording->capture.buffer_count && recording->buffers[place] != buffer)
        place++;
    recording->buffers[place] = buffer;
    recording->capture.buffer_count = size_max(recording->capture.buffer_count, place + 1);
    return place;
}

static void describe(Recording *recording, const Launch *launch)
{
    const DeviceProgram *program = launch->kernel->program;
    Capture *capture = &recording->capture;
    recording->kernel = launch->kernel;
    *capture = (Capture){.device = program->device->info.name,
                         .driver = program->device->info.driver,
                         .recipe = program->recipe,
                         .kernel = launch->kernel->name,
                         .offset = launch->offset,
                         .items = launch->items,
                         .group_size = launch->group_size,
                         .argument_count = launch->argument_count};
    capture->recipe.group_size = program->group_size;
    if (!program->is_variant)
        capture->recipe.variant_defines = "";
    for (size_t i = 0; i < launch->argument_count; i++) {
        const DeviceArgument *argument = &launch->arguments[i];
        capture->arguments[i] =
            (CapturedArgument){argument->kind, place_of(recording, argument->buffer), argument->value, argument->size};
    }
}

static bool read_buffers(const Recording *recording, bool after, Status *status)
{
    for (size_t i = 0; i < recording->capture.buffer_count; i++) {
        DeviceBuffer *buffer = recording->buffers[i];
        if (!buffer_peek(buffer, 0, buffer->size, recording->contents[i] + (after ? buffer->size : 0), status))
            return false;
    }
    return true;
}

Recording *recording_start(const Launch *launch, Status *status)
{
    Recording *recording = array_new(1, sizeof *recording, "capture", status);
    if (!recording)
        return NULL;
    describe(recording, launch);
    bool ok = true;
    for (size_t i = 0; ok && i < recording->capture.buffer_count; i++) {
        const DeviceBuffer *buffer = recording->buffers[i];
        char *contents = recording->contents[i] = array_new(2, buffer->size, "copies of a buffer", status);
        ok = contents != NULL;
        if (ok)
            recording->capture.buffers[i] = (CapturedBuffer){buffer->name, buffer->size, size_max(buffer->item_size, 1),
                                                             contents, contents + buffer->size};
    }
    if (ok && read_buffers(recording, false, status))
        return recording;
    recording_free(recording);
    return NULL;
}

/* A file that cannot be written is not the device's failure, so it is only a warning. */
bool recording_finish(Recording *recording, Status *status)
{
    const DeviceKernel *kernel = recording->kernel;
    Device *device = kernel->program->device;
    if (!read_buffers(recording, true, status))
        return false;

    char name[2 * NAME_SIZE];
    snprintf(name, sizeof name, "/%03u-%s%s-%" PRIu64 ".capture", ++device->captures, device->checking ? "check-" : "",
             kernel->name, kernel->launches[device->checking]);
    Status why = {0};
    char *path = path_with_suffix(device->options.capture_folder, name, &why);
    if (!path || !system_make_folders(device->options.capture_folder, &why) ||
        !capture_write(&recording->capture, path, &why))
        log_warning("a launch of %s was not captured: %s", kernel->name, why.message);
    free(path);
    return true;
}

void recording_free(Recording *recording)
{
    for (size_t i = 0; recording && i < DEVICE_MAX_ARGUMENTS; i++)
        free(recording->contents[i]);
    free(recording);
}
