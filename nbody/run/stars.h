/* --bin-stars and --mock-stars. */
#ifndef NBODY_RUN_STARS_H
#define NBODY_RUN_STARS_H

#include "nbody/run/files.h"

bool stars_check_flags(const NbodyOptions *options, const SharedOptions *shared, Status *status);
bool stars_bin(Driver *driver, const NbodyOptions *options, const RunInputs *inputs, Status *status);

/* These two do nothing without --mock-stars. The first reads the flags, and checks the file. */
bool stars_prepare_mock(RunFiles *files, Status *status);
bool stars_write_mock(const RunFiles *files, const Bodies *bodies, Status *status);

#endif
