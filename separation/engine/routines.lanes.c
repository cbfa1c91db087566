/* Each lane takes a line of sight or a star of its own, so the number of lanes never shows in a sum. */
#include "separation/engine/routines.h"

#include "common/base/array.h"

static double block_total(const double *values, size_t count)
{
    double strands[STRANDS] = {0.0};
    for (size_t i = 0; i < count; i++)
        strands[i % STRANDS] += values[i];
    return strands_total(strands);
}

static double tile_sum(const Term *term, const Frame *frame, const double *nodes, const Tile *tile)
{
    double cos_mu[BLOCK], sin_mu[BLOCK], cos_nu[BLOCK], sin_nu[BLOCK], values[BLOCK];
    const size_t across = tile->count[AXIS_NU], lines = tile->count[AXIS_MU] * across;
    const double *mu = nodes + tile->start[AXIS_MU], *const first_nu = nodes + tile->start[AXIS_NU], *nu = first_nu;
    for (size_t line = 0, end = pieces_of(lines, LANES) * LANES; line < end; line++) {
        cos_mu[line] = mu[0];
        sin_mu[line] = mu[1];
        cos_nu[line] = nu[0];
        sin_nu[line] = nu[1];
        values[line] = mu[2] * nu[2];
        if (line + 1 < lines && (nu += ANGLE_WIDTH) == first_nu + across * ANGLE_WIDTH) {
            nu = first_nu;
            mu += ANGLE_WIDTH;
        }
    }
    for (size_t line = 0; line < lines; line += LANES) {
        const Bearing bearing = {real_load(cos_mu + line), real_load(sin_mu + line), real_load(cos_nu + line),
                                 real_load(sin_nu + line)};
        const Real sum = line_sum(term, frame_direction(frame, bearing), nodes + tile->start[AXIS_DISTANCE],
                                  tile->count[AXIS_DISTANCE]);
        real_store(values + line, real_load(values + line) * sum);
    }
    return block_total(values, lines);
}

static void star_densities(const Shape *shape, const StarWork *work, size_t first, size_t end, double *densities)
{
    const Convolution *convolution = &shape->convolution;
    const size_t column = work->stars->stride;
    for (size_t i = first; i < end; i += LANES) {
        const double *star = work->stars->data + work->first + i;
        const Real3 direction = real3(real_load(star + STAR_X * column), real_load(star + STAR_Y * column),
                                      real_load(star + STAR_Z * column));
        const Real r = real_load(star + STAR_R * column);
        const Selection selection = selection_at(r, convolution->modfit);
        Real weights[MAX_CONVOLVE];
        star_weights(convolution->nodes, convolution->padded_count, &selection, weights);
        for (size_t t = 0; t < shape_term_count(shape); t++)
            if (!work->kept || !work->kept[t])
                real_store(densities + t * work->stride + work->place + i,
                           star_density(&work->prediction.terms[t], direction, r, &selection, convolution->nodes,
                                        convolution->padded_count, weights));
    }
}

static void block_scores(const Shape *shape, const StarWork *work, size_t block, const double *densities)
{
    const size_t count = size_min(BLOCK, work->count - block * BLOCK), scores = shape_score_count(shape);
    const Prediction *prediction = &work->prediction;
    densities += work->place + block * BLOCK;
    for (size_t j = 0; j < scores; j++) {
        double values[BLOCK];
        for (size_t i = 0; i < count; i += LANES)
            real_store(values + i, star_score(&prediction->mixture, prediction->components, (uint32_t)scores - 1,
                                              (uint32_t)j, densities + i, work->stride));
        work->sums[block * scores + j] = block_total(values, count);
    }
}

const EngineRoutines LANES_NAME(stripe_engine_routines) = {tile_sum, star_densities, block_scores};
