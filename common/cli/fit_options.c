#include "common/cli/fit_options.h"

#include "common/cli/shared.h"

/* A whole fit may take less than the usual interval. */
enum { CHECKPOINT_SECONDS = 10 };

bool fit_complete_options(SharedOptions *shared, Status *status)
{
    FitOptions *fit = &shared->fit;

    if (fit->method == FIT_NONE && (fit->vary.count > 0 || fit->evaluations > 0))
        return fail(status, "--%s needs --fit local or --fit global, or else --fit posterior",
                    fit->vary.count > 0 ? "vary" : "fit-evaluations");
    if (fit->samples && fit->method != FIT_POSTERIOR)
        return fail(status, "--fit-samples needs --fit posterior");
    if (fit->output && fit->method == FIT_NONE && fit->scan.count == 0 && !fit->points)
        return fail(status, "--fit-output needs --fit or --scan, or else --points");
    if (!fit_is_wanted(fit))
        return (!fit->log && fit->jobs == 0) ||
               fail(status, "--%s needs --fit, --scan or --ensemble, or else --points", fit->log ? "fit-log" : "jobs");
    if (fit->points && (fit->method != FIT_NONE || fit->scan.count > 0 || fit->ensemble > 0))
        return fail(status, "--points lists all the runs to make: leave out --fit, --scan and --ensemble");
    if (shared->estimate)
        return fail(status, "--estimate describes a single evaluation: leave out %s",
                    fit->points ? "--points" : "--fit, --scan and --ensemble");
    fit->log_is_default = !fit->log;
    if (!fit->log)
        fit->log = "fit-log.ecsv";
    if (shared->checkpoint_interval == 0)
        shared->checkpoint_interval = CHECKPOINT_SECONDS;
    shared->progress = true;
    return true;
}
