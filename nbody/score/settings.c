#include "nbody/score/settings.h"

#include "common/maths/digest.h"
#include "nbody/units.h"

Sun sun_of_astropy(void)
{
    return (Sun){8.122, vec3_scale(KM_PER_SECOND, vec3(12.9, 245.6, 7.78)), GALACTOCENTRIC_ASTROPY};
}

ScoreSettings score_settings_default(void)
{
    ScoreSettings settings = {
        .sun = {.distance = 8.0, .velocity = {10.3, 229.2, 6.9}}, .clipping_rounds = 6.0, .method = SHAPE_EMD};
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++) {
        settings.switches[c] = score_components[c].on;
        settings.clippings[c] = (Clipping){.cut = 2.5, .correction = 1.111};
    }
    return settings;
}

ComponentSet score_settings_use(const ScoreSettings *settings)
{
    ComponentSet use = 0;
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++)
        if (settings->switches[component_of_key(score_components[c].key)])
            use |= 1U << c;
    return use;
}

Clipping score_settings_clipping(const ScoreSettings *settings, ScoreComponent component)
{
    return settings->clippings[component_of_key(score_components[component].cut_key)];
}

bool histogram_params_check(const HistogramParams *params, Status *status)
{
    const uint64_t bins = (uint64_t)params->lambda_bins * params->beta_bins;
    if (bins == 0 || bins > HISTOGRAM_MAX_BINS)
        return fail(status, "a histogram needs from 1 to %d bins, not %lu by %lu", HISTOGRAM_MAX_BINS,
                    (unsigned long)params->lambda_bins, (unsigned long)params->beta_bins);
    return true;
}

bool score_targets_check(const ScoreTargets *targets, Status *status)
{
    if (targets->range_limit_count > targets->range_limits.count)
        return fail(status, "nRange is %lu, but EMDRange holds only %zu numbers",
                    (unsigned long)targets->range_limit_count, targets->range_limits.count);
    for (size_t i = 0; i < targets->range_limit_count; i++)
        if (!isfinite(targets->range_limits.items[i]))
            return fail(status, "entry %zu of EMDRange must be finite", i + 1);
    return (vec3_is_finite(targets->momentum.mean) && vec3_is_finite(targets->momentum.error)) ||
           fail(status, "L and LErr must be finite");
}

uint32_t score_settings_view(const ScoreSettings *settings, const HistogramParams *params)
{
    const Sun sun = settings->sun;
    const double numbers[] = {sun.distance, sun.velocity.x, sun.velocity.y, sun.velocity.z,
                              params->phi,  params->theta,  params->psi,    settings->clipping_rounds};
    Digest digest = {0};
    digest_integer(&digest, sun.convention);
    digest_doubles(&digest, numbers, COUNT_OF(numbers));
    for (const Vec3 *axis = params->frame.axes.rows; params->frame.is_set && axis < params->frame.axes.rows + 3; axis++)
        digest_doubles(&digest, (const double[]){axis->x, axis->y, axis->z}, 3);
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++) {
        if (score_components[c].statistic == STATISTIC_NONE)
            continue;
        const Clipping clipping = score_settings_clipping(settings, c);
        digest_doubles(&digest, (const double[]){clipping.cut, clipping.correction}, 2);
    }
    return (uint32_t)digest.value | 1;
}
