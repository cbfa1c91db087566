/* milkyway_nbody, as the driver sees it. Its options are an NbodyOptions. */
#ifndef NBODY_RUN_PROGRAM_H
#define NBODY_RUN_PROGRAM_H

#include "common/driver/driver.h"

extern const Program nbody_program;

#endif
