/* Tiles of one term that are evaluated together. How tiles are grouped into batches never shows in a result. */
#ifndef SEPARATION_QUADRATURE_BATCH_H
#define SEPARATION_QUADRATURE_BATCH_H

#include "kernels/separation/tile.h"

enum {
    TILE_DISTANCES = 2048, /* the most in one tile */
    TILE_DOUBLES = TILE_DISTANCES * DISTANCE_WIDTH + 2 * TILE_SIDE * ANGLE_WIDTH,
    BATCH_TILES = 16384,
    BATCH_DOUBLES = 1 << 18,
};

typedef struct {
    Term term;
    uint64_t serial; /* changes whenever the batch is emptied, so that a rule can tell whether it is in there */
    size_t tile_count, used;
    double samples, budget;
    Tile tiles[BATCH_TILES];
    double sums[BATCH_TILES]; /* what an engine fills in */
    double nodes[BATCH_DOUBLES];
} Batch;

/* Where a rule's nodes are, if `serial` is the batch's. */
typedef struct {
    uint64_t serial;
    uint32_t start, count;
} Placement;

/* `budget` is the number of samples at which it counts as full. */
static inline void batch_clear(Batch *batch, const Term *term, double budget)
{
    batch->term = *term;
    batch->serial++;
    batch->tile_count = batch->used = 0;
    batch->samples = 0.0;
    batch->budget = budget;
}

/* One that is not full has room for any tile with all of its nodes. */
static inline bool batch_is_full(const Batch *batch)
{
    return batch->samples >= batch->budget || batch->tile_count == BATCH_TILES ||
           batch->used + TILE_DOUBLES > BATCH_DOUBLES;
}

static inline size_t node_width(int axis)
{
    return axis == AXIS_DISTANCE ? DISTANCE_WIDTH : ANGLE_WIDTH;
}

/* Makes room for `count` nodes, and returns it. */
static inline double *batch_place(Batch *batch, int axis, size_t count, Placement *placement)
{
    *placement = (Placement){batch->serial, (uint32_t)batch->used, (uint32_t)count};
    batch->used += count * node_width(axis);
    return batch->nodes + placement->start;
}

static inline double tile_samples(const Tile *tile)
{
    return (double)tile->count[AXIS_DISTANCE] * tile->count[AXIS_MU] * tile->count[AXIS_NU];
}

static inline void batch_add(Batch *batch, const Placement rules[AXES])
{
    Tile *tile = &batch->tiles[batch->tile_count++];
    for (int axis = 0; axis < AXES; axis++) {
        tile->start[axis] = rules[axis].start;
        tile->count[axis] = rules[axis].count;
    }
    batch->samples += tile_samples(tile);
}

#endif
