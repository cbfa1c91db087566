#include "common/fit/history.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/cli/fit_options.h"
#include "common/fit/space.h"

static bool reserve(History *history, size_t count, Status *status)
{
    double *rows = array_grow(history->rows, &history->capacity, size_max(count, 1), history->width * sizeof *rows,
                              "evaluations", status);
    if (rows)
        history->rows = rows;
    return rows != NULL;
}

bool history_add(History *history, const double *row, Status *status)
{
    if (!reserve(history, history->count + 1, status))
        return false;
    memcpy(history->rows + history->count++ * history->width, row, history->width * sizeof *row);
    return true;
}

void history_remove(History *history, size_t index)
{
    memmove(history->rows + index * history->width, history_row(history, --history->count),
            history->width * sizeof(double));
}

void history_free(History *history)
{
    free(history->rows);
    *history = (History){.width = history->width, .cells = history->cells};
}

bool history_asks_alike(const History *history, const double *a, const double *b)
{
    const size_t size = (history_asked_width(history) - ROW_STAGE) * sizeof *a;
    return memcmp(a + ROW_STAGE, b + ROW_STAGE, size) == 0;
}

size_t history_find(const History *history, size_t from, const double *row)
{
    while (from < history->count && !history_asks_alike(history, history_row(history, from), row))
        from++;
    return from;
}

const double *history_best(const History *history, Stage stage, size_t end)
{
    const double *best = NULL;
    for (size_t i = 0; i < end; i++) {
        const double *row = history_row(history, i);
        if (row[ROW_STAGE] == (double)stage && score_is_better(row[ROW_SCORE], best ? best[ROW_SCORE] : NAN))
            best = row;
    }
    return best;
}

void history_check_row(const History *history, const double *row, Checkpoint *checkpoint)
{
    bool sound = row[ROW_STAGE] >= 0 && row[ROW_STAGE] < (double)STAGE_COUNT && row[ROW_SEED] >= 0 &&
                 row[ROW_SEED] <= UINT32_MAX;
    for (size_t i = ROW_VALUES; i < history_asked_width(history); i++)
        sound = sound && isfinite(row[i]);
    if (!sound)
        checkpoint_reject(checkpoint, "one of its evaluations is out of range");
}

bool history_checkpoint(History *history, const char *count_name, const char *rows_name, Checkpoint *checkpoint,
                        Status *status)
{
    size_t count = history->count;

    checkpoint_size(checkpoint, count_name, &count, (size_t)STAGE_COUNT * FIT_MAX_EVALUATIONS);
    if (!checkpoint_ok(checkpoint, status) || !reserve(history, count, status))
        return false;
    checkpoint_doubles(checkpoint, rows_name, history->rows, count * history->width);
    if (!checkpoint_ok(checkpoint, status))
        return false;
    while (history->count < count)
        history_check_row(history, history_row(history, history->count++), checkpoint);
    return checkpoint_ok(checkpoint, status);
}
