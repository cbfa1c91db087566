/* Finds the inputs of a run that do not belong together. All but one of these come before any step is made. */
#ifndef NBODY_RUN_CHECKS_H
#define NBODY_RUN_CHECKS_H

#include "nbody/simulation/simulation.h"

/* Warns of data that does not suit the workunit, if there is data. */
void checks_warn_about_data(const Setup *setup);

/* Warns of what the run met, and of why its score is the worst or means little. */
void checks_warn_about_outcome(const Setup *setup, const Outcome *outcome);

/* Says in `*same` whether `other` makes the very run that `setup` describes. One that cannot be set up does not: it
 * is only a trial, which the search may never come to. Only a request to stop is a failure. */
bool checks_same_run(const Setup *setup, const RunInputs *other, bool *same, Status *status);

/* Fails, with a message that starts as `otherwise` does, if that many seeds would all make one run. */
bool checks_seed_matters(const Setup *setup, size_t seeds, const char *otherwise, Status *status);

/* Of fast gravity that the softening lengths rule out. */
void checks_warn_about_gravity(const Gravity *gravity);

#endif
