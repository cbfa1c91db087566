#include <stdlib.h>

#include "common/maths/maths.h"
#include "nbody/report/report.h"

enum { X, SEEN, SEEN_ERROR, MADE, MADE_ERROR, RESIDUAL, TRACKS };

/* The middle and half the width of a cell's interval, in its column's units. */
static void restore(const HistogramCells *cells, size_t cell, double value, double error, double scale, double *middle,
                    double *half)
{
    const double low = cells_restore(cells, cell, value - error), high = cells_restore(cells, cell, value + error);
    *middle = scale * cells_restore(cells, cell, value);
    *half = scale * (high - low) / 2;
}

static void add_band(Report *report, const HistogramCells *cells, ScoreComponent component, const double *model,
                     const double *spread, double *room)
{
    const Histogram *data = cells->data;
    const size_t bins = histogram_size(data);
    double scale, *tracks[TRACKS];
    const ReportAxis axis = report_column_axis(component, &scale);
    bool is_empty = true;

    for (size_t i = 0; i < TRACKS * bins; i++)
        room[i] = i >= bins ? (double)NAN : data->beta_bins > 1 ? (double)i + 1 : data->bins[i].lambda;
    for (size_t i = 0; i < TRACKS; i++)
        tracks[i] = room + i * bins;
    for (size_t i = 0; i < cells->count; i++) {
        if (cells->sources[i].component != component)
            continue;
        const Cell *cell = &cells->cells[i];
        const size_t bin = cells->sources[i].bin;
        restore(cells, i, cell->value, fmax(cell->error, cell->least_error), scale, &tracks[SEEN][bin],
                &tracks[SEEN_ERROR][bin]);
        restore(cells, i, model[i], spread[i], scale, &tracks[MADE][bin], &tracks[MADE_ERROR][bin]);
        tracks[RESIDUAL][bin] = (cell->value - model[i]) / fmax(maths_hypot(cell->error, spread[i]), cell->least_error);
        is_empty = false;
    }
    if (is_empty)
        return;
    report_chart(report, axis.label,
                 data->beta_bins > 1 ? (ReportAxis){.label = "Bin"} : (ReportAxis){.label = "λ", .unit = "deg"}, axis);
    report_series(report, &(ReportSeries){"posterior", SERIES_STEPS, 1, false, bins, tracks[X], tracks[MADE],
                                          tracks[MADE_ERROR]});
    report_series(report, &(ReportSeries){"data", SERIES_POINTS, COLOUR_TEXT, false, bins, tracks[X], tracks[SEEN],
                                          tracks[SEEN_ERROR]});
    report_series(report, &(ReportSeries){NULL, SERIES_POINTS, 2, true, bins, tracks[X], tracks[RESIDUAL], NULL});
}

void report_bands(Report *report, const HistogramCells *cells, const double *model, const double *spread)
{
    double *room = report_array(report, TRACKS * histogram_size(cells->data), sizeof *room);
    report_section(report, "The posterior against the data");
    report_note(report, "A band is one standard deviation of the runs that the posterior allows, their seeds included. "
                        "The sections after this one show a single run with the mean parameters.");
    for (unsigned column = 0; room && column < HISTOGRAM_COLUMNS; column++)
        add_band(report, cells, component_of_column(column), model, spread, room);
    free(room);
}
