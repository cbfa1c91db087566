#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/cl/internal.h"
#include "common/maths/maths.h"

static Politeness with_defaults(Politeness given)
{
    if (!(given.target_frequency > 0))
        given.target_frequency = 60;
    if (!(given.wait_factor > 0.01 && given.wait_factor <= 10))
        given.wait_factor = 0.75;
    if (!(given.duty_percent > 0 && given.duty_percent <= 100))
        given.duty_percent = 100;
    if (given.polling_mode < POLLING_AUTOMATIC)
        given.polling_mode = POLLING_AUTOMATIC;
    return given;
}

static bool make_context(Device *device, cl_platform_id platform, Status *status)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    cl_int code = CL_SUCCESS;
    device->context = device->cl.CreateContext(properties, 1, &device->id, NULL, NULL, &code);
    return opencl_ok(code, "clCreateContext", device->info.name, status);
}

static bool make_queue(Device *device, Profile *profile, Status *status)
{
    cl_int code = CL_SUCCESS;
    device->profile = profile;
    device->uploads = profile_row(profile, PROFILE_TRANSFER, "to the device");
    device->downloads = profile_row(profile, PROFILE_TRANSFER, "from the device");
    device->pacing.stride = 1;
    device->queue = device->cl.CreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &code);
    return opencl_ok(code, "clCreateCommandQueue", device->info.name, status);
}

Device *device_open(const Inventory *inventory, const InventoryDevice *which, const DeviceOptions *options,
                    Profile *profile, Status *status)
{
    Device *device = array_new(1, sizeof *device, "device", status);
    if (!device)
        return NULL;
    device->cl = inventory->cl;
    device->id = which->id;
    device->info = which->info;
    memcpy(device->platform_version, inventory->platforms[which->platform].version, sizeof device->platform_version);
    device->options = *options;
    device->options.politeness = with_defaults(options->politeness);
    while (options->group_limit > 0 && device->info.group_limit > (size_t)options->group_limit)
        device->info.group_limit /= 2;

    const bool ok = make_context(device, which->platform_id, status) && make_queue(device, profile, status);
    maths_restore_arithmetic(); /* that may have loaded part of a driver */
    if (!ok) {
        device_close(device);
        return NULL;
    }
    return device;
}

Device *device_fork(Device *parent, Profile *profile, Status *status)
{
    if ((!parent->monitor && !(parent->monitor = monitor_new())) ||
        (!parent->turn && !(parent->turn = monitor_new()))) {
        status_set(status, ERROR_HOST, "no memory for sharing a device");
        return NULL;
    }
    Device *device = array_new(1, sizeof *device, "device", status);
    if (!device)
        return NULL;
    *device = (Device){.cl = parent->cl,
                       .id = parent->id,
                       .context = parent->context,
                       .parent = parent,
                       .info = parent->info,
                       .options = parent->options};
    memcpy(device->platform_version, parent->platform_version, sizeof device->platform_version);
    if (make_queue(device, profile, status))
        return device;
    device_close(device);
    return NULL;
}

void device_close(Device *device)
{
    if (!device)
        return;
    if (device->options.capture_pattern && device->programs && device->captures == 0)
        log_warning("no launch of '%s' was captured: --profile lists the kernels and counts their launches",
                    device->options.capture_pattern);
    buffers_free_all(device);
    if (device->queue)
        device->cl.Finish(device->queue);
    timings_drop(device);
    pace_drop(device);
    while (device->programs) {
        DeviceProgram *program = device->programs;
        device->programs = program->next;
        program_free(program);
    }
    if (device->queue)
        device->cl.ReleaseCommandQueue(device->queue);
    if (device->context && !device->parent)
        device->cl.ReleaseContext(device->context);
    if (device->has_hung && device->parent)
        opencl_abandon(&device->parent->cl);
    monitor_free(device->monitor);
    monitor_free(device->turn);
    free(device);
}

void device_dismiss(Device *device)
{
    if (device)
        device->options.capture_pattern = NULL;
    device_close(device);
}

const DeviceInfo *device_info(const Device *device)
{
    return &device->info;
}

bool device_has_room(const DeviceInfo *info, uint64_t total, uint64_t largest, Status *status)
{
    const double mebibyte = 1 << 20;
    if (total > info->memory)
        return fail(status, "%s has too little memory: %.6g MiB, where %.6g MiB are needed", info->name,
                    (double)info->memory / mebibyte, (double)total / mebibyte);
    if (largest > info->largest_buffer)
        return fail(status, "%s has too little memory: %.6g MiB in one buffer, where %.6g MiB are needed", info->name,
                    (double)info->largest_buffer / mebibyte, (double)largest / mebibyte);
    return true;
}
