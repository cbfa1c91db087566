/* The kernels' arguments that go together. nbody/engine/opencl/device.c passes each group with a macro of its own. */
#ifndef KERNELS_NBODY_DEVICE_ARGUMENTS_H
#define KERNELS_NBODY_DEVICE_ARGUMENTS_H

#include "kernels/nbody/fast/terms.h"
#include "kernels/nbody/leapfrog.h"

/* `access` is `const` or nothing. Without a tree, the moved bodies are the same buffers as the sorted ones. */
#define SORTED_BODIES(access) GLOBAL access Point *points, GLOBAL access Motion *motions
#define MOVED_BODIES(access) GLOBAL access Point *moved_points, GLOBAL access Motion *moved_motions
#define BLOCK_BUFFERS GLOBAL Moments *blocks, GLOBAL double *dark_blocks
#define TREE_BUFFERS(access)                                                                                           \
    GLOBAL access Node *restrict nodes, GLOBAL access Tensor *restrict tensors,                                        \
        GLOBAL access Children *restrict child_lists
#define PULL_BUFFERS(access)                                                                                           \
    GLOBAL access Vec3 *accelerations, GLOBAL access double *omegas /* null without WITH_OMEGA */
#define FIELD_BUFFERS GLOBAL const FieldModel *model, GLOBAL const double *tables

/* What one launch of `advance` does: it ends one step, begins the next, or both. */
typedef struct {
    Outside outside;
    Kick closing, opening;
    uint32_t ends, begins, has_tree, tick;
} Advance;

#endif
