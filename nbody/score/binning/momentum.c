#include "nbody/score/binning/momentum.h"

static bool is_in_stream(const Ranges *ranges, const HistogramParams *params, double lambda, double beta)
{
    if (!(params->beta_start <= beta && beta < params->beta_end))
        return false;
    for (size_t r = 0; r < ranges->count; r++) {
        const LambdaRange range = ranges_at(ranges, r);
        if (range.start <= lambda && lambda < range.end)
            return true;
    }
    return false;
}

static size_t take_sample(const MomentumMeter *meter, const Locator *locator, size_t light_count)
{
    size_t count = 0;
    for (size_t i = 0; i < light_count; i++) {
        if (!is_in_stream(&meter->ranges, &locator->params, locator->lambdas[i], locator->betas[i]))
            continue;
        const Body *body = &locator->bodies[locator->light[i]];
        meter->sample[count++] = vec3_cross(body->position, body->velocity);
    }
    return count;
}

/* The error is the standard deviation times `correction`. */
static Momentum statistics_of(const Vec3 *sample, size_t count, double correction)
{
    Vec3 sum = {0}, squares = {0};
    for (size_t i = 0; i < count; i++)
        sum = vec3_add(sum, sample[i]);
    const Vec3 mean = vec3_scale(1.0 / (double)count, sum);
    for (size_t i = 0; i < count; i++) {
        const Vec3 off = vec3_sub(sample[i], mean);
        squares = vec3_add(squares, vec3(off.x * off.x, off.y * off.y, off.z * off.z));
    }
    const Vec3 variance = vec3_scale(1.0 / fmax((double)count - 1.0, 1.0), squares);
    return (Momentum){mean, vec3_scale(correction, vec3(sqrt(variance.x), sqrt(variance.y), sqrt(variance.z)))};
}

static size_t drop_outliers(Vec3 *sample, size_t count, Momentum around, double cut)
{
    const Vec3 most = vec3_scale(cut, around.error);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const Vec3 off = vec3_sub(sample[i], around.mean);
        if (fabs(off.x) < most.x && fabs(off.y) < most.y && fabs(off.z) < most.z)
            sample[kept++] = sample[i];
    }
    return kept;
}

/* Unlike in a bin, an outlier never returns, and the correction scales the deviation and not the variance. */
bool momentum_measure(const MomentumMeter *meter, const Locator *locator, size_t light_count, Momentum *momentum)
{
    size_t count = take_sample(meter, locator, light_count);
    if (count < 2)
        return false;
    *momentum = statistics_of(meter->sample, count, 1.0);
    for (size_t round = 0; (double)round < meter->rounds; round++) {
        const size_t kept = drop_outliers(meter->sample, count, *momentum, meter->clipping.cut);
        if (kept == 0)
            return false;
        if (kept == count && round > 0)
            break;
        count = kept;
        *momentum = statistics_of(meter->sample, count, meter->clipping.correction);
    }
    return true;
}
