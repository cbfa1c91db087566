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
                     .clock = there.now.clock,
                     .instant = outside_at(outer->setup, there.now).instant,
                     .lmc_centre = there.now.lmc,
                     .frame = there.frame};
    *course = (OuterCourse){course->period, tick, {tick, after}};
    return hop;
}

void outer_start(const Outer *outer, OuterCourse *course, size_t period, Flight *flight)
{
    *course = (OuterCourse){.period = period};
    flight->hops[0] = next_hop(outer, course);
    flight->count = 1;
    flight->leaves_places = false;
}

static bool is_due(const OuterCourse *course, size_t tick)
{
    return course->kicks.next <= tick && course->kicks.next > course->kicks.last;
}

bool outer_plan(const Outer *outer, OuterCourse *course, size_t tick, bool drift, Flight *flight)
{
    flight->count = 0;
    while (flight->count < MOST_HOPS && is_due(course, tick))
        flight->hops[flight->count++] = next_hop(outer, course);
    const bool is_whole = !is_due(course, tick);
    flight->leaves_places = drift && is_whole;
    if (flight->leaves_places && course->drifted < tick) {
        flight->hops[flight->count++] = (Hop){.drift = (double)(tick - course->drifted) * outer->clock.duration};
        course->drifted = tick;
    }
    return is_whole;
}
