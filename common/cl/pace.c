/* Waiting without burning a core. NVIDIA's driver spins in every blocking call, and in any call once its queue is
 * full, so the host keeps the queue short, and sleeps between looks at an event. */
#include <math.h>
#include <string.h>

#include "common/array.h"
#include "common/cl/internal.h"
#include "common/system.h"

enum { MAX_BATCH_COMMANDS = 200 };
static const double batch_seconds = 0.005, shortest_nap = 50e-6, longest_nap = 0.002, longest_first_sleep = 0.1;

/* BOINC gives a task little time to obey a request to quit. */
static const double longest_rest = 5;

static bool poll_event(const Device *device, cl_event event, bool *over, Status *status)
{
    cl_int state = CL_QUEUED;
    if (!OPENCL_CALL(&device->cl, GetEventInfo, "the queue", status, event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                     sizeof state, &state, NULL))
        return false;
    *over = state == CL_COMPLETE;
    return state >= 0 || opencl_ok(state, "a command", "the queue", status);
}

/* Drivers for CPUs sleep of their own accord. */
static int polling_mode(const Device *device)
{
    const int mode = device->options.politeness.polling_mode;
    return mode == POLLING_AUTOMATIC && !device->info.is_gpu ? POLLING_BLOCK : mode;
}

static bool sleep_until_over(const Device *device, cl_event event, double *expected, Status *status)
{
    const int mode = polling_mode(device);
    const double start = system_seconds();
    bool over = false;
    if (mode != POLLING_BLOCK && *expected > shortest_nap) {
        system_sleep(fmin(device->options.politeness.wait_factor * *expected, longest_first_sleep));
        if (!poll_event(device, event, &over, status))
            return false;
    }
    if (over) {
        *expected /= 2; /* we overslept, by how much we cannot tell */
        return true;
    }
    while (!over) {
        if (mode == POLLING_AUTOMATIC)
            system_sleep(fmin(fmax((system_seconds() - start) / 4, shortest_nap), longest_nap));
        else if (mode > 0)
            system_sleep(fmin(1e-3 * mode, longest_rest));
        else if (!OPENCL_CALL(&device->cl, WaitForEvents, "the queue", status, 1, &event))
            return false;
        if (!poll_event(device, event, &over, status))
            return false;
    }
    *expected = system_seconds() - start;
    return true;
}

bool pace_wait(Device *device, cl_event event, double *expected, Status *status)
{
    const double start = system_seconds();
    double unknown = 0;
    bool over = false;
    if (!OPENCL_CALL(&device->cl, Flush, "the queue", status, device->queue) ||
        !poll_event(device, event, &over, status) ||
        (!over && !sleep_until_over(device, event, expected ? expected : &unknown, status)))
        return false;
    device_collect_timings(device);
    if (!device->checking)
        profile_phase(device->profile, "wait for the device", start);
    return true;
}

void pace_before_command(Device *device)
{
    Pacing *pacing = &device->pacing;
    pacing->commands++;
    if (pacing->busy_since > 0)
        return;
    pacing->busy_since = system_seconds();
    if (pacing->rest_until > pacing->busy_since) {
        system_sleep(pacing->rest_until - pacing->busy_since);
        pacing->busy_since = profile_phase(device->profile, "rest for --gpu-duty", pacing->busy_since);
    }
}

void pace_drop(Device *device)
{
    Pacing *pacing = &device->pacing;
    while (pacing->batch_count > 0)
        device->cl.ReleaseEvent(pacing->batches[--pacing->batch_count].marker);
    pacing->steps = pacing->commands = 0;
    pacing->stride = 1;
    pacing->last_retired = pacing->busy_since = 0;
}

static bool mark(Device *device, cl_event *marker, Status *status)
{
    return OPENCL_CALL(&device->cl, EnqueueMarkerWithWaitList, "the queue", status, device->queue, 0, NULL, marker);
}

static bool drain(Device *device, double *expected, Status *status)
{
    Pacing *pacing = &device->pacing;
    cl_event marker = NULL;
    if (pacing->busy_since == 0)
        return true;
    if (!mark(device, &marker, status))
        return false;
    const bool ok = pace_wait(device, marker, expected, status);
    device->cl.ReleaseEvent(marker);
    const double now = system_seconds(), rest_share = 100 / device->options.politeness.duty_percent - 1;
    if (!device->checking) /* a first launch may spend most of its time in the compiler */
        pacing->rest_until = now + fmin(rest_share * (now - pacing->busy_since), longest_rest);
    pace_drop(device);
    return ok;
}

bool device_finish(Device *device, Status *status)
{
    return drain(device, NULL, status);
}

/* It grows slowly, since too long a stride puts the host far ahead. */
static size_t next_stride(size_t steps, double seconds, double target)
{
    return size_max((size_t)((double)steps * (2 * seconds > target ? target / seconds : 2)), 1);
}

/* Work and rest alternate, each too short for the card's temperature or fans to follow. */
static bool pace_with_rests(Device *device, Status *status)
{
    Pacing *pacing = &device->pacing;
    const size_t steps = pacing->steps;
    const double start = pacing->busy_since;
    if (!drain(device, &pacing->expected_wait, status))
        return false;
    pacing->stride = next_stride(steps, system_seconds() - start, 2 * batch_seconds);
    return true;
}

static bool retire_batch(Device *device, Status *status)
{
    Pacing *pacing = &device->pacing;
    const Batch oldest = pacing->batches[0];
    const bool ok = pace_wait(device, oldest.marker, &pacing->expected_wait, status);
    device->cl.ReleaseEvent(oldest.marker);
    memmove(pacing->batches, pacing->batches + 1, --pacing->batch_count * sizeof *pacing->batches);

    const double now = system_seconds();
    const double seconds = now - (pacing->last_retired > 0 ? pacing->last_retired : pacing->busy_since);
    pacing->step_seconds = seconds / (double)oldest.steps;
    pacing->stride = next_stride(oldest.steps, seconds, batch_seconds);
    pacing->last_retired = now;
    return ok;
}

bool device_pace(Device *device, Status *status)
{
    Pacing *pacing = &device->pacing;
    if (pacing->commands == 0 || (++pacing->steps < pacing->stride && pacing->commands < MAX_BATCH_COMMANDS))
        return true;
    if (device->options.politeness.duty_percent < 100)
        return pace_with_rests(device, status);

    Batch batch = {.steps = pacing->steps};
    if (!mark(device, &batch.marker, status))
        return false;
    pacing->batches[pacing->batch_count++] = batch;
    pacing->steps = pacing->commands = 0;

    /* Enough stays queued to cover a late wake-up, and no more. */
    const size_t kept = pacing->step_seconds > 2 * batch_seconds ? 1 : MAX_BATCHES - 1;
    while (pacing->batch_count > kept)
        if (!retire_batch(device, status))
            return false;
    return OPENCL_CALL(&device->cl, Flush, "the queue", status, device->queue);
}
