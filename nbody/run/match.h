/* Scores one histogram file against another, with no simulation. */
#ifndef NBODY_RUN_MATCH_H
#define NBODY_RUN_MATCH_H

#include "common/driver/driver.h"
#include "nbody/run/options.h"

bool match_is_wanted(const NbodyOptions *options);

/* Refuses a switch without -s. */
bool match_check_flags(const NbodyOptions *options, Status *status);

bool match_files(Driver *driver, const NbodyOptions *options, Status *status);

#endif
