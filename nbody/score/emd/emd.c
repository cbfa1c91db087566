#include "nbody/score/emd/emd.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "nbody/score/emd/transport.h"

struct Emd {
    Transport *transport;
    Pile *data_piles, *model_piles;
};

Emd *emd_new(size_t bins, Isa isa, Status *status)
{
    Emd *emd = array_new(1, sizeof *emd, "transport problem", status);
    if (emd && (emd->transport = transport_new(bins, isa, status)) &&
        (emd->data_piles = array_new(bins, sizeof(Pile), "bins to compare", status)) &&
        (emd->model_piles = array_new(bins, sizeof(Pile), "bins to compare", status)))
        return emd;
    emd_free(emd);
    return NULL;
}

void emd_free(Emd *emd)
{
    if (!emd)
        return;
    transport_free(emd->transport);
    free(emd->data_piles);
    free(emd->model_piles);
    free(emd);
}

const char *emd_fault(const Comparison *comparison, const Histogram *model)
{
    const Histogram *data = comparison->data;
    if (data->range_limit_count % 2 != 0)
        return "EMDRange has an odd number of limits";
    for (size_t r = 0; r < comparison->ranges.count; r++) {
        const LambdaRange range = ranges_at(&comparison->ranges, r);
        if (range.start > range.end)
            return "a range of lambda ends before it starts";
        for (size_t j = 0; j < histogram_size(data); j++)
            if (range_holds(range, &data->bins[j]) &&
                (histogram_count(data, j) < 0.0 || histogram_count(model, j) < 0.0))
                return "a used bin has a negative count";
        if (range_counts(range, data, data) == 0.0)
            return "the data has no counts in the used bins of a range of lambda";
        if (range_counts(range, data, model) == 0.0)
            return "the model has no counts in the used bins of a range of lambda";
        if (comparison->rules >= RULES_1_97 && !(range_span(range, data) > 0.0))
            return "under the rules of 1.97, each range needs used bins at two values of lambda";
    }
    return NULL;
}

/* Makes a pile of each of a side's bins in the range, and returns their number. */
static size_t make_piles(LambdaRange range, const Histogram *data, const Histogram *side, Pile *piles, double *total)
{
    const double counts = range_counts(range, data, side);
    size_t count = 0;
    *total = 0.0;
    for (size_t j = 0; j < histogram_size(data); j++) {
        if (!range_holds(range, &data->bins[j]))
            continue;
        piles[count] = (Pile){side->bins[j].lambda, side->bins[j].beta, histogram_count(side, j) / counts};
        *total += piles[count++].weight;
    }
    return count;
}

static double distance_in(Emd *emd, LambdaRange range, const Histogram *data, const Histogram *model)
{
    double data_total, model_total;
    const size_t count = make_piles(range, data, data, emd->data_piles, &data_total);
    make_piles(range, data, model, emd->model_piles, &model_total);
    return transport_work(emd->transport, emd->data_piles, emd->model_piles, count) /
           (data_total > model_total ? data_total : model_total);
}

static double penalty_of_distance(double distance, double largest)
{
    const double rounded = round(1e9 * distance) * 1e-9;
    return 0.0 - 300.0 * maths_log(1.0 - rounded / largest);
}

/* One penalty, for the ranges' distances weighted by their counts. */
static double pooled_penalty(Emd *emd, const Ranges *ranges, const Histogram *data, const Histogram *model)
{
    const double total = (double)data->total;
    double sum = 0.0;
    for (size_t r = 0; r < ranges->count; r++) {
        const LambdaRange range = ranges_at(ranges, r);
        sum += distance_in(emd, range, data, model) * range_counts(range, data, data) / total;
    }
    /* The stock client divides whole numbers here, and searches rely on its numbers. */
    return penalty_of_distance(floor(total / ranges_counts(ranges, data)) * sum, 50.0);
}

double emd_penalty(Emd *emd, const Comparison *comparison, const Histogram *model)
{
    const Histogram *data = comparison->data;
    if (emd_fault(comparison, model))
        return NAN;
    if (comparison->rules < RULES_1_97)
        return pooled_penalty(emd, &comparison->ranges, data, model);
    double sum = 0.0;
    for (size_t r = 0; r < comparison->ranges.count; r++) {
        const LambdaRange range = ranges_at(&comparison->ranges, r);
        sum += penalty_of_distance(distance_in(emd, range, data, model), range_span(range, data));
    }
    return sum;
}
