#include "nbody/simulation/timeline.h"

#include "nbody/failure.h"
#include "nbody/model/work.h"

static double field_time(const Timeline *timeline, size_t step)
{
    return (double)step * timeline->workunit->context.timestep - timeline->bar_time;
}

static double clock_at(const Timeline *timeline, size_t step)
{
    const Context *context = &timeline->workunit->context;
    return (double)step * context->timestep - context_time_back(context);
}

/* A step takes the field at the time when it began, as the stock client does. */
Surroundings timeline_surroundings(const Timeline *timeline, size_t step, Phase lmc)
{
    return (Surroundings){field_time(timeline, step - (step > 0)), lmc.position, clock_at(timeline, step)};
}

bool timeline_step(const Timeline *timeline, size_t step, Phase *lmc, Step *out, Status *status)
{
    const Workunit *workunit = timeline->workunit;
    *out = (Step){.duration = workunit->context.timestep};
    if (workunit->context.lmc) {
        const Lmc model = context_lmc(&workunit->context);
        out->frame_before = lmc_track_frame(&workunit->track, step);
        out->frame_after = lmc_track_frame(&workunit->track, step + 1);
        const Galaxy galaxy = {workunit->field, timeline->host_field};
        const Epoch when = {field_time(timeline, step), clock_at(timeline, step)};
        if (!lmc_step(&model, &galaxy, when, out->duration, out->frame_before, out->frame_after, lmc, status))
            return fail_as(status, ERROR_POINT, ABOUT_WORKUNIT);
    }
    out->after = timeline_surroundings(timeline, step + 1, *lmc);
    return true;
}

bool timeline_trace(Timeline *timeline, Pulse pulse, Status *status)
{
    const Context *context = &timeline->workunit->context;
    if (!context->lmc)
        return true;
    if (!timeline->lmc_path &&
        !(timeline->lmc_path = array_new((size_t)context->steps + 1, sizeof(Phase), "places of the LMC", status)))
        return false;
    Phase *path = timeline->lmc_path;
    path[0] = timeline->workunit->track.start;
    for (size_t step = 0; step < context->steps; step++) {
        Step unused;
        path[step + 1] = path[step];
        if (!timeline_step(timeline, step, &path[step + 1], &unused, status) || !work_goes_on(pulse, step, status))
            return false;
    }
    return true;
}

Phase timeline_lmc(const Timeline *timeline, size_t step)
{
    return timeline->lmc_path ? timeline->lmc_path[step] : (Phase){0};
}

static Tick tick_at(const void *context, size_t step)
{
    const Timeline *timeline = context;
    const Workunit *workunit = timeline->workunit;
    return (Tick){timeline_surroundings(timeline, step, timeline_lmc(timeline, step)),
                  workunit->context.lmc ? lmc_track_frame(&workunit->track, step) : vec3(0.0, 0.0, 0.0)};
}

Clock timeline_clock(const Timeline *timeline)
{
    const Context *context = &timeline->workunit->context;
    return (Clock){context->steps, context->timestep, context->step_accuracy, tick_at, timeline};
}
