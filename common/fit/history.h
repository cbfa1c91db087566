/* Every evaluation so far, in order. It is all that a search needs to find its way back to where it was. */
#ifndef COMMON_FIT_HISTORY_H
#define COMMON_FIT_HISTORY_H

#include "common/checkpoint/checkpoint.h"

/* In the order in which they come. Logs and checkpoints hold these numbers. */
typedef enum { STAGE_SEARCH, STAGE_ERRORS, STAGE_SCAN, STAGE_ENSEMBLE, STAGE_POINTS, STAGE_COUNT } Stage;

/* A row of doubles. The search parameters come next, and then any cells. */
enum { ROW_SCORE, ROW_STAGE, ROW_SEED, ROW_VALUES };

/* Start one with its width and cells alone. */
typedef struct {
    size_t width; /* of a row */
    size_t cells; /* how many of those are a posterior's cells, which belong to the answer as the score does */
    double *rows;
    size_t count, capacity;
} History;

static inline const double *history_row(const History *history, size_t index)
{
    return history->rows + index * history->width;
}

/* The part of a row that says what was asked. */
static inline size_t history_asked_width(const History *history)
{
    return history->width - history->cells;
}

bool history_add(History *history, const double *row, Status *status);
void history_remove(History *history, size_t index); /* the last row takes its place */
void history_free(History *history);

/* Whether the two ask for the same evaluation, whatever their scores. */
bool history_asks_alike(const History *history, const double *a, const double *b);

/* The first row from `from` on that asks what `row` does, whatever its score; else the count. */
size_t history_find(const History *history, size_t from, const double *row);

/* The earliest of the best rows of that stage before `end`; NULL if none has a defined score. */
const double *history_best(const History *history, Stage stage, size_t end);

/* Rejects a row that no run could have written. */
void history_check_row(const History *history, const double *row, Checkpoint *checkpoint);

/* As two fields with those names. */
bool history_checkpoint(History *history, const char *count_name, const char *rows_name, Checkpoint *checkpoint,
                        Status *status);

#endif
