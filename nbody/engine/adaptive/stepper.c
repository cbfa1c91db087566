#include "nbody/engine/adaptive/stepper.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "common/backend/backend.h"
#include "common/base/array.h"
#include "common/base/system.h"
#include "nbody/engine/adaptive/encounters.h"
#include "nbody/engine/adaptive/period.h"

#define LONGEST_INTERVAL 0.05 /* Gyr, for an accuracy of 1 */

enum { TASK_BODIES = 2048 };

struct Stepper {
    Outer outer;
    Profile *profile;
    Engine *engine;
    Encounters encounters;

    size_t tick;
    OuterCourse course;
    Kicks kicks; /* of self-gravity */
    uint64_t evaluations;
    Swarm swarm;
    Point *points; /* as at the last such kick */
    Pull *pulls;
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
        !(stepper->points = array_new(bodies->count, sizeof(Point), "bodies", status)) ||
        !(stepper->pulls = array_new(bodies->count, sizeof(Pull), "forces", status))) {
        stepper_free(stepper);
        return NULL;
    }
    for (size_t i = 0; i < bodies->count; i++)
        stepper->points[i].mass = bodies->items[i].mass;
    return stepper;
}

void stepper_free(Stepper *stepper)
{
    if (!stepper)
        return;
    swarm_free(&stepper->swarm);
    free(stepper->points);
    free(stepper->pulls);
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

static size_t choose_interval(const Stepper *stepper)
{
    const Clock *clock = &stepper->outer.clock;
    Fastest fastest = {.pulls = stepper->pulls};
    pool_for(stepper->outer.pool, stepper->swarm.count, TASK_BODIES, find_fastest, &fastest);
    const size_t for_orbits = ticks_in(clock, clock->accuracy / sqrt(fastest.omega2));
    if (for_orbits == 1)
        return 1;
    const double passes = encounters_time(&stepper->encounters, &stepper->swarm, (double)for_orbits * clock->duration,
                                          stepper->outer.pool);
    return size_min(for_orbits, ticks_in(clock, clock->accuracy * passes));
}

typedef struct {
    const Stepper *stepper;
    double time;
} SelfKick;

static void kick_some(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    const SelfKick kick = *(const SelfKick *)context;
    const Column3 velocity = kick.stepper->swarm.velocity;
    const Pull *pulls = kick.stepper->pulls;
    for (size_t i = first; i < end; i++)
        column_set(velocity, i, vec3_add(column_get(velocity, i), vec3_scale(kick.time, pulls[i].acceleration)));
}

/* The bodies have drifted to the present tick. */
static bool kick_by_self_gravity(Stepper *stepper, EngineState *state, Status *status)
{
    const Clock *clock = &stepper->outer.clock;
    if (!engine_pull(stepper->engine, stepper->points, stepper->pulls, state, status))
        return false;
    stepper->evaluations++;

    const double mark = system_seconds();
    const size_t next = size_min(stepper->tick + choose_interval(stepper), clock->ticks);
    SelfKick kick = {stepper, 0.5 * (double)(next - stepper->kicks.last) * clock->duration};
    pool_for(stepper->outer.pool, stepper->swarm.count, TASK_BODIES, kick_some, &kick);
    stepper->kicks = (Kicks){stepper->tick, next};
    profile_phase(stepper->profile, "self kicks", mark);
    return true;
}

bool stepper_start(Stepper *stepper, const Body *bodies, EngineState *state, Status *status)
{
    for (size_t i = 0; i < stepper->swarm.count; i++) {
        column_set(stepper->swarm.at, i, stepper->points[i].at = bodies[i].position);
        column_set(stepper->swarm.velocity, i, bodies[i].velocity);
    }
    stepper->tick = 0;
    stepper->kicks = (Kicks){0};
    size_t period;
    return period_choose(&stepper->outer, bodies, &period, status) &&
           outer_start(&stepper->outer, &stepper->course, period, &stepper->swarm, status) &&
           kick_by_self_gravity(stepper, state, status);
}

size_t stepper_horizon(const Stepper *stepper)
{
    return size_min(stepper->kicks.next, stepper->tick + MOST_HOPS * stepper->course.period);
}

bool stepper_advance(Stepper *stepper, size_t tick, EngineState *state, Status *status)
{
    assert(tick > stepper->tick && tick <= stepper->kicks.next);
    const bool kicks = tick == stepper->kicks.next;
    const double mark = system_seconds();
    stepper->tick = tick;
    stepper->swarm.places = kicks ? stepper->points : NULL;
    if (!outer_advance(&stepper->outer, &stepper->course, &stepper->swarm, tick, kicks, status))
        return false;
    profile_phase(stepper->profile, "outside kicks", mark);
    return !kicks || kick_by_self_gravity(stepper, state, status);
}

/* What a force's last acceleration is multiplied by, to turn the run's velocity and its straight drift into the state
 * at a tick between two kicks. */
typedef struct {
    double velocity, position;
} Correction;

static Correction correction_at(Kicks kicks, size_t tick, double duration)
{
    const double since = (double)(tick - kicks.last) * duration, until = (double)(kicks.next - tick) * duration;
    return (Correction){0.5 * (since - until), -0.5 * since * until};
}

typedef struct {
    const Stepper *stepper;
    Body *bodies;
} Reading;

static void read_some(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    const Reading reading = *(const Reading *)context;
    const Stepper *stepper = reading.stepper;
    const Swarm swarm = stepper->swarm;
    const double duration = stepper->outer.clock.duration,
                 drift = (double)(stepper->tick - stepper->course.drifted) * duration;
    const Correction outer = correction_at(stepper->course.kicks, stepper->tick, duration);
    const Correction own = correction_at(stepper->kicks, stepper->tick, duration);
    for (size_t i = first; i < end; i++) {
        const Vec3 velocity = column_get(swarm.velocity, i), outside = column_get(swarm.outside, i);
        const Vec3 pull = stepper->pulls[i].acceleration;
        const Vec3 bend = vec3_add(vec3_scale(outer.position, outside), vec3_scale(own.position, pull));
        reading.bodies[i].position = vec3_add(column_get(swarm.at, i), vec3_add(vec3_scale(drift, velocity), bend));
        reading.bodies[i].velocity =
            vec3_add(velocity, vec3_add(vec3_scale(outer.velocity, outside), vec3_scale(own.velocity, pull)));
    }
}

void stepper_read(const Stepper *stepper, Body *bodies)
{
    const double mark = system_seconds();
    pool_for(stepper->outer.pool, stepper->swarm.count, TASK_BODIES, read_some, &(Reading){stepper, bodies});
    profile_phase(stepper->profile, "reading states", mark);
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
    checkpoint_strided(checkpoint, "self_gravity", &stepper->pulls->acceleration, 3, count, sizeof(Pull));
}
