/* The arithmetic of a sketch. Each lane takes a line of sight of its own, so the number of lanes never shows. */
#ifndef SEPARATION_FIT_CELLS_H
#define SEPARATION_FIT_CELLS_H

#include "common/cpu/isa.h"
#include "kernels/separation/density.h"

enum {
    SKETCH_MUS = 64,
    SKETCH_NUS = 2, /* the fewest that tell which way a stream leans out of the stripe */
    SKETCH_LINES = SKETCH_MUS * SKETCH_NUS,
    SKETCH_BINS = 32,   /* of apparent magnitude */
    SKETCH_SHELLS = 48, /* of true distance, each with QUAD samples */
};

typedef struct {
    double at[SKETCH_BINS][SKETCH_LINES];
} Cells;

typedef struct {
    double x[SKETCH_LINES], y[SKETCH_LINES], z[SKETCH_LINES];
    double distances[SKETCH_SHELLS][QUAD], sample_weights[QUAD];

    /* The stars that a unit density in a shell puts into a bin. Shells outside first to end - 1 put none there. */
    double transfer[SKETCH_BINS][SKETCH_SHELLS];
    size_t first[SKETCH_BINS], end[SKETCH_BINS];

    Cells exposure; /* the part of each cell that no cut hides */
} CellGrid;

typedef struct {
    /* A term's stars in each cell, up to a factor that all terms share. It returns their sum. */
    double (*predict)(const CellGrid *grid, const Term *term, Cells *out);

    /* The sum of counts times the natural logarithm of the predictions' weighted sum. */
    double (*compare)(const Cells *counts, const Cells *predictions, const double *weights, size_t count);
} CellRoutines;

LANES_DECLARE(CellRoutines, cell_routines);

#endif
