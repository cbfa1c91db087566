/* Files of histograms. */
#ifndef NBODY_FORMAT_HISTOGRAM_H
#define NBODY_FORMAT_HISTOGRAM_H

#include "common/text/columns.h"
#include "common/text/ecsv.h"
#include "nbody/format/histogram_columns.h"
#include "nbody/gravity.h"
#include "nbody/score/histogram.h"

/* The columns that a file may have. It points into itself, so it is filled in place. */
typedef struct {
    TableColumn items[HISTOGRAM_FIELDS];
    char names[HISTOGRAM_FIELDS][160];
} HistogramColumns;

TableColumns histogram_columns(HistogramColumns *storage);

/* Reads the stock format or a table with named columns, such as our ECSV. Load the text with TEXT_LIMIT_SMALL.
 * `choices` is the text of --columns, or NULL. */
bool histogram_parse(Histogram *out, const Text *text, const char *choices, Status *status);

/* The run that a model histogram comes from, for its comment header. */
typedef struct {
    size_t body_count;
    double time_back;
    double time_forward;    /* the best state's time, or `timeEvolve` if there is none */
    double best_likelihood; /* the best state's total, or SCORE_WORST */
    double timestep, sun_distance;
    Gravity gravity;
    double bar_time_error, bar_angle_error;
    const char *potential; /* a description, of any number of lines; or NULL */
} HistogramOrigin;

typedef struct {
    const HistogramParams *params; /* NULL for no comment header */
    const HistogramOrigin *origin; /* NULL unless it comes from a run; it needs `params` */
    bool tagged;                   /* under a BOINC client */
    bool ecsv;                     /* see ecsv_wanted */
    Provenance provenance;         /* for ECSV */
} HistogramOutput;

/* Write errors are left in the stream, for whoever closes it. */
void histogram_write(FILE *file, const Histogram *histogram, const HistogramOutput *output);

#endif
