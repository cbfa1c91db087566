#include "nbody/score/ranges.h"

static LambdaRange default_range(const Histogram *data, Rules rules)
{
    const HistogramBin *bins = data->bins;
    if (rules >= RULES_1_95)
        return (LambdaRange){bins[0].lambda, bins[histogram_size(data) - 1].lambda};
    if (data->has_ranges)
        return (LambdaRange){-INFINITY, INFINITY};
    /* The stock client counted bins here as if there were one row of them, and searches rely on its numbers. */
    const double half = histogram_size(data) > 1 ? (bins[1].lambda - bins[0].lambda) / 2.0 : 0.0;
    return (LambdaRange){bins[0].lambda - half, bins[data->lambda_bins - 1].lambda + half};
}

Ranges ranges_choose(const double *model_limits, size_t model_limit_count, const Histogram *data, Rules rules)
{
    if (model_limit_count >= 2)
        return (Ranges){.source = RANGES_OF_MODEL, .count = model_limit_count / 2, .limits = model_limits};
    if (data->range_limit_count >= 2)
        return (Ranges){.source = RANGES_OF_DATA, .count = data->range_limit_count / 2, .limits = data->range_limits};
    return (Ranges){.source = RANGES_BY_DEFAULT, .count = 1, .whole = default_range(data, rules)};
}

/* The stock client reads the data's limits so. Without `volatile`, GCC 12 drops the rounding of a pair of values. */
static double as_single(double value)
{
    const volatile float rounded = (float)value;
    return rounded;
}

LambdaRange ranges_at(const Ranges *ranges, size_t index)
{
    if (ranges->source == RANGES_BY_DEFAULT)
        return ranges->whole;
    const double start = ranges->limits[2 * index], end = ranges->limits[2 * index + 1];
    return ranges->source == RANGES_OF_DATA ? (LambdaRange){as_single(start), as_single(end)}
                                            : (LambdaRange){start, end};
}

double range_counts(LambdaRange range, const Histogram *data, const Histogram *side)
{
    double sum = 0.0;
    for (size_t j = 0; j < histogram_size(data); j++)
        if (range_holds(range, &data->bins[j]))
            sum += round(histogram_count(side, j));
    return sum;
}

double ranges_counts(const Ranges *ranges, const Histogram *data)
{
    double sum = 0.0;
    for (size_t r = 0; r < ranges->count; r++)
        sum += range_counts(ranges_at(ranges, r), data, data);
    return sum;
}

double range_span(LambdaRange range, const Histogram *data)
{
    const HistogramBin *first = NULL, *last = NULL;
    for (const HistogramBin *bin = data->bins; bin < data->bins + histogram_size(data); bin++)
        if (range_holds(range, bin)) {
            first = first ? first : bin;
            last = bin;
        }
    return first ? last->lambda - first->lambda : 0.0;
}
