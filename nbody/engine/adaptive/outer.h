/* When the outside forces kick: the field, the LMC and the frame term. */
#ifndef NBODY_ENGINE_ADAPTIVE_OUTER_H
#define NBODY_ENGINE_ADAPTIVE_OUTER_H

#include "nbody/engine/adaptive/swarm.h"

/* What surrounds the bodies after some number of the workunit's steps. */
typedef struct {
    Surroundings now;
    Vec3 frame;
} Tick;

/* The workunit's steps, which adaptive stepping takes as the ticks of its clock. */
typedef struct {
    size_t ticks;
    double duration; /* of one */
    double accuracy; /* eta */
    Tick (*at)(const void *context, size_t tick);
    const void *context;
} Clock;

/* The ticks of one force's last kick and of its next. At the end of the run both are the last tick. */
typedef struct {
    size_t last, next;
} Kicks;

/* Kicks fall at tick 0, and a multiple of `period` before the end. Positions are those of the tick `drifted`. */
typedef struct {
    size_t period, drifted;
    Kicks kicks;
} OuterCourse;

typedef struct {
    const EngineSetup *setup;
    Clock clock;
    Isa isa;
    Pool *pool;
} Outer;

/* Plans the kick of tick 0. The course counts what is planned as made. */
void outer_start(const Outer *outer, OuterCourse *course, size_t period, Flight *flight);

/* Plans the kicks up to and including that tick's, and with `drift` then a drift to that tick. It is false if they are
 * more than one flight holds, and must then be called again. */
bool outer_plan(const Outer *outer, OuterCourse *course, size_t tick, bool drift, Flight *flight);

static inline bool outer_fly(const Outer *outer, const Swarm *swarm, const Flight *flight, Status *status)
{
    return swarm_fly(swarm, flight, outer->setup, outer->isa, outer->pool, status);
}

#endif
