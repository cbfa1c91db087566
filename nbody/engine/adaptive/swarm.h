/* Bodies as columns of numbers, drifted and kicked by the outside forces a few steps at a time. */
#ifndef NBODY_ENGINE_ADAPTIVE_SWARM_H
#define NBODY_ENGINE_ADAPTIVE_SWARM_H

#include "common/cpu/isa.h"
#include "kernels/nbody/leapfrog.h"
#include "nbody/engine/engine.h"

/* Columns are padded to a multiple of SWARM_PADDING. A task takes SWARM_TASK bodies, which fit the first-level cache.
 */
enum { SWARM_PADDING = 8, SWARM_TASK = 256, MOST_HOPS = 32 };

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
    Point *places;   /* NULL, or where each flight leaves a copy of the positions */
} Swarm;

bool swarm_allocate(Swarm *swarm, size_t count, Status *status);
void swarm_free(Swarm *swarm);

/* A drift, and then perhaps a kick. */
typedef struct {
    double drift, kick; /* their lengths in time */
    bool kicks;
    Outside outside;
    Vec3 frame;
} Hop;

/* Makes the hops in order. Only a Lua potential, or the setup's pulse, can fail. */
bool swarm_fly(const Swarm *swarm, const Hop *hops, size_t hop_count, const EngineSetup *setup, Isa isa, Pool *pool,
               Status *status);

typedef struct {
    void (*hop)(const Swarm *swarm, size_t first, size_t end, const Hop *hop, const Field *field);
} SwarmCode;
LANES_DECLARE(SwarmCode, swarm_code);

#endif
