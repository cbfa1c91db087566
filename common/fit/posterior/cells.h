/* Data as a posterior sees it: numbers with nearly Gaussian errors, for each of which a run gives a value. */
#ifndef COMMON_FIT_POSTERIOR_CELLS_H
#define COMMON_FIT_POSTERIOR_CELLS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double value, error;
    double least_error;  /* of the difference from a run, whatever `error` says */
    bool can_be_missing; /* from a run that has other values */
} Cell;

typedef struct {
    const Cell *items;
    size_t count;
    size_t constraints; /* degrees of freedom that are lost already, as by scaling each run to the data's total */
    double sampling;    /* the variance that a run's own counting gives a cell, over the data's */
} CellData;

/* What a cell adds to chi squared where the model has no value. */
#define UNMEASURED_CHI_SQUARED 25.0

#endif
