/* The drivers that are registered with the OpenCL loader, which passes over one that is broken without a word. */
#ifndef COMMON_CL_DRIVERS_H
#define COMMON_CL_DRIVERS_H

#include <stddef.h>

#include "common/base/status.h"

/* Fails, naming the driver, if there are more than `skipped` that cannot be loaded. */
bool drivers_all_load(size_t skipped, Status *status);

/* Says why the loader has no platform. It is false, as `fail` is. */
bool drivers_explain_absence(Status *status);

#endif
