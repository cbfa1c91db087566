/* The unit of an integral's work, and the order of its sums. Direct and reduced quadrature differ only in the nodes
 * that their tiles name. */
#ifndef KERNELS_SEPARATION_TILE_H
#define KERNELS_SEPARATION_TILE_H

#include "kernels/separation/density.h"

enum { AXIS_DISTANCE, AXIS_MU, AXIS_NU, AXES };

/* A block holds the sums of one tile's lines of sight, or the scores of that many stars. Its total is defined as
 * STRANDS interleaved sums, which are then added pairwise. */
enum { BLOCK = 1024, STRANDS = 32, TILE_SIDE = 32 };

/* The doubles of one node: (R, weight), or (cosine, sine, weight, 0). Both are even, so a device can load pairs. */
enum { DISTANCE_WIDTH = 2, ANGLE_WIDTH = 4 };

#if defined(__OPENCL_VERSION__)
#define NODE_DISTANCE(nodes, i) (((__global const double2 *)(nodes))[i].x)
#define NODE_WEIGHT(nodes, i) (((__global const double2 *)(nodes))[i].y)
#else
#define NODE_DISTANCE(nodes, i) ((nodes)[(i)*DISTANCE_WIDTH])
#define NODE_WEIGHT(nodes, i) ((nodes)[(i)*DISTANCE_WIDTH + 1])
#endif

/* The product of three rules, each a run of nodes in one array of doubles. There are at most TILE_SIDE of each angle,
 * and a multiple of QUAD distances. Line l has mu number l / count[AXIS_NU]. */
typedef struct {
    uint32_t start[AXES], count[AXES];
} Tile;

/* Galactic vectors towards (mu, nu) = (95, 0), (185, 0) and nu = 90 degrees. */
typedef struct {
    Vec3 node, apex, pole;
} Frame;

typedef struct {
    Real cos_mu, sin_mu, cos_nu, sin_nu; /* mu counts from the node */
} Bearing;

INLINE Real3 frame_direction(const Frame *frame, Bearing bearing)
{
    const Real3 equator = real3_add(real3_scale(bearing.cos_mu, real3_of(frame->node)),
                                    real3_scale(bearing.sin_mu, real3_of(frame->apex)));
    const Real3 n = real3_add(real3_scale(bearing.cos_nu, equator), real3_scale(bearing.sin_nu, real3_of(frame->pole)));

    /* The frame is orthonormal to 1e-12, so one Newton step normalises to the last bit. */
    return real3_scale(1.5 - 0.5 * real3_dot(n, n), n);
}

INLINE void start_nodes(TermKind kind, const LineOfSight *sight, GLOBAL const double *nodes, Real *argument)
{
    Real distance[QUAD];
    FOR_QUAD (i)
        distance[i] = real_of(NODE_DISTANCE(nodes, i));
    quad_start(kind, sight, distance, argument);
}

INLINE Real line_sum_of_kind(TermKind kind, const Term *term, const LineOfSight *sight, GLOBAL const double *nodes,
                             uint32_t count)
{
    const Real peak = line_peak(kind, sight);
    if (!mask_any(is_lit(peak)))
        return real_of(0.0);
    Real sum[2] = {real_of(0.0), real_of(0.0)}, weight[QUAD], argument[QUAD], next[QUAD];
    start_nodes(kind, sight, nodes, next);
    for (uint32_t left = count; left > 0; left -= QUAD, nodes += QUAD * DISTANCE_WIDTH) {
        FOR_QUAD (i) {
            argument[i] = next[i];
            weight[i] = real_of(NODE_WEIGHT(nodes, i));
        }
        if (!starts_early(kind))
            start_nodes(kind, sight, nodes, argument);
        else if (left > QUAD)
            start_nodes(kind, sight, nodes + QUAD * DISTANCE_WIDTH, next);
        quad_add(kind, term, argument, weight, sum);
    }
    return line_total(kind, peak, sum);
}

/* The weighted sum over `count` distances in one direction. */
INLINE Real line_sum(const Term *term, Real3 direction, GLOBAL const double *nodes, uint32_t count)
{
    const LineOfSight sight = sight_of(term, direction);
    RETURN_BY_KIND(term, line_sum_of_kind(kind, term, &sight, nodes, count));
}

/* The end of a block's sum. It overwrites the strands. */
INLINE double strands_total(double *strands)
{
    for (int width = STRANDS / 2; width > 0; width /= 2)
        for (int i = 0; i < width; i++)
            strands[i] += strands[i + width];
    return strands[0];
}

#endif
