/* The nodes and weights that define an area's sum along one axis. They stand in rows, each ascending: an angle has one
 * row, and distance has one for each node of the convolution. Nodes are made when they are asked for. */
#ifndef SEPARATION_QUADRATURE_AXIS_H
#define SEPARATION_QUADRATURE_AXIS_H

#include "common/cpu/isa.h"
#include "common/maths/maths.h"
#include "separation/model/model.h"
#include "separation/model/sky.h"

typedef struct {
    double r, weight, steepness;
} DistanceShell;

typedef struct {
    int kind; /* AXIS_DISTANCE, AXIS_MU or AXIS_NU */
    uint32_t rows, steps;
    double start, step;    /* of an angle, in degrees */
    double width;          /* the weight of an angle's cell, on the stripe's equator */
    DistanceShell *shells; /* one for each step in magnitude */
    const Convolution *convolution;
    Isa isa;
} Axis;

/* Consecutive nodes of one row. */
typedef struct {
    uint32_t row, first, count;
} NodeRun;

/* The convolution must outlive the axis. axis_free is harmless on a zeroed Axis. */
bool axis_init(Axis *axis, int kind, Range range, const Convolution *convolution, Isa isa, Status *status);
void axis_free(Axis *axis);

/* In kpc, or in radians from the frame's node or equator. */
static inline double axis_position(const Axis *axis, uint32_t row, uint32_t index)
{
    if (axis->kind == AXIS_DISTANCE)
        return axis->shells[index].r * axis->convolution->nodes[row].ratio;
    return maths_radians(axis->start + (index + 0.5) * axis->step);
}

/* Writes the nodes of runs whose rows ascend. Each array needs room for AXIS_SLACK more, which it may overwrite. */
enum { AXIS_SLACK = 32 };
void axis_read(const Axis *axis, const NodeRun *runs, size_t run_count, double *positions, double *weights);

/* How many nodes the kernels get for `count`, and those nodes in the kernels' form. */
size_t axis_packed_count(const Axis *axis, size_t count);
void axis_pack(const Axis *axis, const double *positions, const double *weights, size_t count, double *out);

#endif
