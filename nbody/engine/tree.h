/* Bodies and their tree in the host's memory. */
#ifndef NBODY_ENGINE_TREE_H
#define NBODY_ENGINE_TREE_H

#include <stdatomic.h>

#include "common/base/profile.h"
#include "common/cpu/isa.h"
#include "common/cpu/pool.h"
#include "kernels/nbody/morton.h"
#include "nbody/body.h"
#include "nbody/gravity.h"

/* The sort deals keys into buckets, a chunk of bodies at a time, and then sorts each bucket. */
enum { MAX_BUCKETS = 256, MAX_CHUNKS = 128, SAMPLES_PER_BUCKET = 4 };

enum { LEVEL_MARGIN = 16 };

typedef struct Children Children;

typedef struct {
    TreeRule rule;
    double side;

    /* A step moves the bodies into the `unsorted` arrays, and the sorter sorts them back.
     * For direct summation, which has no tree, each pair is one array and the rest are absent. */
    Point *points, *unsorted_points;
    Motion *motions, *unsorted_motions;

    MortonKey *keys, *spare_keys;
    uint8_t *buckets;                 /* of each unsorted body */
    uint32_t (*tallies)[MAX_BUCKETS]; /* for each chunk */
    int16_t *levels;                  /* of the gap before each sorted body, with LEVEL_MARGIN more at either end */
    Moments *blocks;
    double *dark_blocks; /* for the fast method with three lengths */
    Node *nodes;
    Tensor *tensors;
    Children *child_lists; /* for the fast method */
} Tree;

static inline bool gravity_has_dark_blocks(const Gravity *gravity)
{
    return gravity->method == GRAVITY_FAST && !softening_is_single(gravity->eps2);
}

/* On failure the tree must still be freed. */
bool tree_allocate(Tree *tree, size_t count, const Gravity *gravity, Status *status);
void tree_free(Tree *tree);

static inline bool tree_is_direct(const Tree *tree)
{
    return !tree->nodes;
}

/* Bodies in the records that the engines keep, in the same order. */
void tree_marshal(const Body *bodies, size_t count, Point *points, Motion *motions);

/* How often a root of that side must be doubled to hold the points. False if one is out of reach. */
bool tree_measure(const Point *points, size_t count, double base_side, uint32_t *doublings);

/* The same, for threads that each measure some of the bodies. Start one with its `base_side` alone. */
typedef struct {
    double base_side;
    atomic_uint doublings;
    atomic_bool runaway;
} Reach;

void reach_include(Reach *reach, const Point *points, size_t count);

/* Turns a FAULT_* into the failure that it stands for. True for FAULT_NONE. It names no bodies: when a device meets
 * one, the CPU repeats the steps and does that. */
bool tree_check_fault(uint32_t fault, Status *status);
bool tree_fail_incest(Status *status);

typedef struct {
    void (*sort)(Tree *tree, Pool *pool);
} TreeSorter;
LANES_DECLARE(TreeSorter, tree_sorter);

typedef struct {
    uint32_t (*build)(Tree *tree, Pool *pool); /* from sorted bodies; returns a FAULT_* */
} TreeBuilder;
LANES_DECLARE(TreeBuilder, tree_builder);

#endif
