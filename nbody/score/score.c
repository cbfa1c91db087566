#include "nbody/score/score.h"

#include <assert.h>

#include "common/maths/maths.h"
#include "nbody/score/methods.h"

/* The model's count, less what falls in bins that the data does not use. */
static double used_total(const Histogram *data, const Histogram *model)
{
    double total = (double)model->total;
    for (size_t j = 0; j < histogram_size(data); j++)
        if (!data->bins[j].used)
            total -= round(histogram_count(model, j));
    return total;
}

/* Of the data's count in one bin. */
static double count_variance(const Histogram *data, size_t bin)
{
    const double error = data->bins[bin].columns[COLUMN_FRACTION].error * (double)data->total;
    return error * error;
}

static double mass_term(const Histogram *data, double data_count, double variance, const Histogram *model,
                        double model_count)
{
    const double p = model_count / (double)model->simulated;
    const double difference = data->body_mass * data_count - model->body_mass * model_count;
    const double spread = data->body_mass * data->body_mass * variance +
                          model->body_mass * model->body_mass * model_count * p * (1.0 - p);
    return difference * difference / (2.0 * spread);
}

static double mass_penalty(const Comparison *comparison, const Histogram *model)
{
    const Histogram *data = comparison->data;
    double variance = 0.0, sum = 0.0;
    if (comparison->rules < RULES_1_97) {
        for (size_t j = 0; j < histogram_size(data); j++)
            variance += data->bins[j].used ? count_variance(data, j) : 0.0;
        return mass_term(data, (double)data->total, variance, model, used_total(data, model));
    }
    /* The variance grows from range to range, as in the stock client. */
    for (size_t r = 0; r < comparison->ranges.count; r++) {
        const LambdaRange range = ranges_at(&comparison->ranges, r);
        for (size_t j = 0; j < histogram_size(data); j++)
            variance += range_holds(range, &data->bins[j]) ? count_variance(data, j) : 0.0;
        sum += mass_term(data, range_counts(range, data, data), variance, model, range_counts(range, data, model));
    }
    return sum;
}

bool score_lacks_momentum_error(const Comparison *comparison)
{
    const Vec3 error = comparison->target.error;
    return component_in_use(COMPONENT_MOMENTUM, comparison->use) &&
           (error.x == 0.0 || error.y == 0.0 || error.z == 0.0);
}

static double momentum_penalty(const Comparison *comparison, const Histogram *model)
{
    if (!model->has_momentum)
        return NAN;
    if (score_lacks_momentum_error(comparison))
        return INFINITY;
    const Vec3 miss = vec3_sub(comparison->target.mean, model->momentum.mean), error = comparison->target.error;
    const Vec3 deviations = vec3(miss.x / error.x, miss.y / error.y, miss.z / error.z);
    return vec3_dot(deviations, deviations) / 2.0;
}

Measure score_model_measure(const Histogram *data, const Histogram *model, ScoreComponent component, size_t bin)
{
    const unsigned column = score_components[component].column.place;
    if (!score_components[component].smoothed || data->smoothing < 2)
        return model->bins[bin].columns[column];

    const uint64_t reach = (uint64_t)(data->smoothing - 1) / 2;
    double count = 0.0, sum = 0.0, variance = 0.0;
    for (uint64_t j = bin > reach ? bin - reach : 0; j <= bin + reach && j < histogram_size(model); j++) {
        const Measure near = model->bins[j].columns[column];
        if (near.error > 0.0) {
            count += 1.0;
            sum += near.value;
            variance += near.error * near.error;
        }
    }
    return count > 0.0 ? (Measure){sum / count, sqrt(variance) / count} : (Measure){0.0, -1.0};
}

static double column_penalty(const Histogram *data, const Histogram *model, ScoreComponent component)
{
    const unsigned column = score_components[component].column.place;
    if (column >= data->columns || column >= model->columns)
        return NAN;
    double sum = 0.0;
    for (size_t j = 0; j < histogram_size(data); j++) {
        const Measure seen = data->bins[j].columns[column];
        if (!data->bins[j].used || !(seen.error > 0.0))
            continue;
        const Measure made = score_model_measure(data, model, component, j);
        const double miss = seen.value - made.value;
        sum +=
            made.error > 0.0 ? miss * miss / (seen.error * seen.error + made.error * made.error) : MISSING_CHI_SQUARED;
    }
    return sum / 2.0;
}

static double penalty_of(ScoreComponent component, const Comparison *comparison, const Histogram *model, Emd *emd)
{
    const Histogram *data = comparison->data;
    if (!histogram_same_binning(data, model))
        return NAN;
    if (score_components[component].statistic != STATISTIC_NONE)
        return column_penalty(data, model, component);
    if (component == COMPONENT_MOMENTUM)
        return momentum_penalty(comparison, model);
    assert(component == COMPONENT_SHAPE || component == COMPONENT_MASS);
    if (component == COMPONENT_SHAPE && comparison->method != SHAPE_EMD)
        return method_penalty(comparison->method, data, model, used_total(data, model));
    if (data->total == 0 || model->total == 0)
        return INFINITY;
    if (component_in_use(COMPONENT_MASS, comparison->use) && !(data->body_mass > 0.0 && model->body_mass > 0.0))
        return NAN;
    return component == COMPONENT_SHAPE ? emd_penalty(emd, comparison, model) : mass_penalty(comparison, model);
}

Score compare_histograms(const Comparison *comparison, const Histogram *model, Emd *emd)
{
    Score score = {0};
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++) {
        if (!component_in_use(c, comparison->use))
            continue;
        score.components[c] = maths_canonical(penalty_of(c, comparison, model, emd));
        score.total = maths_canonical(score.total + score.components[c]);
    }
    return score;
}

bool score_compare(const Comparison *comparison, const Histogram *model, Score *score, Status *status)
{
    Emd *emd = emd_new(histogram_size(comparison->data), isa_widest(), status);
    if (!emd)
        return false;
    *score = compare_histograms(comparison, model, emd);
    emd_free(emd);
    return true;
}

/* What leaves the score undefined whatever a model with such bins holds. */
static const char *data_fault(const Histogram *data, uint32_t lambda_bins, uint32_t beta_bins, ComponentSet use)
{
    if (data->lambda_bins != lambda_bins || data->beta_bins != beta_bins)
        return "the data and the model differ in lambdaBins or betaBins";
    if (data->columns < components_columns(use))
        return "the data lacks the columns of a component that is in use";
    if (component_in_use(COMPONENT_MASS, use) && data->total > 0 && !(data->body_mass > 0.0))
        return "the data's massPerParticle is missing or not positive; bin its stars with --stream-mass, or set "
               "useMass = false";
    return NULL;
}

const char *score_why_hopeless(const Comparison *comparison, const HistogramParams *params)
{
    const Histogram *data = comparison->data;
    const char *fault = data_fault(data, params->lambda_bins, params->beta_bins, comparison->use);
    if (fault)
        return fault;
    if (data->total == 0 && components_count_stars(comparison->use))
        return "the data's n is missing or 0";
    if (score_lacks_momentum_error(comparison))
        return "useMomentum needs an L and an LErr with no 0 in it, from the workunit or the data";
    return comparison->method == SHAPE_EMD && component_in_use(COMPONENT_SHAPE, comparison->use)
               ? emd_fault(comparison, data)
               : NULL;
}

const char *score_why_undefined(const Comparison *comparison, const Histogram *model)
{
    const Histogram *data = comparison->data;
    const ComponentSet use = comparison->use;
    const char *fault = data_fault(data, model->lambda_bins, model->beta_bins, use);
    if (fault)
        return fault;
    if (model->columns < components_columns(use))
        return "the model lacks the columns of a component that is in use";
    if (data->total > 0 && model->total > 0) {
        if (!(model->body_mass > 0.0))
            return "the model's massPerParticle is missing or not positive";
        fault = emd_fault(comparison, model);
        if (fault)
            return fault;
        if (isnan(mass_penalty(comparison, model)))
            return "the counts have no usable errors";
    }
    if (component_in_use(COMPONENT_MOMENTUM, use) && !model->has_momentum)
        return "no light body is left to take the angular momentum of";
    return comparison->rules < RULES_1_97
               ? "the earth mover's distance is above 50 degrees, or a term is not a number"
               : "the earth mover's distance is above the length of its range, or a term is not a number";
}
