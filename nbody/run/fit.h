/* --fit, --scan and --ensemble for a workunit. */
#ifndef NBODY_RUN_FIT_H
#define NBODY_RUN_FIT_H

#include "nbody/run/files.h"

/* `files` has been prepared, and is written for the best point alone. */
bool nbody_fit(Driver *driver, const RunInputs *inputs, RunFiles *files, Status *status);

#endif
