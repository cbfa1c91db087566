/* The physics revision of a run. docs/contributors/releases.md says when one goes up. */
#ifndef NBODY_SIMULATION_REVISION_H
#define NBODY_SIMULATION_REVISION_H

#include "nbody/workunit/workunit.h"

enum {
    NBODY_BASE_REVISION = 3, /* of what every run uses */
    NBODY_NEWEST_REVISION = 4,
};

/* The highest revision among the methods that the run uses. */
unsigned workunit_revision(const Workunit *workunit);

#endif
