/* A histogram of the stream, whether observed or simulated. */
#ifndef NBODY_SCORE_HISTOGRAM_H
#define NBODY_SCORE_HISTOGRAM_H

#include "nbody/score/settings.h"

/* The (value, error) pairs of a bin, in the order of a file's columns. */
typedef enum {
    COLUMN_FRACTION, /* the bin's share of `total` */
    COLUMN_BETA_DISPERSION,
    COLUMN_VLOS_DISPERSION,
    COLUMN_VLOS,
    COLUMN_BETA,
    COLUMN_DISTANCE,
    COLUMN_PM_DEC,
    COLUMN_PM_RA,
    HISTOGRAM_COLUMNS
} Column;

/* A histogram has the first so many of them: files have rows of 9, 15 or 19 numbers. */
enum { COLUMNS_BASIC = COLUMN_VLOS, COLUMNS_WITH_AVERAGES = COLUMN_PM_DEC, COLUMNS_WITH_MOTIONS = HISTOGRAM_COLUMNS };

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
    unsigned columns;   /* one of the COLUMNS_ values */

    uint64_t total;     /* `n`: the bodies in all bins */
    uint64_t simulated; /* `totalSimulated`: the light bodies anywhere on the sky */
    double body_mass;   /* `massPerParticle` */

    /* Only a data histogram's are read. */
    bool has_ranges;      /* `EMDRange` is present, if only as an empty list */
    double *range_limits; /* its numbers as written: start, end, start, end, ... */
    size_t range_limit_count;
    int64_t smoothing; /* `betaDispBins`; 0 if absent */
} Histogram;

typedef struct {
    const char *name;  /* an identifier, for tables */
    const char *label; /* for people, in UTF-8 */
    const char *unit;  /* as astropy spells it; empty for a pure number */
} ColumnKind;

extern const ColumnKind column_kinds[HISTOGRAM_COLUMNS];

/* Sets the numbers of bins and gives it zeroed bins, leaving the other fields. Fails beyond HISTOGRAM_MAX_BINS. */
bool histogram_allocate(Histogram *histogram, uint32_t lambda_bins, uint32_t beta_bins, Status *status);

/* Releases what it owns and zeroes it. */
void histogram_free(Histogram *histogram);

static inline size_t histogram_size(const Histogram *histogram)
{
    return (size_t)histogram->lambda_bins * histogram->beta_bins;
}

/* The bodies in a bin; background-subtracted data have fractions of them. */
static inline double histogram_count(const Histogram *histogram, size_t bin)
{
    return histogram->bins[bin].columns[COLUMN_FRACTION].value * (double)histogram->total;
}

#endif
