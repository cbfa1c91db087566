/* milkyway_separation, as the driver takes it. Its options are an Options. */
#ifndef SEPARATION_RUN_PROGRAM_H
#define SEPARATION_RUN_PROGRAM_H

#include "common/driver/driver.h"
#include "separation/run/options.h"

Program separation_program(void);

#endif
