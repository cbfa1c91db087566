/* Waiting without burning a core. NVIDIA's driver spins in every blocking call, and in any call once its queue is
 * full, so the host keeps the queue short, and sleeps between looks at an event. */
#include <math.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/system.h"
#include "common/cl/internal.h"

enum { MAX_BATCH_COMMANDS = 200 };
static const double batch_seconds = 0.01, shortest_nap = 50e-6, longest_nap = 0.004, longest_first_sleep = 0.1;

static const double default_timeout = 300;

/* BOINC gives a task little time to obey a request to quit. */
static const double longest_rest = 5;

/* ---- Turns ---- */

/* A turn is over sooner than a sleeping thread wakes. */
void device_take_turn(Device *device)
{
    const double longest_spin = 0.001;
    if (!device->parent || device->has_turn)
        return;
    device->has_turn = true;
    for (const double until = system_seconds() + longest_spin; system_seconds() < until; thread_relax())
        if (monitor_try_enter(device->parent->turn))
            return;
    monitor_enter(device->parent->turn);
}

void device_end_turn(Device *device)
{
    if (device->has_turn)
        monitor_leave(device->parent->turn);
    device->has_turn = false;
}

/* ---- One wait ---- */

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

/* Waking late is free while much work is queued behind the marker. Otherwise it leaves the device idle. */
static double nap_seconds(const Pacing *pacing, Marker marker, double now)
{
    const double naps_in_a_wait = 24, naps_in_the_backlog = 4;
    const double whole = fmax(marker.work - pacing->work_done, now - pacing->work_done_at);
    const double nap = fmax(whole / naps_in_a_wait, (pacing->work - marker.work) / naps_in_the_backlog);
    return fmin(fmax(nap, shortest_nap), longest_nap);
}

/* A launch that is not cut may rightly last for any time. */
static double patience(const Device *device, double expected)
{
    const DeviceOptions *options = &device->options;
    if (options->timeout > 0)
        return options->timeout;
    return options->politeness.non_responsive ? INFINITY : fmax(default_timeout, 100 * expected);
}

static bool still_answers(const Device *device, Status *status)
{
    return !device->has_hung || fail(status, "it has stopped answering (see --gpu-timeout)");
}

/* Only our own naps count towards the timeout, since the whole machine may have been asleep. */
static bool sleep_until_over(Device *device, Marker marker, Status *status)
{
    const Pacing *pacing = &device->pacing;
    const int mode = polling_mode(device);
    const double expected = pacing->work_done_at + (marker.work - pacing->work_done) - system_seconds();
    bool over = false;
    if (mode != POLLING_BLOCK && expected > shortest_nap) {
        system_sleep(fmin(device->options.politeness.wait_factor * expected, longest_first_sleep));
        if (!poll_event(device, marker.event, &over, status))
            return false;
    }
    for (double left = patience(device, expected); !over && left > 0;) {
        if (mode == POLLING_AUTOMATIC || mode > 0) {
            const double nap =
                mode > 0 ? fmin(1e-3 * mode, longest_rest) : nap_seconds(pacing, marker, system_seconds());
            system_sleep(nap);
            left -= nap;
        } else if (!OPENCL_CALL(&device->cl, WaitForEvents, "the queue", status, 1, &marker.event)) {
            return false;
        }
        if (!poll_event(device, marker.event, &over, status))
            return false;
    }
    device->has_hung = !over;
    if (device->has_hung)
        opencl_abandon(&device->cl);
    return still_answers(device, status);
}

bool pace_wait(Device *device, Marker marker, Status *status)
{
    Pacing *pacing = &device->pacing;
    const double start = system_seconds();
    bool over = false;
    const bool ok = still_answers(device, status) &&
                    OPENCL_CALL(&device->cl, Flush, "the queue", status, device->queue) &&
                    poll_event(device, marker.event, &over, status);
    device_end_turn(device);
    if (!ok || (!over && !sleep_until_over(device, marker, status)))
        return false;
    device_collect_timings(device);
    const double now = profile_phase(device->checking ? NULL : device->profile, "wait for the device", start);
    if (marker.work >= pacing->work_done) {
        pacing->work_done = marker.work;
        pacing->work_done_at = now;
    }
    return true;
}

/* ---- Busy and idle ---- */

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
    pacing->work_done_at = pacing->busy_since;
}

void pace_drop(Device *device)
{
    Pacing *pacing = &device->pacing;
    while (pacing->batch_count > 0)
        device->cl.ReleaseEvent(pacing->batches[--pacing->batch_count].end.event);
    pacing->steps = pacing->commands = 0;
    pacing->stride = 1;
    pacing->last_retired = pacing->busy_since = 0;
}

static bool mark(Device *device, Marker *marker, Status *status)
{
    marker->work = device->pacing.work;
    return OPENCL_CALL(&device->cl, EnqueueMarkerWithWaitList, "the queue", status, device->queue, 0, NULL,
                       &marker->event);
}

bool device_finish(Device *device, Status *status)
{
    Pacing *pacing = &device->pacing;
    Marker marker = {0};
    if (pacing->busy_since == 0)
        return still_answers(device, status);
    if (!mark(device, &marker, status))
        return false;
    const bool ok = pace_wait(device, marker, status);
    device->cl.ReleaseEvent(marker.event);
    const double now = system_seconds(), rest_share = 100 / device->options.politeness.duty_percent - 1;
    if (!device->checking) /* a first launch may spend most of its time in the compiler */
        pacing->rest_until = now + fmin(rest_share * (now - pacing->busy_since), longest_rest);
    pace_drop(device);
    return ok;
}

/* ---- Batches of steps ---- */

/* It grows slowly, since too long a stride puts the host far ahead. */
static size_t next_stride(size_t steps, double seconds)
{
    return size_max((size_t)((double)steps * (2 * seconds > batch_seconds ? batch_seconds / seconds : 2)), 1);
}

/* Work and rest alternate, each too short for the card's temperature or fans to follow. */
static bool end_burst(Device *device, Status *status)
{
    Pacing *pacing = &device->pacing;
    const size_t steps = pacing->steps;
    const double start = pacing->busy_since;
    if (!device_finish(device, status))
        return false;
    pacing->stride = next_stride(steps, system_seconds() - start);
    return true;
}

static bool retire_batch(Device *device, Status *status)
{
    Pacing *pacing = &device->pacing;
    const StepBatch oldest = pacing->batches[0];
    const bool ok = pace_wait(device, oldest.end, status);
    device->cl.ReleaseEvent(oldest.end.event);
    memmove(pacing->batches, pacing->batches + 1, --pacing->batch_count * sizeof *pacing->batches);

    const double now = system_seconds();
    const double seconds = now - (pacing->last_retired > 0 ? pacing->last_retired : pacing->busy_since);
    pacing->step_seconds = seconds / (double)oldest.steps;
    pacing->stride = next_stride(oldest.steps, seconds);
    pacing->last_retired = now;
    return ok;
}

static bool end_batch(Device *device, Status *status)
{
    Pacing *pacing = &device->pacing;
    StepBatch batch = {.steps = pacing->steps};
    if (!mark(device, &batch.end, status))
        return false;
    pacing->batches[pacing->batch_count++] = batch;
    pacing->steps = pacing->commands = 0;

    /* Enough stays queued to cover a late wake-up, and no more. */
    const size_t kept = pacing->step_seconds > batch_seconds ? 1 : MAX_BATCHES - 1;
    while (pacing->batch_count > kept)
        if (!retire_batch(device, status))
            return false;
    return OPENCL_CALL(&device->cl, Flush, "the queue", status, device->queue);
}

bool device_pace(Device *device, Status *status)
{
    Pacing *pacing = &device->pacing;
    if (pacing->commands == 0 || (++pacing->steps < pacing->stride && pacing->commands < MAX_BATCH_COMMANDS))
        return true;
    return device->options.politeness.duty_percent < 100 ? end_burst(device, status) : end_batch(device, status);
}
