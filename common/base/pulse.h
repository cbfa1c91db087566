/* Lets long work that cannot be cut into pieces, such as a workunit's set-up, be suspended or abandoned. */
#ifndef COMMON_BASE_PULSE_H
#define COMMON_BASE_PULSE_H

#include "common/base/status.h"

/* All zeros is a pulse that never stops anything. */
typedef struct {
    bool (*beat)(void *context, Status *status);
    void *context;
} Pulse;

/* Call it at least ten times a second; it costs about as much as reading the clock. It waits while the task is
 * suspended. When it fails, give up and pass the failure on. The driver's may be beaten by several threads at once. */
static inline bool pulse_beat(Pulse pulse, Status *status)
{
    return !pulse.beat || pulse.beat(pulse.context, status);
}

#endif
