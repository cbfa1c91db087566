/* A bin as a row of numbers, which is the same in every form of histogram file. */
#ifndef NBODY_FORMAT_HISTOGRAM_COLUMNS_H
#define NBODY_FORMAT_HISTOGRAM_COLUMNS_H

#include "common/text/ecsv.h"
#include "nbody/score/histogram.h"

enum { FIELD_USE, FIELD_LAMBDA, FIELD_BETA, FIELD_MEASURES, HISTOGRAM_FIELDS = FIELD_MEASURES + 2 * HISTOGRAM_COLUMNS };

/* The length of a row that has so many (value, error) pairs. */
static inline size_t histogram_row_length(unsigned columns)
{
    return FIELD_MEASURES + 2 * (size_t)columns;
}

/* It points into itself, so it is filled in place. */
typedef struct {
    EcsvColumn fields[HISTOGRAM_FIELDS];
    char error_names[HISTOGRAM_COLUMNS][48];
} HistogramFields;

void histogram_fields_name(HistogramFields *names);

void histogram_bin_to_row(const HistogramBin *bin, double row[HISTOGRAM_FIELDS]);
HistogramBin histogram_bin_from_row(const double row[HISTOGRAM_FIELDS]);

#endif
