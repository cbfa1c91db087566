#include "nbody/score/binning/locate.h"

#include "nbody/score/sky.h"

INLINE Mask is_index(Real index, uint32_t count)
{
    return mask_and(real_le(real_of(0.0), index), real_lt(index, real_of((double)count)));
}

INLINE Real bin_of(const Locator *locator, StreamAngles at)
{
    const HistogramParams *params = &locator->params;
    const Real i = real_floor((at.lambda - params->lambda_start) / locator->lambda_width);
    const Real k = real_floor((at.beta - params->beta_start) / locator->beta_width);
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

INLINE void keep(const Locator *locator, Quantity quantity, size_t at, Real value)
{
    if (locator->values[quantity])
        real_store(locator->values[quantity] + at, value);
}

static void run(const Locator *shared, size_t first, size_t end)
{
    const Locator locator = *shared; /* a copy, which the stores below cannot alias */
    for (size_t at = first; at < end; at += LANES) {
        const Vec3 *positions[LANES], *velocities[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            positions[lane] = &locator.bodies[locator.light[at + lane]].position;
            velocities[lane] = &locator.bodies[locator.light[at + lane]].velocity;
        }

        const Sight sight = sight_of(&locator.observer, gather(positions));
        const StreamAngles angles = sight_stream_angles(&locator.observer, sight);
        const Real bin = bin_of(&locator, angles);
        for (int lane = 0; lane < LANES; lane++)
            locator.bins[at + (size_t)lane] = (uint32_t)(int32_t)LANE(bin, lane);

        if (locator.lambdas) {
            real_store(locator.lambdas + at, angles.lambda);
            real_store(locator.betas + at, angles.beta);
        }
        keep(&locator, QUANTITY_BETA, at, angles.beta);
        keep(&locator, QUANTITY_DISTANCE, at, sight.distance);
        if (locator.values[QUANTITY_VLOS])
            keep(&locator, QUANTITY_VLOS, at, sight_vlos(sight, gather(velocities)));
        if (locator.values[QUANTITY_PM_RA] || locator.values[QUANTITY_PM_DEC]) {
            const ProperMotion motion =
                sight_proper_motion(&locator.observer, locator.observer.pole, sight, gather(velocities));
            keep(&locator, QUANTITY_PM_RA, at, motion.ra);
            keep(&locator, QUANTITY_PM_DEC, at, motion.dec);
        }
    }
}

const LocatorCode LANES_NAME(locator_code) = {run};
