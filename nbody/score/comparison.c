#include "nbody/score/comparison.h"

/* A workunit's `L` counts if some component is larger than this. */
#define LEAST_MOMENTUM 1e-5

Comparison comparison_of_run(const Histogram *data, const ScoreSettings *settings, const ScoreTargets *targets)
{
    const Vec3 own = targets->momentum.mean;
    const bool has_own = fmax(fabs(own.x), fmax(fabs(own.y), fabs(own.z))) > LEAST_MOMENTUM;
    return (Comparison){
        .data = data,
        .use = score_settings_use(settings),
        .method = settings->method,
        .rules = settings->rules,
        .ranges = ranges_choose(targets->range_limits.items, targets->range_limit_count, data, settings->rules),
        .target = has_own ? targets->momentum : data->momentum,
    };
}

Comparison comparison_of_files(const Histogram *data, const Histogram *model, ComponentSet use, Rules rules)
{
    const size_t model_limit_count = rules >= RULES_1_95 ? model->range_limit_count : 0;
    return (Comparison){
        .data = data,
        .use = use,
        .method = SHAPE_EMD,
        .rules = rules,
        .ranges = ranges_choose(model->range_limits, model_limit_count, data, rules),
        .target = data->momentum,
    };
}
