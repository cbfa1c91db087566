/* The program's main mode: one simulation, under the driver, with its files. */
#ifndef NBODY_RUN_JOB_H
#define NBODY_RUN_JOB_H

#include "nbody/run/files.h"

bool job_simulate(Driver *driver, const RunInputs *inputs, RunFiles *files, Status *status);

#endif
