#include "nbody/score/histogram.h"

#include <stdlib.h>

#include "common/base/array.h"

bool histogram_allocate(Histogram *histogram, uint32_t lambda_bins, uint32_t beta_bins, Status *status)
{
    if (!histogram_params_check(&(HistogramParams){.lambda_bins = lambda_bins, .beta_bins = beta_bins}, status))
        return false;
    HistogramBin *bins = array_new((size_t)lambda_bins * beta_bins, sizeof *bins, "histogram bins", status);
    if (!bins)
        return false;
    free(histogram->bins);
    histogram->bins = bins;
    histogram->lambda_bins = lambda_bins;
    histogram->beta_bins = beta_bins;
    return true;
}

bool histogram_copy(Histogram *to, const Histogram *from, Status *status)
{
    *to = *from;
    to->bins = NULL;
    to->range_limits =
        from->range_limits ? array_new(from->range_limit_count, sizeof(double), "ends of ranges", status) : NULL;
    if ((from->range_limits && !to->range_limits) ||
        !histogram_allocate(to, from->lambda_bins, from->beta_bins, status))
        return false;
    memcpy(to->bins, from->bins, histogram_size(from) * sizeof *to->bins);
    if (to->range_limits)
        memcpy(to->range_limits, from->range_limits, from->range_limit_count * sizeof(double));
    return true;
}

void histogram_free(Histogram *histogram)
{
    free(histogram->bins);
    free(histogram->range_limits);
    *histogram = (Histogram){0};
}
