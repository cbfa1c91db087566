/* What lets a caller budget and interrupt the long computations of a workunit's set-up. Each has a function
 * NAME_cost, in the units of nbody/field/field.h. That is cheap and takes any arguments: it is 0 for those that the
 * computation will refuse. */
#ifndef NBODY_MODEL_WATCH_H
#define NBODY_MODEL_WATCH_H

#include <stddef.h>

#include "common/status.h"

/* `poll` is called every few milliseconds. It stops the work by failing. Wherever a watch is taken, NULL is none. */
typedef struct {
    bool (*poll)(void *context, Status *status);
    void *context;
} Watch;

/* For a loop whose rounds take about a microsecond. */
static inline bool watch_allows(const Watch *watch, size_t round, Status *status)
{
    return !watch || round % 2048 != 2047 || watch->poll(watch->context, status);
}

#endif
