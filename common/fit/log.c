#include "common/fit/log.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"

/* A row of the history, after its number. */
static const EcsvColumn leading_columns[1 + ROW_VALUES] = {
    {"evaluation", NULL, "its number, from 1", true},
    [1 + ROW_SCORE] = {"likelihood", NULL, "as in the tag search_likelihood, or nan if it is undefined", false},
    [1 + ROW_STAGE] = {"stage", NULL, "0 search, 1 errors, 2 scan, 3 ensemble, 4 points", true},
    [1 + ROW_SEED] = {"seed", NULL, "0 if nothing is drawn at random", true},
};

void fit_log_columns(const FitPlan *plan, EcsvColumn *columns)
{
    memcpy(columns, leading_columns, sizeof leading_columns);
    for (size_t i = 0; i < plan->parameter_count; i++)
        columns[COUNT_OF(leading_columns) + i] =
            (EcsvColumn){plan->parameters[i].name, plan->parameters[i].unit, NULL, false};
}

bool fit_log_open(FitLog *log, Output output, const FitPlan *plan, Provenance provenance, Status *status)
{
    const size_t count = COUNT_OF(leading_columns) + plan->parameter_count;

    *log = (FitLog){.output = output};
    if (!(log->columns = array_new(count, sizeof(EcsvColumn), "columns", status)) ||
        !(log->row = array_new(count, sizeof(double), "columns", status)))
        return false;
    fit_log_columns(plan, log->columns);
    log->table = (EcsvTable){.columns = log->columns, .column_count = count, .provenance = provenance};
    ecsv_write_header(log->output.file, &log->table);
    return true;
}

void fit_log_update(FitLog *log, const History *history)
{
    if (!log->output.file || log->error)
        return;
    while (log->written < history->count) {
        memcpy(log->row + 1, history_row(history, log->written), history_asked_width(history) * sizeof(double));
        log->row[0] = (double)++log->written;
        ecsv_write_row(log->output.file, &log->table, log->row);
    }
    if (fflush(log->output.file) != 0 || ferror(log->output.file))
        log->error = errno ? errno : EIO;
}

bool fit_log_close(FitLog *log, Status *status)
{
    errno = log->error;
    const bool ok = !log->output.file || output_close(&log->output, status);
    free(log->columns);
    free(log->row);
    *log = (FitLog){0};
    return ok;
}
