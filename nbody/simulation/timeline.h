/* What surrounds the bodies at each step of one pass: the field's clock, the LMC and its frame term. */
#ifndef NBODY_SIMULATION_TIMELINE_H
#define NBODY_SIMULATION_TIMELINE_H

#include "nbody/engine/adaptive/outer.h"
#include "nbody/workunit/workunit.h"

typedef struct {
    const Workunit *workunit;
    HostField host_field; /* the run's, once it is open */
    double bar_time;      /* at which the bar is at its start angle */
    Phase *lmc_path;      /* for every step, once timeline_trace has made it; released with free */
} Timeline;

Surroundings timeline_surroundings(const Timeline *timeline, size_t step, Phase lmc);

/* Moves the LMC, if there is one, over the step that follows `step`, and describes that step. */
bool timeline_step(const Timeline *timeline, size_t step, Phase *lmc, Step *out, Status *status);

/* Follows the LMC through the whole pass. The rest needs that. */
bool timeline_trace(Timeline *timeline, Pulse pulse, Status *status);
Phase timeline_lmc(const Timeline *timeline, size_t step);

/* It points to the timeline. */
Clock timeline_clock(const Timeline *timeline);

#endif
