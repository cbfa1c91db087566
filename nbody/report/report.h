/* The N-body program's sections of a report. */
#ifndef NBODY_REPORT_REPORT_H
#define NBODY_REPORT_REPORT_H

#include "common/report/report.h"
#include "nbody/report/film.h"
#include "nbody/score/cells.h"

/* The bodies on the sky and in the Galaxy, played through time. `params` is NULL for a workunit with no histogram. */
void report_film(Report *report, const Film *film, const HistogramParams *params, bool has_field);

/* The score by component, and the model against the data with residuals. Without data, the model is shown alone. */
void report_histograms(Report *report, const Comparison *comparison, const Histogram *model, const Score *score);

/* A posterior's mean and standard deviation in each cell, as bands against the data. */
void report_bands(Report *report, const HistogramCells *cells, const double *model, const double *spread);

/* A column's label and unit as a report shows them, and what its values must then be multiplied by. */
ReportAxis report_column_axis(ScoreComponent component, double *scale);

/* Bound mass, energy and orbit over time. */
void report_history(Report *report, const Film *film, bool has_field);

#endif
