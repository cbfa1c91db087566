#include <string.h>

#include "common/base/array.h"
#include "common/cl/capture.h"
#include "common/cl/internal.h"

/* Timing a launch costs the host more than making it, so only the first few and then a sample are timed.
 * The interval is a prime, so as not to fall in step with a caller's loop. */
enum { ALWAYS_TIMED = 32, TIMING_INTERVAL = 127 };

static bool set_argument(DeviceKernel *kernel, cl_uint index, SetArgument now, const void *value, Status *status)
{
    SetArgument *before = &kernel->set[index];
    if (now.size > 0 && now.size <= sizeof now.bits && now.size == before->size && now.is_buffer == before->is_buffer &&
        now.bits == before->bits)
        return true;
    before->size = 0;
    if (!OPENCL_CALL(&kernel->program->device->cl, SetKernelArg, kernel->name, status, kernel->handle, index, now.size,
                     value))
        return fail_within(status, "argument %u", index + 1);
    *before = now;
    return true;
}

static bool set_value(DeviceKernel *kernel, cl_uint index, const void *value, size_t size, Status *status)
{
    SetArgument now = {.size = size};
    memcpy(&now.bits, value, size_min(size, sizeof now.bits));
    return set_argument(kernel, index, now, value, status);
}

static bool set_buffer(DeviceKernel *kernel, cl_uint index, const DeviceBuffer *buffer, Status *status)
{
    const SetArgument now = {.size = sizeof(cl_mem), .is_buffer = true, .bits = buffer ? buffer->serial : 0};
    cl_mem handle = buffer ? buffer->handle : NULL;
    return set_argument(kernel, index, now, &handle, status);
}

static bool set_arguments(const Launch *launch, Status *status)
{
    DeviceKernel *kernel = launch->kernel;
    if (launch->argument_count != kernel->argument_count)
        return fail(status, "the kernel %s takes %u arguments, not %zu", kernel->name, kernel->argument_count,
                    launch->argument_count);
    bool ok = true;
    for (cl_uint i = 0; ok && i < kernel->argument_count; i++) {
        const DeviceArgument *argument = &launch->arguments[i];
        if (argument->kind == ARGUMENT_VALUE)
            ok = set_value(kernel, i, argument->value, argument->size, status);
        else
            ok = set_buffer(kernel, i, argument->buffer, status);
    }
    return ok;
}

static void note_buffer_use(const Launch *launch)
{
    const DeviceArgument *end = launch->arguments + launch->argument_count;
    for (const DeviceArgument *argument = launch->arguments; argument < end; argument++)
        if (argument->buffer && argument->kind != ARGUMENT_OUT)
            buffer_note_read(argument->buffer, launch->kernel->name);
    for (const DeviceArgument *argument = launch->arguments; argument < end; argument++)
        if (argument->buffer && argument->kind != ARGUMENT_IN)
            argument->buffer->written = true;
}

static bool enqueue(const Launch *launch, bool timed, Status *status)
{
    DeviceKernel *kernel = launch->kernel;
    Device *device = kernel->program->device;
    Timing timing = {.kernel = kernel, .groups = launch->items / launch->group_size};
    if (timed && !timing_make_room(device, status))
        return false;
    pace_before_command(device);
    if (!OPENCL_CALL(&device->cl, EnqueueNDRangeKernel, kernel->name, status, device->queue, kernel->handle, 1,
                     launch->offset ? &launch->offset : NULL, &launch->items, &launch->group_size, 0, NULL,
                     timed ? &timing.end.event : NULL))
        return false;
    timing.end.work = device->pacing.work += timing_expected(kernel, timing.groups);
    if (timed)
        timing_add(device, timing);
    if (kernel->row)
        kernel->row->calls++;
    return true;
}

bool launch_start(const Launch *launch, bool must_time, Status *status)
{
    const Device *device = launch->kernel->program->device;
    const DeviceOptions *options = &device->options;
    const uint64_t number = ++launch->kernel->launches[device->checking];
    const bool timed =
        must_time || options->time_every_launch || number <= ALWAYS_TIMED || number % TIMING_INTERVAL == 0;
    if (!set_arguments(launch, status))
        return false;
    if (options->debug_checks)
        note_buffer_use(launch);
    if (!options->capture_folder || !capture_pattern_wants(options->capture_pattern, launch->kernel->name, number))
        return enqueue(launch, timed, status);

    Recording *recording = recording_start(launch, status);
    const bool ok = recording && enqueue(launch, timed, status) && recording_finish(recording, status);
    recording_free(recording);
    return ok;
}

static Launch whole_launch(DeviceKernel *kernel, size_t items, size_t group_size, const DeviceArgument *arguments,
                           size_t count)
{
    if (group_size == 0)
        group_size = kernel->program->group_size;
    return (Launch){.kernel = kernel,
                    .items = pieces_of(items, group_size) * group_size,
                    .group_size = group_size,
                    .arguments = arguments,
                    .argument_count = count};
}

bool device_launch(DeviceKernel *kernel, size_t items, size_t group_size, const DeviceArgument *arguments, size_t count,
                   Status *status)
{
    const Launch launch = whole_launch(kernel, items, group_size, arguments, count);
    return items == 0 || launch_start(&launch, false, status);
}

/* ---- Slices ---- */

/* A launch that leaves compute units idle ends no sooner than one that fills them. */
static size_t smallest_slice(const DeviceInfo *info, size_t group_size)
{
    enum { ITEMS_TO_FILL_A_UNIT = 512 };
    return size_max(info->compute_units, 1) * (info->is_gpu ? pieces_of(ITEMS_TO_FILL_A_UNIT, group_size) : 1);
}

bool device_launch_sliced(DeviceKernel *kernel, size_t items, size_t group_size, const DeviceArgument *arguments,
                          size_t count, Status *status)
{
    Device *device = kernel->program->device;
    if (device->options.politeness.non_responsive)
        return device_launch(kernel, items, group_size, arguments, count, status);

    Launch launch = whole_launch(kernel, items, group_size, arguments, count);
    const size_t groups = launch.items / launch.group_size, smallest = smallest_slice(&device->info, launch.group_size);
    for (size_t done = 0; done < groups;) {
        const size_t left = groups - done;
        const size_t slice = pieces_of(left, pieces_of(left, size_max(kernel->slice_groups, smallest)));
        launch.offset = done * launch.group_size;
        launch.items = slice * launch.group_size;
        if (!launch_start(&launch, slice < groups, status))
            return false;
        done += slice;
        /* Until its length is about right, each slice is measured before the next is cut. */
        if (done < groups && !(kernel->slice_is_settled ? device_pace(device, status) : device_finish(device, status)))
            return false;
    }
    return true;
}
