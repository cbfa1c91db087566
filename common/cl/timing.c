/* How long launches took, by the device's clock: for the profile, and to size slices. */
#include "common/array.h"
#include "common/cl/internal.h"

enum { MAX_SLICE_GROWTH = 8 };

/* A short launch is no reason to shrink: it may have been the end of a kernel, or all of a small one. */
static void resize_slices(DeviceKernel *kernel, size_t groups, double seconds, double target)
{
    const double scale = seconds * MAX_SLICE_GROWTH > target ? target / seconds : MAX_SLICE_GROWTH;
    const size_t fitting = (size_t)((double)groups * scale);
    kernel->slice_groups = seconds > target ? fitting : size_max(kernel->slice_groups, fitting);
    kernel->slice_is_settled = scale < MAX_SLICE_GROWTH / 2.0;
}

static void record(const Device *device, const Timing *timing)
{
    const OpenCl *cl = &device->cl;
    cl_ulong start = 0, end = 0;
    if (cl->GetEventProfilingInfo(timing->event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) !=
            CL_SUCCESS ||
        cl->GetEventProfilingInfo(timing->event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) != CL_SUCCESS)
        end = start;
    const double seconds = end > start ? 1e-9 * (double)(end - start) : 0;
    timing->kernel->last_seconds = seconds;
    resize_slices(timing->kernel, timing->groups, seconds, 1 / device->options.politeness.target_frequency);
    if (timing->kernel->row) {
        timing->kernel->row->timed_calls++;
        timing->kernel->row->seconds += seconds;
    }
}

static void drop_oldest(Device *device)
{
    device->cl.ReleaseEvent(device->timings[device->first_timing].event);
    device->first_timing = (device->first_timing + 1) % MAX_TIMINGS;
    device->timing_count--;
}

void device_collect_timings(Device *device)
{
    while (device->timing_count > 0) {
        const Timing *oldest = &device->timings[device->first_timing];
        cl_int state = CL_QUEUED;
        device->cl.GetEventInfo(oldest->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (state != CL_COMPLETE)
            return;
        record(device, oldest);
        drop_oldest(device);
    }
}

bool timing_make_room(Device *device, Status *status)
{
    if (device->timing_count < MAX_TIMINGS)
        return true;
    if (!pace_wait(device, device->timings[device->first_timing].event, NULL, status))
        return false;
    if (device->timing_count == MAX_TIMINGS)
        drop_oldest(device);
    return true;
}

void timing_add(Device *device, Timing timing)
{
    device->timings[(device->first_timing + device->timing_count++) % MAX_TIMINGS] = timing;
}

void timings_drop(Device *device)
{
    while (device->timing_count > 0)
        drop_oldest(device);
}
