#include "nbody/engine/adaptive/stepper.h"

#include <assert.h>
#include <stdlib.h>

#include "common/backend/backend.h"
#include "common/base/array.h"
#include "common/base/system.h"
#include "nbody/engine/adaptive/encounters.h"
#include "nbody/engine/adaptive/period.h"
#include "nbody/engine/opencl/swarm.h"

static_assert(ENCOUNTER_BODIES == SOUNDED_BODIES, "a device sends back the bodies of the encounters' sample");

#define LONGEST_INTERVAL 0.05 /* Gyr, for an accuracy of 1 */

struct Stepper {
    Outer outer;
    Profile *profile;
    Engine *engine;
    Encounters encounters;

    size_t tick;
    OuterCourse course;
    Kicks kicks; /* of self-gravity */
    uint64_t evaluations;
    Swarm swarm, sample;
    DeviceSwarm *on_device; /* the engine's; while it is set, `swarm` is out of date */
};

Stepper *stepper_new(const Bodies *bodies, const Gravity *gravity, Clock clock, Backend *backend, Status *status)
{
    Stepper *stepper = array_new(1, sizeof *stepper, "engine", status);
    if (!stepper)
        return NULL;
    *stepper = (Stepper){.outer = {.clock = clock, .isa = backend_isa(backend), .pool = backend_pool(backend)},
                         .profile = backend_profile(backend),
                         .encounters = encounters_of(bodies->items, bodies->count, gravity->eps2)};
    if (!swarm_allocate(&stepper->swarm, bodies->count, status) ||
        !swarm_allocate(&stepper->sample, ENCOUNTER_BODIES, status)) {
        stepper_free(stepper);
        return NULL;
    }
    for (size_t i = 0; i < bodies->count; i++)
        stepper->swarm.places[i].mass = bodies->items[i].mass;
    return stepper;
}

void stepper_free(Stepper *stepper)
{
    if (!stepper)
        return;
    swarm_free(&stepper->swarm);
    swarm_free(&stepper->sample);
    free(stepper);
}

/* The whole ticks in that time, but at least 1. */
static size_t ticks_in(const Clock *clock, double time)
{
    const double ticks = fmin(time, LONGEST_INTERVAL * clock->accuracy) / clock->duration;
    return ticks >= 1.0 ? (size_t)fmin(ticks, (double)UINT32_MAX) : 1;
}

size_t stepper_longest_interval(const Bodies *bodies, const Gravity *gravity, Clock clock)
{
    double own_omega2 = 0.0;
    for (const Body *body = bodies->items; body < bodies->items + bodies->count; body++) {
        const double eps2 = softening_between(gravity->eps2, body->dark, body->dark);
        own_omega2 = fmax(own_omega2, body->mass / (eps2 * sqrt(eps2)));
    }
    return ticks_in(&clock, clock.accuracy / sqrt(own_omega2));
}

void stepper_attach(Stepper *stepper, Engine *engine, const EngineSetup *setup)
{
    stepper->engine = engine;
    stepper->outer.setup = setup;
}

/* After a call to the device's swarm. */
static bool survived(const Stepper *stepper, bool ok, Status *status)
{
    return ok || engine_give_up_device(stepper->engine, status);
}

static bool hand_to_device(Stepper *stepper, Status *status)
{
    stepper->on_device = engine_swarm(stepper->engine);
    return !stepper->on_device ||
           survived(stepper, device_swarm_load(stepper->on_device, &stepper->swarm, stepper->encounters.bodies, status),
                    status);
}

static bool fly(Stepper *stepper, const Flight *flight, Status *status)
{
    const double mark = system_seconds();
    const bool ok = stepper->on_device ? survived(stepper, device_swarm_fly(stepper->on_device, flight, status), status)
                                       : outer_fly(&stepper->outer, &stepper->swarm, flight, status);
    profile_phase(stepper->profile, "outside kicks", mark);
    return ok;
}

static size_t choose_interval(const Stepper *stepper)
{
    const Clock *clock = &stepper->outer.clock;
    const DeviceSwarm *device = stepper->on_device;
    const double omega2 =
        device ? device_swarm_largest_omega2(device) : swarm_largest_omega2(&stepper->swarm, stepper->outer.pool);
    const size_t for_orbits = ticks_in(clock, clock->accuracy / sqrt(omega2));
    if (for_orbits == 1)
        return 1;
    if (!device)
        swarm_pick(&stepper->sample, &stepper->swarm, stepper->encounters.bodies);
    const double passes = encounters_time(&stepper->encounters, device ? device_swarm_sample(device) : &stepper->sample,
                                          (double)for_orbits * clock->duration, stepper->outer.pool);
    return size_min(for_orbits, ticks_in(clock, clock->accuracy * passes));
}

/* The bodies have drifted to the present tick. */
static bool kick_by_self_gravity(Stepper *stepper, EngineState *state, Status *status)
{
    const Clock *clock = &stepper->outer.clock;
    if (!engine_pull(stepper->engine, stepper->swarm.places, stepper->swarm.pulls, state, status))
        return false;
    stepper->evaluations++;

    const double mark = system_seconds();
    const size_t next = size_min(stepper->tick + choose_interval(stepper), clock->ticks);
    const double time = 0.5 * (double)(next - stepper->kicks.last) * clock->duration;
    if (stepper->on_device)
        device_swarm_kick(stepper->on_device, time);
    else
        swarm_kick(&stepper->swarm, time, stepper->outer.pool);
    stepper->kicks = (Kicks){stepper->tick, next};
    profile_phase(stepper->profile, "self kicks", mark);
    return true;
}

bool stepper_start(Stepper *stepper, const Body *bodies, EngineState *state, Status *status)
{
    for (size_t i = 0; i < stepper->swarm.count; i++) {
        column_set(stepper->swarm.at, i, bodies[i].position);
        column_set(stepper->swarm.velocity, i, bodies[i].velocity);
    }
    stepper->tick = 0;
    stepper->kicks = (Kicks){0};
    size_t period;
    if (!period_choose(&stepper->outer, bodies, &period, status))
        return false;
    Flight flight;
    outer_start(&stepper->outer, &stepper->course, period, &flight);
    flight.leaves_places = true;
    return hand_to_device(stepper, status) && fly(stepper, &flight, status) &&
           kick_by_self_gravity(stepper, state, status);
}

bool stepper_resume(Stepper *stepper, Status *status)
{
    return hand_to_device(stepper, status);
}

size_t stepper_horizon(const Stepper *stepper)
{
    return size_min(stepper->kicks.next, stepper->tick + MOST_HOPS * stepper->course.period);
}

bool stepper_advance(Stepper *stepper, size_t tick, EngineState *state, Status *status)
{
    assert(tick > stepper->tick && tick <= stepper->kicks.next);
    const bool kicks = tick == stepper->kicks.next;
    stepper->tick = tick;
    Flight flight;
    for (bool arrived = false; !arrived;) {
        arrived = outer_plan(&stepper->outer, &stepper->course, tick, kicks, &flight);
        if (!fly(stepper, &flight, status))
            return false;
    }
    return !kicks || kick_by_self_gravity(stepper, state, status);
}

static Correction correction_at(Kicks kicks, size_t tick, double duration)
{
    const double since = (double)(tick - kicks.last) * duration, until = (double)(kicks.next - tick) * duration;
    return (Correction){0.5 * (since - until), -0.5 * since * until};
}

bool stepper_read(const Stepper *stepper, Body *bodies, Status *status)
{
    const double mark = system_seconds(), duration = stepper->outer.clock.duration;
    const Reading reading = {(double)(stepper->tick - stepper->course.drifted) * duration,
                             correction_at(stepper->course.kicks, stepper->tick, duration),
                             correction_at(stepper->kicks, stepper->tick, duration)};
    if (stepper->on_device)
        return survived(stepper, device_swarm_read(stepper->on_device, reading, bodies, status), status);
    swarm_read(&stepper->swarm, reading, bodies, stepper->outer.pool);
    profile_phase(stepper->profile, "reading states", mark);
    return true;
}

bool stepper_fetch(Stepper *stepper, Status *status)
{
    return !stepper->on_device ||
           survived(stepper, device_swarm_fetch(stepper->on_device, &stepper->swarm, status), status);
}

uint64_t stepper_evaluations(const Stepper *stepper)
{
    return stepper->evaluations;
}

size_t stepper_interval(const Stepper *stepper)
{
    return stepper->kicks.next - stepper->kicks.last;
}

static void transfer_column(Checkpoint *checkpoint, const char *const names[3], Column3 column, size_t count)
{
    checkpoint_doubles(checkpoint, names[0], column.x, count);
    checkpoint_doubles(checkpoint, names[1], column.y, count);
    checkpoint_doubles(checkpoint, names[2], column.z, count);
}

static bool lies_between(Kicks kicks, size_t tick, size_t ticks)
{
    return tick == ticks ? kicks.last == ticks && kicks.next == ticks : kicks.last <= tick && tick < kicks.next;
}

void stepper_checkpoint(Stepper *stepper, size_t tick, Checkpoint *checkpoint)
{
    const size_t ticks = stepper->outer.clock.ticks, count = stepper->swarm.count;
    OuterCourse *course = &stepper->course;
    stepper->tick = tick;
    checkpoint_integer(checkpoint, "evaluations_made", &stepper->evaluations);
    checkpoint_size(checkpoint, "outside_period", &course->period, 2 * ticks + 1);
    checkpoint_size(checkpoint, "drifted_to", &course->drifted, tick);
    checkpoint_size(checkpoint, "last_outside_kick", &course->kicks.last, ticks);
    checkpoint_size(checkpoint, "next_outside_kick", &course->kicks.next, ticks);
    checkpoint_size(checkpoint, "last_self_kick", &stepper->kicks.last, ticks);
    checkpoint_size(checkpoint, "next_self_kick", &stepper->kicks.next, ticks);
    if (course->period == 0 || !lies_between(course->kicks, tick, ticks) || !lies_between(stepper->kicks, tick, ticks))
        checkpoint_reject(checkpoint, "its kicks are out of order");
    transfer_column(checkpoint, (const char *[]){"x", "y", "z"}, stepper->swarm.at, count);
    transfer_column(checkpoint, (const char *[]){"v_x", "v_y", "v_z"}, stepper->swarm.velocity, count);
    transfer_column(checkpoint, (const char *[]){"outside_x", "outside_y", "outside_z"}, stepper->swarm.outside, count);
    checkpoint_strided(checkpoint, "self_gravity", &stepper->swarm.pulls->acceleration, 3, count, sizeof(Pull));
}
