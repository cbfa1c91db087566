/* The loader calls through the table that an object's first word points to. Platforms and devices are our own objects;
 * the others are PoCL's, with that word changed to a copy of its table in which some entries are ours. Each GPU has a
 * copy of its own, so the same word tells whose an object is. */
#ifndef TESTS_MOCK_DRIVER_OBJECTS_H
#define TESTS_MOCK_DRIVER_OBJECTS_H

#include <CL/cl_icd.h>
#include <stdatomic.h>
#include <string.h>

#include "tests/mock_driver/settings.h"

typedef struct {
    cl_icd_dispatch table;
    const cl_icd_dispatch *real;
    cl_device_id device; /* the real one */
    const MockGpu *gpu;
    MockFaults faults;
    atomic_size_t buffers, launches, target_launches;
    cl_mem target; /* the buffer whose bits are flipped */

    /* The last launch of a speed kernel, if the speed is made up. */
    cl_uint rounds;
    _Atomic cl_event timed;
    cl_ulong nanoseconds;
} Card;

static inline Card *card_of(const void *object)
{
    return *(Card *const *)object;
}

static inline void *adopt(Card *card, void *object)
{
    if (object)
        *(Card **)object = card;
    return object;
}

static inline void *refuse(cl_int code, cl_int *error)
{
    if (error)
        *error = code;
    return NULL;
}

static inline cl_int answer(const void *value, size_t size, size_t room, void *to, size_t *size_out)
{
    if (to && room < size)
        return CL_INVALID_VALUE;
    if (to)
        memcpy(to, value, size);
    if (size_out)
        *size_out = size;
    return CL_SUCCESS;
}

#define ANSWER(Type, value) answer(&(Type){value}, sizeof(Type), room, to, size_out)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, room, to, size_out)

/* Each puts its file's entries into the table. */
void mock_programs(cl_icd_dispatch *table);
void mock_commands(cl_icd_dispatch *table, bool for_oclgrind);

#endif
