/* How long launches took, by the device's clock: for the profile, to size slices, and to know how long to sleep. */
#include "common/base/array.h"
#include "common/cl/internal.h"

static const double max_slice_growth = 8;

/* A short launch is no reason to shrink: it may have been the end of a kernel, or all of a small one. */
static void resize_slices(DeviceKernel *kernel, size_t groups, double seconds, double target)
{
    const double scale = seconds * max_slice_growth > target ? target / seconds : max_slice_growth;
    const size_t fitting = (size_t)((double)groups * scale);
    kernel->slice_groups = seconds > target ? fitting : size_max(kernel->slice_groups, fitting);
    kernel->slice_is_settled = scale < max_slice_growth / 2.0;
}

static cl_ulong moment(const Device *device, cl_event event, cl_profiling_info which)
{
    cl_ulong nanoseconds = 0;
    device->cl.GetEventProfilingInfo(event, which, sizeof nanoseconds, &nanoseconds, NULL);
    return nanoseconds;
}

static void record(const Device *device, const Timing *timing)
{
    DeviceKernel *kernel = timing->kernel;
    const cl_ulong start = moment(device, timing->end.event, CL_PROFILING_COMMAND_START);
    const cl_ulong end = moment(device, timing->end.event, CL_PROFILING_COMMAND_END);
    const double seconds = end > start ? 1e-9 * (double)(end - start) : 0;
    kernel->last_seconds = seconds;
    kernel->last_groups = timing->groups;
    resize_slices(kernel, timing->groups, seconds, 1 / device->options.politeness.target_frequency);
    if (kernel->row) {
        kernel->row->timed_calls++;
        kernel->row->seconds += seconds;
    }
}

/* Never more than was seen: a few groups can take as long as many. */
double timing_expected(const DeviceKernel *kernel, size_t groups)
{
    return kernel->last_seconds * (groups < kernel->last_groups ? (double)groups / (double)kernel->last_groups : 1);
}

static void drop_oldest(Device *device)
{
    Stopwatch *stopwatch = &device->stopwatch;
    device->cl.ReleaseEvent(stopwatch->pending[stopwatch->first].end.event);
    stopwatch->first = (stopwatch->first + 1) % MAX_TIMINGS;
    stopwatch->count--;
}

void device_collect_timings(Device *device)
{
    const Stopwatch *stopwatch = &device->stopwatch;
    while (stopwatch->count > 0) {
        const Timing *oldest = &stopwatch->pending[stopwatch->first];
        cl_int state = CL_QUEUED;
        device->cl.GetEventInfo(oldest->end.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (state != CL_COMPLETE)
            return;
        record(device, oldest);
        drop_oldest(device);
    }
}

bool timing_make_room(Device *device, Status *status)
{
    const Stopwatch *stopwatch = &device->stopwatch;
    if (stopwatch->count == MAX_TIMINGS && !pace_wait(device, stopwatch->pending[stopwatch->first].end, status))
        return false;
    if (stopwatch->count == MAX_TIMINGS) /* a driver that changes its mind about an event */
        drop_oldest(device);
    return true;
}

void timing_add(Device *device, Timing timing)
{
    Stopwatch *stopwatch = &device->stopwatch;
    stopwatch->pending[(stopwatch->first + stopwatch->count++) % MAX_TIMINGS] = timing;
}

void timings_drop(Device *device)
{
    while (device->stopwatch.count > 0)
        drop_oldest(device);
}
