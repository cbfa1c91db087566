/* Work that beats the pulse stops by itself. This thread sees to the rest, such as a solver, a kernel's compiler or a
 * write to a full pipe: once a stop has been asked for and the time allowed has passed, it ends the process. */
#ifndef COMMON_DRIVER_WATCHDOG_H
#define COMMON_DRIVER_WATCHDOG_H

#include <stdbool.h>

typedef struct Watchdog Watchdog;

/* Both callbacks run on its thread. `give_up` must not return. NULL if there is no thread to be had. */
Watchdog *watchdog_start(bool (*is_stopping)(void *context), void (*give_up)(void *context), void *context);

/* These take NULL too. */
void watchdog_end(Watchdog *watchdog);

/* Begins a phase that may go on for that long after a request to stop. At first that is no time. */
void watchdog_allow(Watchdog *watchdog, double seconds);

#endif
