/* Launches, transfers and waits, on a GPU that may be lost, hung or wrong. */
#include <stdlib.h>

#include "kernels/common/arithmetic.h"
#include "tests/mock_driver/objects.h"

static cl_int adopt_event(Card *card, cl_int code, cl_event *event)
{
    if (code == CL_SUCCESS && event)
        adopt(card, *event);
    return code;
}

static bool is_lost(const Card *card)
{
    return card->faults.lost_at && card->launches >= card->faults.lost_at;
}

static bool has_hung(const Card *card)
{
    return card->faults.hang_at && card->launches >= card->faults.hang_at;
}

static void abort_if_hung(const Card *card)
{
    if (has_hung(card))
        abort();
}

static bool refuses_commands(const Card *card)
{
    return is_lost(card) && !card->faults.lost_quietly;
}

static bool is_named(cl_kernel kernel, const char *wanted)
{
    Card *card = card_of(kernel);
    char name[64] = "";
    card->real->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    return *name && strcmp(name, wanted) == 0;
}

static bool is_target(cl_kernel kernel)
{
    return is_named(kernel, card_of(kernel)->faults.bit.kernel);
}

/* In operations a nanosecond. 0 unless it is a speed kernel, on a GPU whose speed is made up. */
static double pretended_speed(cl_kernel kernel)
{
    const MockGpu *gpu = card_of(kernel)->gpu;
    if (gpu->gigaflops == 0)
        return 0;
    return is_named(kernel, "single_speed") ? gpu->gigaflops
           : is_named(kernel, "speed")      ? gpu->gigaflops / gpu->ratio
                                            : 0;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    Card *card = card_of(kernel);
    if (index == card->faults.bit.argument && size == sizeof(cl_mem) && is_target(kernel))
        card->target = *(const cl_mem *)value;
    if (size == sizeof(cl_uint) && pretended_speed(kernel) > 0)
        card->rounds = *(const cl_uint *)value;
    return card->real->clSetKernelArg(kernel, index, size, value);
}

static size_t size_of(const Card *card, cl_mem buffer)
{
    size_t size = 0;
    card->real->clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    return size;
}

static void flip_bits(cl_command_queue queue)
{
    Card *card = card_of(queue);
    const size_t size = size_of(card, card->target);
    unsigned char *bytes = card->real->clEnqueueMapBuffer(queue, card->target, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                                          size, 0, NULL, NULL, NULL);
    if (!bytes)
        abort();
    for (size_t at = card->faults.bit.byte; at < size; at += card->faults.bit.stride ? card->faults.bit.stride : size)
        bytes[at] ^= 1;
    card->real->clEnqueueUnmapMemObject(queue, card->target, bytes, 0, NULL, NULL);
}

static cl_int marker(cl_command_queue queue, cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    Card *card = card_of(queue);
    return refuses_commands(card)
               ? CL_OUT_OF_RESOURCES
               : adopt_event(card, card->real->clEnqueueMarkerWithWaitList(queue, waits, wait_list, event), event);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *items, const size_t *group, cl_uint waits, const cl_event *wait_list,
                     cl_event *event)
{
    Card *card = card_of(queue);
    const double speed = pretended_speed(kernel);
    card->launches++;
    card->timed = NULL;
    if (speed > 0 && event) {
        const cl_int code = marker(queue, waits, wait_list, event);
        card->nanoseconds = (cl_ulong)(2.0 * (double)SPEED_CHAINS * card->rounds * (double)*items / speed);
        card->timed = code == CL_SUCCESS ? *event : NULL;
        return code;
    }
    if (is_lost(card) || has_hung(card))
        return marker(queue, waits, wait_list, event);
    const cl_int code =
        card->real->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, items, group, waits, wait_list, event);
    if (code == CL_SUCCESS && is_target(kernel) && ++card->target_launches >= card->faults.bit.launch)
        flip_bits(queue);
    return adopt_event(card, code, event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, void *to,
                          cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    Card *card = card_of(queue);
    if (blocking)
        abort_if_hung(card);
    if (is_lost(card))
        return blocking ? CL_OUT_OF_RESOURCES : marker(queue, waits, wait_list, event);
    return adopt_event(
        card, card->real->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, to, waits, wait_list, event),
        event);
}

static cl_int event_info(cl_event event, cl_event_info what, size_t room, void *to, size_t *size_out)
{
    Card *card = card_of(event);
    if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && is_lost(card))
        return ANSWER(cl_int, CL_OUT_OF_RESOURCES);
    if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && has_hung(card))
        return ANSWER(cl_int, CL_RUNNING);
    return card->real->clGetEventInfo(event, what, room, to, size_out);
}

static cl_int event_time(cl_event event, cl_profiling_info what, size_t room, void *to, size_t *size_out)
{
    Card *card = card_of(event);
    if (event == card->timed)
        return ANSWER(cl_ulong, what == CL_PROFILING_COMMAND_END ? card->nanoseconds : 0);
    return card->real->clGetEventProfilingInfo(event, what, room, to, size_out);
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    Card *card = card_of(events[0]);
    abort_if_hung(card);
    return card->real->clWaitForEvents(count, events);
}

static cl_int finish(cl_command_queue queue)
{
    Card *card = card_of(queue);
    abort_if_hung(card);
    return card->real->clFinish(queue);
}

/* ---- Oclgrind 21.10 loses track of which bytes of a buffer are initialised when the host writes only some of them,
 * so there each write becomes one of the whole buffer. ---- */

static cl_int rewrite(cl_command_queue queue, cl_mem buffer, size_t offset, size_t size, const char *pattern,
                      size_t pattern_size)
{
    Card *card = card_of(queue);
    const size_t whole = size_of(card, buffer);
    char *bytes = malloc(whole);
    if (!bytes || offset + size > whole)
        abort();
    card->real->clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, whole, bytes, 0, NULL, NULL);
    for (size_t i = 0; i < size; i++)
        bytes[offset + i] = pattern[i % pattern_size];
    const cl_int code = card->real->clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, whole, bytes, 0, NULL, NULL);
    free(bytes);
    return code;
}

static cl_int write_whole(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                          const void *from, cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    (void)blocking, (void)wait_list;
    return waits || event ? CL_INVALID_EVENT : rewrite(queue, buffer, offset, size, from, size);
}

static cl_int fill_whole(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset,
                         size_t size, cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    (void)wait_list;
    return waits || event ? CL_INVALID_EVENT : rewrite(queue, buffer, offset, size, pattern, pattern_size);
}

void mock_commands(cl_icd_dispatch *table, bool for_oclgrind)
{
    table->clGetEventProfilingInfo = event_time;
    table->clSetKernelArg = set_argument;
    table->clEnqueueMarkerWithWaitList = marker;
    table->clEnqueueNDRangeKernel = launch;
    table->clEnqueueReadBuffer = read_buffer;
    table->clGetEventInfo = event_info;
    table->clWaitForEvents = wait_for_events;
    table->clFinish = finish;
    if (for_oclgrind) {
        table->clEnqueueWriteBuffer = write_whole;
        table->clEnqueueFillBuffer = fill_whole;
    }
}
