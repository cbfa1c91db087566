#include "nbody/score/histogram.h"

#include <stdlib.h>

#include "common/base/array.h"

const ColumnKind column_kinds[HISTOGRAM_COLUMNS] = {
    [COLUMN_FRACTION] = {"fraction", "Share of stars", ""},
    [COLUMN_BETA_DISPERSION] = {"beta_dispersion", "β dispersion", "deg"},
    [COLUMN_VLOS_DISPERSION] = {"vlos_dispersion", "Line-of-sight dispersion", "kpc/Gyr"},
    [COLUMN_VLOS] = {"vlos", "Line-of-sight velocity", "kpc/Gyr"},
    [COLUMN_BETA] = {"beta_average", "Mean β", "deg"},
    [COLUMN_DISTANCE] = {"distance", "Distance", "kpc"},
    [COLUMN_PM_DEC] = {"pm_dec", "Proper motion in δ", "mas/yr"},
    [COLUMN_PM_RA] = {"pm_ra", "Proper motion in α cos δ", "mas/yr"},
};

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

void histogram_free(Histogram *histogram)
{
    free(histogram->bins);
    free(histogram->range_limits);
    *histogram = (Histogram){0};
}
