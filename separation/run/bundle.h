/* The usual run: every set of a workunit is scored in turn, as one job that can be saved between any two pieces. */
#ifndef SEPARATION_RUN_BUNDLE_H
#define SEPARATION_RUN_BUNDLE_H

#include "common/driver/driver.h"
#include "separation/run/workunit.h"

bool bundle_check_outputs(Driver *driver, const Options *options, Status *status);
bool bundle_run(Driver *driver, const Options *options, StripeWorkunit *workunit, Status *status);
Estimate bundle_estimate(const Options *options, const StripeWorkunit *workunit);

#endif
