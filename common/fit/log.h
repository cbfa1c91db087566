/* The history as an ECSV file that grows as the run goes. A checkpoint has the same rows, so it is simply written
 * anew on resuming. */
#ifndef COMMON_FIT_LOG_H
#define COMMON_FIT_LOG_H

#include "common/base/output.h"
#include "common/fit/history.h"
#include "common/fit/plan.h"
#include "common/text/ecsv.h"

/* Start one as `FitLog log = {0}`. */
typedef struct {
    Output output;
    EcsvTable table;
    EcsvColumn *columns;
    double *row;
    size_t written;
    int error; /* errno at the first failed write */
} FitLog;

/* A row's number, and then the part of it that the history has before any cells. */
void fit_log_columns(const FitPlan *plan, EcsvColumn *columns);

/* Takes over an output from output_open_log. Close it even after a failure. One that was never opened does nothing. */
bool fit_log_open(FitLog *log, Output output, const FitPlan *plan, Provenance provenance, Status *status);

/* Adds the rows that it lacks. A failure does not cost the fit: fit_log_close tells. */
void fit_log_update(FitLog *log, const History *history);
bool fit_log_close(FitLog *log, Status *status);

#endif
