/* The last state that a device was seen to get right, and the steps since: all that the CPU needs to take over. */
#ifndef NBODY_ENGINE_OPENCL_JOURNAL_H
#define NBODY_ENGINE_OPENCL_JOURNAL_H

#include "nbody/engine/engine.h"

enum { JOURNAL_STEPS = 8192 };

/* The caller was given bodies with this checksum. */
typedef struct {
    bool given;
    uint32_t checksum;
} Delivery;

typedef struct {
    Body *bodies;
    EngineState state;
    Surroundings now;

    Step steps[JOURNAL_STEPS];
    size_t step_count;

    Delivery deliveries[JOURNAL_STEPS + 1]; /* after that many steps */
} Journal;

Journal *journal_new(size_t count, Status *status);
void journal_free(Journal *journal);

/* Forgets the steps, and takes these bodies as right. */
void journal_restart(Journal *journal, const Body *bodies, size_t count, EngineState state, Surroundings now);

/* The surroundings after the last step. */
Surroundings journal_surroundings(const Journal *journal);

uint32_t journal_checksum(const Body *bodies, size_t count);

#endif
