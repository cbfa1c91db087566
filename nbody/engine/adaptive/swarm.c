#include "nbody/engine/adaptive/swarm.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "common/base/array.h"

enum { COLUMNS = 9 };

bool swarm_allocate(Swarm *swarm, size_t count, Status *status)
{
    const size_t length = pieces_of(count, SWARM_PADDING) * SWARM_PADDING;
    double *all = array_new(length, COLUMNS * sizeof(double), "bodies", status);
    if (!all)
        return false;
    *swarm = (Swarm){count,
                     {all, all + length, all + 2 * length},
                     {all + 3 * length, all + 4 * length, all + 5 * length},
                     {all + 6 * length, all + 7 * length, all + 8 * length},
                     NULL};
    return true;
}

void swarm_free(Swarm *swarm)
{
    free(swarm->at.x);
    *swarm = (Swarm){0};
}

typedef struct {
    const Swarm *swarm;
    const Hop *hops;
    size_t hop_count;
    const EngineSetup *setup;
    const SwarmCode *code;
    atomic_bool failed;
    Status *status; /* written by the one task that sets `failed` */
} Flight;

static bool kick_by_host_field(const Flight *flight, size_t first, size_t end, double time, unsigned worker,
                               Status *status)
{
    const Swarm *swarm = flight->swarm;
    const HostField field = flight->setup->host_field;
    Vec3 at[SWARM_TASK], pulls[SWARM_TASK];
    for (size_t i = first; i < end; i++)
        at[i - first] = column_get(swarm->at, i);
    if (!field.accelerate(field.context, worker, at, end - first, pulls, status))
        return false;
    for (size_t i = first; i < end; i++) {
        column_set(swarm->outside, i, vec3_add(column_get(swarm->outside, i), pulls[i - first]));
        column_set(swarm->velocity, i, vec3_add(column_get(swarm->velocity, i), vec3_scale(time, pulls[i - first])));
    }
    return true;
}

static void fly_some(void *context, size_t first, size_t end, unsigned worker)
{
    Flight *flight = context;
    const EngineSetup *setup = flight->setup;
    Status status = {0};
    bool ok = true;
    for (const Hop *hop = flight->hops; ok && !flight->failed && hop < flight->hops + flight->hop_count; hop++) {
        flight->code->hop(flight->swarm, first, end, hop, setup->field);
        if (hop->kicks && setup->host_field.accelerate)
            ok =
                kick_by_host_field(flight, first, end, hop->kick, worker, &status) && pulse_beat(setup->pulse, &status);
    }
    for (size_t i = first; flight->swarm->places && i < end; i++)
        flight->swarm->places[i].at = column_get(flight->swarm->at, i);
    if (!(ok && pulse_beat(setup->pulse, &status)) && !atomic_exchange(&flight->failed, true))
        *flight->status = status;
}

bool swarm_fly(const Swarm *swarm, const Hop *hops, size_t hop_count, const EngineSetup *setup, Isa isa, Pool *pool,
               Status *status)
{
    Flight flight = {swarm, hops, hop_count, setup, LANES_PICK(swarm_code, isa), .status = status};
    if (hop_count > 0)
        pool_for(pool, swarm->count, SWARM_TASK, fly_some, &flight);
    return !flight.failed;
}
