/* --fit and --scan for a stripe. */
#ifndef SEPARATION_RUN_FIT_H
#define SEPARATION_RUN_FIT_H

#include "common/driver/driver.h"
#include "separation/run/workunit.h"

/* The workunit has its stars. Its one set of parameters becomes the best. */
bool separation_fit(Driver *driver, const Options *options, StripeWorkunit *workunit, Status *status);

#endif
