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

static double mass_penalty(const Histogram *data, const Histogram *model)
{
    const double data_total = (double)data->total, model_total = used_total(data, model);
    double variance = 0.0;
    for (size_t j = 0; j < histogram_size(data); j++) {
        const double error = data->bins[j].columns[COLUMN_FRACTION].error * data_total;
        variance += data->bins[j].used ? error * error : 0.0;
    }
    const double p = model_total / (double)model->simulated;
    const double difference = data->body_mass * data_total - model->body_mass * model_total;
    const double spread = data->body_mass * data->body_mass * variance +
                          model->body_mass * model->body_mass * model_total * p * (1.0 - p);
    return difference * difference / (2.0 * spread);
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

static double penalty_of(ScoreComponent component, const Histogram *data, const Histogram *model, ShapeMethod method,
                         Emd *emd)
{
    if (!histogram_same_binning(data, model))
        return NAN;
    if (score_components[component].statistic != STATISTIC_NONE)
        return column_penalty(data, model, component);
    assert(component == COMPONENT_SHAPE || component == COMPONENT_MASS);
    if (component == COMPONENT_SHAPE && method != SHAPE_EMD)
        return method_penalty(method, data, model, used_total(data, model));
    if (data->total == 0 || model->total == 0)
        return INFINITY;
    if (!(data->body_mass > 0.0 && model->body_mass > 0.0))
        return NAN;
    return component == COMPONENT_SHAPE ? emd_penalty(emd, model) : mass_penalty(data, model);
}

Score compare_histograms(const Histogram *data, const Histogram *model, ComponentSet use, ShapeMethod method, Emd *emd)
{
    Score score = {0};
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++) {
        if (!component_in_use(c, use))
            continue;
        score.components[c] = maths_canonical(penalty_of(c, data, model, method, emd));
        score.total = maths_canonical(score.total + score.components[c]);
    }
    return score;
}

bool score_compare(const Histogram *data, const Histogram *model, ComponentSet use, Score *score, Status *status)
{
    Emd *emd = emd_new(data, isa_widest(), status);
    if (!emd)
        return false;
    *score = compare_histograms(data, model, use, SHAPE_EMD, emd);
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
    return data->total > 0 && !(data->body_mass > 0.0) ? "the data's massPerParticle is missing or not positive" : NULL;
}

const char *score_why_hopeless(const Histogram *data, const HistogramParams *params, const ScoreSettings *settings)
{
    const char *fault = data_fault(data, params->lambda_bins, params->beta_bins, score_settings_use(settings));
    if (fault)
        return fault;
    if (data->total == 0)
        return "the data's n is missing or 0";
    return settings->method == SHAPE_EMD ? emd_fault(data, data) : NULL;
}

const char *score_why_undefined(const Histogram *data, const Histogram *model, ComponentSet use)
{
    const char *fault = data_fault(data, model->lambda_bins, model->beta_bins, use);
    if (fault)
        return fault;
    if (model->columns < components_columns(use))
        return "the model lacks the columns of a component that is in use";
    if (data->total > 0 && model->total > 0) {
        if (!(model->body_mass > 0.0))
            return "the model's massPerParticle is missing or not positive";
        fault = emd_fault(data, model);
        if (fault)
            return fault;
        if (isnan(mass_penalty(data, model)))
            return "the counts have no usable errors";
    }
    return "the earth mover's distance is above 50 degrees, or a term is not a number";
}
