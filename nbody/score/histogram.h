/* A histogram of the stream, whether observed or simulated. */
#ifndef NBODY_SCORE_HISTOGRAM_H
#define NBODY_SCORE_HISTOGRAM_H

#include "nbody/score/settings.h"

/* A histogram has the first so many columns. These are the stock client's rows of 9, 15 and 19 numbers. */
enum { COLUMNS_BASIC = 3, COLUMNS_WITH_AVERAGES = 6, COLUMNS_WITH_MOTIONS = 8 };

/* Except in COLUMN_FRACTION, an error that is not positive marks the value as missing. */
typedef struct {
    double value, error;
} Measure;

typedef struct {
    bool used;
    double lambda, beta; /* the centre */
    Measure columns[HISTOGRAM_COLUMNS];
} HistogramBin;

/* Start one as `Histogram histogram = {0}`. It owns `bins` and `range_limits`. */
typedef struct {
    uint32_t lambda_bins, beta_bins;
    HistogramBin *bins; /* beta varies fastest */
    unsigned columns;   /* one of the COLUMNS_ values, or more than the last */

    uint64_t total;     /* `n`: the bodies in all bins */
    uint64_t simulated; /* `totalSimulated`: the light bodies anywhere on the sky */
    double body_mass;   /* `massPerParticle` */

    bool has_momentum; /* `L` is present */
    Momentum momentum; /* zeros where absent */

    bool has_ranges;      /* `EMDRange` is present, if only as an empty list */
    double *range_limits; /* its numbers as written: start, end, start, end, ... */
    size_t range_limit_count;
    int64_t smoothing;   /* `betaDispBins`; 0 if absent. Only the data's counts */
    uint32_t binned_for; /* `binnedFor`: a catalogue's score_settings_view; 0 if absent */
} Histogram;

/* Sets the numbers of bins and gives it zeroed bins, leaving the other fields. Fails beyond HISTOGRAM_MAX_BINS. */
bool histogram_allocate(Histogram *histogram, uint32_t lambda_bins, uint32_t beta_bins, Status *status);

/* `to` starts as zeros, and is to be released even after a failure. */
bool histogram_copy(Histogram *to, const Histogram *from, Status *status);

/* Releases what it owns and zeroes it. */
void histogram_free(Histogram *histogram);

static inline size_t histogram_size(const Histogram *histogram)
{
    return (size_t)histogram->lambda_bins * histogram->beta_bins;
}

static inline bool histogram_same_binning(const Histogram *a, const Histogram *b)
{
    return a->lambda_bins == b->lambda_bins && a->beta_bins == b->beta_bins;
}

/* The bodies in a bin; background-subtracted data have fractions of them. */
static inline double histogram_count(const Histogram *histogram, size_t bin)
{
    return histogram->bins[bin].columns[COLUMN_FRACTION].value * (double)histogram->total;
}

#endif
