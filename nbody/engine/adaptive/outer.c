#include "nbody/engine/adaptive/outer.h"

#include "nbody/engine/outside.h"

static size_t kick_after(size_t tick, size_t ticks, size_t period)
{
    return tick < ticks ? tick + (ticks - tick - 1) % period + 1 : ticks;
}

/* The hop to the next kick, which it counts as made. */
static Hop next_hop(const Outer *outer, OuterCourse *course)
{
    const Clock *clock = &outer->clock;
    const size_t tick = course->kicks.next, after = kick_after(tick, clock->ticks, course->period);
    const Tick there = clock->at(clock->context, tick);
    const Hop hop = {.drift = (double)(tick - course->drifted) * clock->duration,
                     .kick = 0.5 * (double)(after - course->kicks.last) * clock->duration,
                     .kicks = true,
                     .outside = outside_at(outer->setup, there.now),
                     .frame = there.frame};
    *course = (OuterCourse){course->period, tick, {tick, after}};
    return hop;
}

bool outer_start(const Outer *outer, OuterCourse *course, size_t period, const Swarm *swarm, Status *status)
{
    *course = (OuterCourse){.period = period};
    const Hop hop = next_hop(outer, course);
    return swarm_fly(swarm, &hop, 1, outer->setup, outer->isa, outer->pool, status);
}

static bool is_due(const OuterCourse *course, size_t tick)
{
    return course->kicks.next <= tick && course->kicks.next > course->kicks.last;
}

bool outer_advance(const Outer *outer, OuterCourse *course, const Swarm *swarm, size_t tick, bool drift, Status *status)
{
    do {
        Hop hops[MOST_HOPS + 1];
        size_t count = 0;
        while (count < MOST_HOPS && is_due(course, tick))
            hops[count++] = next_hop(outer, course);
        if (drift && !is_due(course, tick) && course->drifted < tick) {
            hops[count++] = (Hop){.drift = (double)(tick - course->drifted) * outer->clock.duration};
            course->drifted = tick;
        }
        if (!swarm_fly(swarm, hops, count, outer->setup, outer->isa, outer->pool, status))
            return false;
    } while (is_due(course, tick));
    return true;
}
