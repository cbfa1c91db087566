/* The arithmetic of a surrogate. Each lane takes a line of sight of its own, so the number of lanes never shows. */
#ifndef SEPARATION_FIT_CELLS_H
#define SEPARATION_FIT_CELLS_H

#include "common/cpu/isa.h"
#include "kernels/separation/density.h"

enum {
    SURROGATE_MUS = 64,
    SURROGATE_NUS = 2, /* the fewest that tell which way a stream leans out of the stripe */
    SURROGATE_LINES = SURROGATE_MUS * SURROGATE_NUS,
    SURROGATE_BINS = 32,   /* of apparent magnitude */
    SURROGATE_SHELLS = 48, /* of true distance, each with QUAD samples */
};

typedef struct {
    double at[SURROGATE_BINS][SURROGATE_LINES];
} Cells;

typedef struct {
    double x[SURROGATE_LINES], y[SURROGATE_LINES], z[SURROGATE_LINES];
    double distances[SURROGATE_SHELLS][QUAD], sample_weights[QUAD];

    /* The stars that a unit density in a shell puts into a bin. Shells outside first to end - 1 put none there. */
    double transfer[SURROGATE_BINS][SURROGATE_SHELLS];
    size_t first[SURROGATE_BINS], end[SURROGATE_BINS];

    Cells exposure; /* the part of each cell that no cut hides */
} CellMesh;

typedef struct {
    /* A term's stars in each cell, up to a factor that all terms share. It returns their sum. */
    double (*predict)(const CellMesh *mesh, const Term *term, Cells *out);

    /* The sum of counts times the natural logarithm of the predictions' weighted sum. */
    double (*compare)(const Cells *counts, const Cells *predictions, const double *weights, size_t count);
} CellRoutines;

LANES_DECLARE(CellRoutines, cell_routines);

#endif
