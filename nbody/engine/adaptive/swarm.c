#include "nbody/engine/adaptive/swarm.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "common/base/array.h"

enum { LIGHT_TASK = 2048 }; /* bodies, where each needs only a few operations */

bool swarm_allocate(Swarm *swarm, size_t count, Status *status)
{
    const size_t length = pieces_of(count, SWARM_PADDING) * SWARM_PADDING;
    double *all = array_new(length, SWARM_COLUMNS * sizeof(double), "bodies", status);
    if (!all)
        return false;
    *swarm = (Swarm){count,
                     {all, all + length, all + 2 * length},
                     {all + 3 * length, all + 4 * length, all + 5 * length},
                     {all + 6 * length, all + 7 * length, all + 8 * length},
                     array_new(count, sizeof(Pull), "forces", status),
                     array_new(count, sizeof(Point), "bodies", status)};
    return swarm->pulls && swarm->places;
}

void swarm_free(Swarm *swarm)
{
    free(swarm->at.x);
    free(swarm->pulls);
    free(swarm->places);
    *swarm = (Swarm){0};
}

void swarm_pick(const Swarm *few, const Swarm *all, const uint32_t *bodies)
{
    for (size_t i = 0; i < few->count; i++) {
        column_set(few->at, i, column_get(all->at, bodies[i]));
        column_set(few->velocity, i, column_get(all->velocity, bodies[i]));
        column_set(few->outside, i, column_get(all->outside, bodies[i]));
        few->pulls[i] = all->pulls[bodies[i]];
    }
}

typedef struct {
    const Swarm *swarm;
    const Flight *flight;
    const EngineSetup *setup;
    const SwarmCode *code;
    atomic_bool failed;
    Status *status; /* written by the one task that sets `failed` */
} Flying;

static bool kick_by_host_field(const Flying *flying, size_t first, size_t end, const Hop *hop, unsigned worker,
                               Status *status)
{
    const Swarm *swarm = flying->swarm;
    const HostField field = flying->setup->host_field;
    Vec3 at[SWARM_TASK], pulls[SWARM_TASK];
    for (size_t i = first; i < end; i++)
        at[i - first] = column_get(swarm->at, i);
    if (!field.accelerate(field.context, worker, hop->clock, at, end - first, pulls, status))
        return false;
    for (size_t i = first; i < end; i++) {
        column_set(swarm->outside, i, vec3_add(column_get(swarm->outside, i), pulls[i - first]));
        column_set(swarm->velocity, i,
                   vec3_add(column_get(swarm->velocity, i), vec3_scale(hop->kick, pulls[i - first])));
    }
    return true;
}

static void fly_some(void *context, size_t first, size_t end, unsigned worker)
{
    Flying *flying = context;
    const Flight *flight = flying->flight;
    const EngineSetup *setup = flying->setup;
    Status status = {0};
    bool ok = true;
    for (const Hop *hop = flight->hops; ok && !flying->failed && hop < flight->hops + flight->count; hop++) {
        flying->code->hop(flying->swarm, first, end, hop, setup);
        if (hop->kicks && setup->host_field.accelerate)
            ok = kick_by_host_field(flying, first, end, hop, worker, &status) && pulse_beat(setup->pulse, &status);
    }
    for (size_t i = first; flight->leaves_places && i < end; i++)
        flying->swarm->places[i].at = column_get(flying->swarm->at, i);
    if (!(ok && pulse_beat(setup->pulse, &status)) && !atomic_exchange(&flying->failed, true))
        *flying->status = status;
}

bool swarm_fly(const Swarm *swarm, const Flight *flight, const EngineSetup *setup, Isa isa, Pool *pool, Status *status)
{
    Flying flying = {swarm, flight, setup, LANES_PICK(swarm_code, isa), .status = status};
    if (flight->count > 0 || flight->leaves_places)
        pool_for(pool, swarm->count, SWARM_TASK, fly_some, &flying);
    return !flying.failed;
}

typedef struct {
    const Swarm *swarm;
    double time;
} Kicking;

static void kick_some(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    const Kicking kicking = *(const Kicking *)context;
    const Column3 velocity = kicking.swarm->velocity;
    const Pull *pulls = kicking.swarm->pulls;
    for (size_t i = first; i < end; i++)
        column_set(velocity, i, self_kicked(column_get(velocity, i), kicking.time, pulls[i].acceleration));
}

void swarm_kick(const Swarm *swarm, double time, Pool *pool)
{
    pool_for(pool, swarm->count, LIGHT_TASK, kick_some, &(Kicking){swarm, time});
}

typedef struct {
    const Pull *pulls;
    _Atomic double omega2;
} Fastest;

static void find_fastest(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    Fastest *fastest = context;
    const Pull *pulls = fastest->pulls;
    double omega2 = 0.0;
    for (size_t i = first; i < end; i++)
        omega2 = fabs(pulls[i].omega2) > omega2 ? fabs(pulls[i].omega2) : omega2;
    for (double most = fastest->omega2; most < omega2;)
        atomic_compare_exchange_weak(&fastest->omega2, &most, omega2);
}

double swarm_largest_omega2(const Swarm *swarm, Pool *pool)
{
    Fastest fastest = {.pulls = swarm->pulls};
    pool_for(pool, swarm->count, LIGHT_TASK, find_fastest, &fastest);
    return fastest.omega2;
}

typedef struct {
    Swarm swarm;
    Reading reading;
    Body *bodies;
} Reader;

static void read_some(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    const Reader reader = *(const Reader *)context;
    for (size_t i = first; i < end; i++) {
        const PhasePoint phase = flier_read(swarm_flier(&reader.swarm, i), reader.reading);
        reader.bodies[i].position = phase.position;
        reader.bodies[i].velocity = phase.velocity;
    }
}

void swarm_read(const Swarm *swarm, Reading reading, Body *bodies, Pool *pool)
{
    pool_for(pool, swarm->count, LIGHT_TASK, read_some, &(Reader){*swarm, reading, bodies});
}
