/* Bodies as columns of numbers, drifted and kicked by the outside forces a few steps at a time. */
#ifndef NBODY_ENGINE_ADAPTIVE_SWARM_H
#define NBODY_ENGINE_ADAPTIVE_SWARM_H

#include "common/cpu/isa.h"
#include "kernels/nbody/hop.h"
#include "nbody/engine/engine.h"

/* The columns lie in one block, each padded to a multiple of SWARM_PADDING. A task takes SWARM_TASK bodies, which fit
 * the first-level cache. */
enum { SWARM_COLUMNS = 9, SWARM_PADDING = 8, SWARM_TASK = 256, MOST_HOPS = 32 };

typedef struct {
    double *x, *y, *z;
} Column3;

static inline Vec3 column_get(Column3 column, size_t i)
{
    return vec3(column.x[i], column.y[i], column.z[i]);
}

static inline void column_set(Column3 column, size_t i, Vec3 value)
{
    column.x[i] = value.x;
    column.y[i] = value.y;
    column.z[i] = value.z;
}

typedef struct {
    size_t count;
    Column3 at, velocity;
    Column3 outside; /* the acceleration of the last outside kick */
    Pull *pulls;     /* the self-gravity of the last self kick */
    Point *places;   /* where that was found */
} Swarm;

bool swarm_allocate(Swarm *swarm, size_t count, Status *status);
void swarm_free(Swarm *swarm);

static inline size_t swarm_column_length(const Swarm *swarm)
{
    return (size_t)(swarm->at.y - swarm->at.x);
}

static inline Flier swarm_flier(const Swarm *swarm, size_t i)
{
    return (Flier){column_get(swarm->at, i), column_get(swarm->velocity, i), column_get(swarm->outside, i),
                   swarm->pulls[i].acceleration};
}

/* Fills `few` with those bodies of `all`. */
void swarm_pick(const Swarm *few, const Swarm *all, const uint32_t *bodies);

/* Hops to be made in order. One more than MOST_HOPS may only drift. */
typedef struct {
    Hop hops[MOST_HOPS + 1];
    size_t count;
    bool leaves_places; /* for a self kick, which comes next */
} Flight;

/* Only a Lua potential, or the setup's pulse, can fail. */
bool swarm_fly(const Swarm *swarm, const Flight *flight, const EngineSetup *setup, Isa isa, Pool *pool, Status *status);

void swarm_kick(const Swarm *swarm, double time, Pool *pool); /* by the pulls */
double swarm_largest_omega2(const Swarm *swarm, Pool *pool);
void swarm_read(const Swarm *swarm, Reading reading, Body *bodies, Pool *pool);

typedef struct {
    void (*hop)(const Swarm *swarm, size_t first, size_t end, const Hop *hop, const EngineSetup *setup);
} SwarmCode;
LANES_DECLARE(SwarmCode, swarm_code);

#endif
