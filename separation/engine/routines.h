/* The kernels, for one thread of a processor. */
#ifndef SEPARATION_ENGINE_ROUTINES_H
#define SEPARATION_ENGINE_ROUTINES_H

#include "common/cpu/isa.h"
#include "separation/engine/work.h"

typedef struct {
    double (*tile_sum)(const Term *term, const Frame *frame, const double *nodes, const Tile *tile);

    /* For the work's stars from `first`, a multiple of 8, to end - 1. It may go on to the next multiple of 8. */
    void (*star_densities)(const Shape *shape, const StarWork *work, size_t first, size_t end, double *densities);

    /* Fills in the work's sums for one of its blocks. */
    void (*block_scores)(const Shape *shape, const StarWork *work, size_t block, const double *densities);
} EngineRoutines;

LANES_DECLARE(EngineRoutines, stripe_engine_routines);

#endif
