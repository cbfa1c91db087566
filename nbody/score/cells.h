/* A histogram as the cells of a posterior. The score is no likelihood, so this goes back to the bins' own values. */
#ifndef NBODY_SCORE_CELLS_H
#define NBODY_SCORE_CELLS_H

#include "common/fit/posterior/cells.h"
#include "nbody/score/score.h"

/* COMPONENT_SHAPE stands for a bin's count and COMPONENT_MASS for the total. For angular momentum, `bin` is the axis.
 */
typedef struct {
    ScoreComponent component;
    size_t bin;
    double offset; /* of its transformation */
} CellSource;

typedef struct {
    const Histogram *data;
    ComponentSet use;
    Cell *cells;
    CellSource *sources;
    size_t count;
    double counted;   /* the data's stars in the bins whose counts are used */
    bool *is_counted; /* for each bin */
    size_t stars;     /* in a run */
    size_t too_thin;  /* the data's values that are left out, since no such model could have the stars for them */
} HistogramCells;

/* For models with that many stars. The data must outlive it. Release it even after a failure. */
bool cells_open(HistogramCells *cells, const Comparison *comparison, size_t stars, Status *status);
void cells_close(HistogramCells *cells);

CellData cells_data(const HistogramCells *cells);

/* NaN where the model has no value. It may be NULL, and then has none. */
void cells_measure(const HistogramCells *cells, const Histogram *model, double *values);

/* Undoes a cell's transformation, to the units of its column; counts become shares of the data's total. */
double cells_restore(const HistogramCells *cells, size_t cell, double value);

#endif
