/* What lets a caller budget and interrupt the long computations of a workunit's set-up. Each takes a pulse, and has a
 * function NAME_cost in the units of nbody/field/field.h. That is cheap and takes any arguments: it is 0 for those
 * that the computation will refuse. */
#ifndef NBODY_MODEL_WORK_H
#define NBODY_MODEL_WORK_H

#include <stddef.h>

#include "common/base/pulse.h"

/* Beyond this a loop would take days, and soon its clock would stop advancing. */
#define WORK_MAX_STEPS 1e12

/* For a loop whose rounds take a microsecond or so. */
static inline bool work_goes_on(Pulse pulse, size_t round, Status *status)
{
    return round % 2048 != 2047 || pulse_beat(pulse, status);
}

#endif
