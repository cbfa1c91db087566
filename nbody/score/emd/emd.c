#include "nbody/score/emd/emd.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "nbody/score/emd/transport.h"

struct Emd {
    const Histogram *data;
    Transport *transport;
    Pile *data_piles, *model_piles;
};

typedef struct {
    double start, end;
} LambdaRange;

Emd *emd_new(const Histogram *data, Isa isa, Status *status)
{
    const size_t bins = histogram_size(data);
    Emd *emd = array_new(1, sizeof *emd, "transport problem", status);
    if (emd && (emd->transport = transport_new(bins, isa, status)) &&
        (emd->data_piles = array_new(bins, sizeof(Pile), "bins to compare", status)) &&
        (emd->model_piles = array_new(bins, sizeof(Pile), "bins to compare", status))) {
        emd->data = data;
        return emd;
    }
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

static size_t range_count(const Histogram *data)
{
    return data->has_ranges ? size_max(data->range_limit_count / 2, 1) : 1;
}

static LambdaRange range_at(const Histogram *data, size_t index)
{
    if (!data->has_ranges) {
        /* The stock client counts bins here as if there were one row of them, and searches rely on its numbers. */
        const HistogramBin *bins = data->bins;
        const double half = histogram_size(data) > 1 ? (bins[1].lambda - bins[0].lambda) / 2.0 : 0.0;
        return (LambdaRange){bins[0].lambda - half, bins[data->lambda_bins - 1].lambda + half};
    }
    if (data->range_limit_count < 2)
        return (LambdaRange){-INFINITY, INFINITY};
    return (LambdaRange){(float)data->range_limits[2 * index], (float)data->range_limits[2 * index + 1]};
}

static bool holds(LambdaRange range, const HistogramBin *data_bin)
{
    return data_bin->used && range.start <= data_bin->lambda && data_bin->lambda <= range.end;
}

/* The data's centres pick the bins of either side. */
static double counts_in(LambdaRange range, const Histogram *data, const Histogram *side)
{
    double sum = 0.0;
    for (size_t j = 0; j < histogram_size(data); j++)
        if (holds(range, &data->bins[j]))
            sum += round(histogram_count(side, j));
    return sum;
}

double emd_counts_in_ranges(const Histogram *data)
{
    double sum = 0.0;
    for (size_t r = 0; r < range_count(data); r++)
        sum += counts_in(range_at(data, r), data, data);
    return sum;
}

const char *emd_fault(const Histogram *data, const Histogram *model)
{
    if (data->has_ranges && data->range_limit_count % 2 != 0)
        return "EMDRange has an odd number of limits";
    for (size_t r = 0; r < range_count(data); r++) {
        const LambdaRange range = range_at(data, r);
        if (range.start > range.end)
            return "a range of lambda ends before it starts";
        for (size_t j = 0; j < histogram_size(data); j++)
            if (holds(range, &data->bins[j]) && (histogram_count(data, j) < 0.0 || histogram_count(model, j) < 0.0))
                return "a used bin has a negative count";
        if (counts_in(range, data, data) == 0.0)
            return "the data has no counts in the used bins of a range of lambda";
        if (counts_in(range, data, model) == 0.0)
            return "the model has no counts in the used bins of a range of lambda";
    }
    return NULL;
}

/* Makes a pile of each of a side's bins in the range, and returns their number. */
static size_t make_piles(LambdaRange range, const Histogram *data, const Histogram *side, Pile *piles, double *total)
{
    const double counts = counts_in(range, data, side);
    size_t count = 0;
    *total = 0.0;
    for (size_t j = 0; j < histogram_size(data); j++) {
        if (!holds(range, &data->bins[j]))
            continue;
        piles[count] = (Pile){side->bins[j].lambda, side->bins[j].beta, histogram_count(side, j) / counts};
        *total += piles[count++].weight;
    }
    return count;
}

static double distance_in(Emd *emd, LambdaRange range, const Histogram *model)
{
    double data_total, model_total;
    const size_t count = make_piles(range, emd->data, emd->data, emd->data_piles, &data_total);
    make_piles(range, emd->data, model, emd->model_piles, &model_total);
    return transport_work(emd->transport, emd->data_piles, emd->model_piles, count) /
           (data_total > model_total ? data_total : model_total);
}

double emd_penalty(Emd *emd, const Histogram *model)
{
    const Histogram *data = emd->data;
    if (emd_fault(data, model))
        return NAN;
    const double total = (double)data->total;
    double sum = 0.0;
    for (size_t r = 0; r < range_count(data); r++) {
        const LambdaRange range = range_at(data, r);
        sum += distance_in(emd, range, model) * counts_in(range, data, data) / total;
    }
    /* The stock client divides whole numbers here, and searches rely on its numbers. */
    const double distance = floor(total / emd_counts_in_ranges(data)) * sum;
    const double rounded = round(1e9 * distance) * 1e-9;
    return 0.0 - 300.0 * maths_log(1.0 - rounded / 50.0);
}
