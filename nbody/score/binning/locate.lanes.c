#include "nbody/score/binning/locate.h"

#include "nbody/score/sky.h"

INLINE Mask is_index(Real index, uint32_t count)
{
    return mask_and(real_le(real_of(0.0), index), real_lt(index, real_of((double)count)));
}

INLINE Real bin_of(const Survey *survey, StreamAngles at)
{
    const HistogramParams *params = &survey->params;
    const Real i = real_floor((at.lambda - params->lambda_start) / survey->lambda_width);
    const Real k = real_floor((at.beta - params->beta_start) / survey->beta_width);
    const Mask inside = mask_and(is_index(i, params->lambda_bins), is_index(k, params->beta_bins));
    const double rows = params->beta_bins;
    return real_select(inside, i * rows + k, real_of(params->lambda_bins * rows));
}

INLINE Real3 gather(const Vec3 *const *vectors)
{
    double x[LANES], y[LANES], z[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        x[lane] = vectors[lane]->x;
        y[lane] = vectors[lane]->y;
        z[lane] = vectors[lane]->z;
    }
    return real3(real_load(x), real_load(y), real_load(z));
}

INLINE void keep(const Survey *survey, Quantity quantity, size_t at, Real value)
{
    if (survey->values[quantity])
        real_store(survey->values[quantity] + at, value);
}

static void run(const Survey *shared, size_t first, size_t end)
{
    const Survey survey = *shared; /* a copy, which the stores below cannot alias */
    for (size_t at = first; at < end; at += LANES) {
        const Vec3 *positions[LANES], *velocities[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            positions[lane] = &survey.bodies[survey.light[at + lane]].position;
            velocities[lane] = &survey.bodies[survey.light[at + lane]].velocity;
        }

        const Sight sight = sight_of(&survey.observer, gather(positions));
        const StreamAngles angles = sight_stream_angles(&survey.observer, sight);
        const Real bin = bin_of(&survey, angles);
        for (int lane = 0; lane < LANES; lane++)
            survey.bins[at + (size_t)lane] = (uint32_t)(int32_t)LANE(bin, lane);

        keep(&survey, QUANTITY_BETA, at, angles.beta);
        keep(&survey, QUANTITY_DISTANCE, at, sight.distance);
        if (survey.values[QUANTITY_VLOS])
            keep(&survey, QUANTITY_VLOS, at, sight_vlos(sight, gather(velocities)));
        if (survey.values[QUANTITY_PM_RA]) {
            const ProperMotion motion = sight_proper_motion(&survey.observer, sight, gather(velocities));
            keep(&survey, QUANTITY_PM_RA, at, motion.ra);
            keep(&survey, QUANTITY_PM_DEC, at, motion.dec);
        }
    }
}

const SurveyCode LANES_NAME(survey_code) = {run};
