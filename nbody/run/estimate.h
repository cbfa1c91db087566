/* --estimate: what a run would take. */
#ifndef NBODY_RUN_ESTIMATE_H
#define NBODY_RUN_ESTIMATE_H

#include "nbody/run/files.h"

bool nbody_estimate(const RunInputs *inputs, const RunFiles *files, Status *status);

#endif
