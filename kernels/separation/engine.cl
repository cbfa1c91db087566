/* Separation on a device. The model's shape comes as defines: HALO_KIND, STREAMS, MAGNITUDE_NODES and MODFIT.
 * Fitted values are arguments. Work-items beyond the data write zeros, so that every block is whole. */
#include "kernels/separation/star.h"
#include "kernels/separation/tile.h"

/* One work-item for each line of sight, and one block for each tile. */
__kernel void probabilities(__global double *values, __global const Tile *tiles, const uint first, const uint count,
                            __global const double *nodes, const Term term, const Frame frame)
{
    const size_t item = get_global_id(0);
    if (item / BLOCK >= count)
        return;
    const Tile tile = tiles[first + item / BLOCK];
    const uint line = item % BLOCK, across = tile.count[AXIS_NU];
    double value = 0.0;
    if (line < tile.count[AXIS_MU] * across) {
        __global const double *mu = nodes + tile.start[AXIS_MU] + ANGLE_WIDTH * (line / across);
        __global const double *nu = nodes + tile.start[AXIS_NU] + ANGLE_WIDTH * (line % across);
        const Bearing bearing = {mu[0], mu[1], nu[0], nu[1]};
        value = (mu[2] * nu[2]) * line_sum(&term, frame_direction(&frame, bearing), nodes + tile.start[AXIS_DISTANCE],
                                           tile.count[AXIS_DISTANCE]);
    }
    values[item] = value;
}

/* One work-item for each star. Terms marked as kept still have their densities from an earlier model. */
__kernel void star_probabilities(__global double *densities, const uint stride, const uint place,
                                 __global const double *stars, const uint column, const uint first, const uint count,
                                 __global const MagnitudeNode *nodes, __global const Term *terms,
                                 __global const uchar *kept)
{
    const size_t item = get_global_id(0);
    if (item >= count)
        return;
    __global const double *star = stars + first + item;
    const Real3 direction = real3(star[0], star[column], star[2 * (size_t)column]);
    const double r = star[3 * (size_t)column];
    const Selection selection = selection_at(r, MODFIT);
    double weights[MAGNITUDE_NODES];
    star_weights(nodes, MAGNITUDE_NODES, &selection, weights);
#pragma unroll 1
    for (size_t t = 0; t < BACKGROUND_TERMS + STREAMS; t++)
        if (!kept[t]) {
            const Term term = terms[t];
            densities[t * stride + place + item] =
                star_density(&term, direction, r, &selection, nodes, MAGNITUDE_NODES, weights);
        }
}

/* One work-item for each star. Each block of stars yields STREAMS + 2 blocks of scores. */
__kernel void star_scores(__global double *values, __global const double *densities, const uint stride,
                          const uint place, const uint count, const Mixture mixture,
                          __global const MixturePart *components)
{
    const size_t item = get_global_id(0), block = item / BLOCK;
    if (block * BLOCK >= count)
        return;
#pragma unroll 1
    for (uint j = 0; j < STREAMS + 2; j++)
        values[(block * (STREAMS + 2) + j) * BLOCK + item % BLOCK] =
            item < count ? star_score(&mixture, components, STREAMS + 1, j, densities + place + item, stride) : 0.0;
}

/* One work-group, of any size, for each block. */
__kernel void summarization(__global double *sums, const uint first, __global const double *values)
{
    __local double strands[STRANDS];
    values += get_group_id(0) * BLOCK;
    for (size_t strand = get_local_id(0); strand < STRANDS; strand += get_local_size(0)) {
        double sum = 0.0;
        for (size_t i = 0; i < BLOCK / STRANDS; i++)
            sum += values[i * STRANDS + strand];
        strands[strand] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        double own[STRANDS];
        for (int i = 0; i < STRANDS; i++)
            own[i] = strands[i];
        sums[first + get_group_id(0)] = strands_total(own);
    }
}
