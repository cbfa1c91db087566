#include "nbody/score/settings.h"

ScoreSettings score_settings_default(void)
{
    const Clipping usual = {.cut = 2.5, .correction = 1.111};
    return (ScoreSettings){
        .sun = {.distance = 8.0, .velocity = {10.3, 229.2, 6.9}},
        .use = {.beta_dispersion = true},
        .beta = usual,
        .vlos = usual,
        .distance = usual,
        .proper_motion = usual,
        .clipping_rounds = 6.0,
        .method = SHAPE_EMD,
    };
}

bool histogram_params_check(const HistogramParams *params, Status *status)
{
    const uint64_t bins = (uint64_t)params->lambda_bins * params->beta_bins;
    if (bins == 0 || bins > HISTOGRAM_MAX_BINS)
        return fail(status, "a histogram needs from 1 to %d bins, not %lu by %lu", HISTOGRAM_MAX_BINS,
                    (unsigned long)params->lambda_bins, (unsigned long)params->beta_bins);
    return true;
}
