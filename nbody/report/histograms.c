#include <stdio.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "nbody/report/report.h"
#include "nbody/units.h"

/* One number for each bin. A value is not a number where it is missing or the bin is not used. */
typedef struct {
    double *lambda, *value, *error;
} Track;

typedef struct {
    Report *report;
    const Histogram *data, *model; /* `data` may be NULL */
    bool paired;                   /* the two have one binning */
    Track seen, made, residual;
} Sheet;

/* The error column of a simulated histogram is smaller than this by the root of the bin's share of all stars, which
 * would make every residual look enormous. */
static double counting_noise(const Histogram *side, size_t bin)
{
    return side->total > 0 ? sqrt(fmax(histogram_count(side, bin), 1.0)) / (double)side->total : 0.0;
}

ReportAxis report_column_axis(ScoreComponent component, double *scale)
{
    const ColumnKind *column = &score_components[component].column;
    const bool is_speed = column->unit && strcmp(column->unit, "kpc/Gyr") == 0;
    *scale = is_speed ? 1.0 / KM_PER_SECOND : 1.0;
    return (ReportAxis){.label = column->label, .unit = is_speed ? "km/s" : column->unit};
}

static void fill_track(const Sheet *sheet, const Histogram *side, ScoreComponent component, const Track *track)
{
    const unsigned column = score_components[component].column.place;
    double scale;
    report_column_axis(component, &scale);
    for (size_t j = 0; j < histogram_size(side); j++) {
        const Measure measure = side == sheet->model && sheet->paired
                                    ? score_model_measure(sheet->data, side, component, j)
                                    : side->bins[j].columns[column];
        const bool present = column < side->columns && (column == COLUMN_FRACTION || measure.error > 0.0) &&
                             (side == sheet->model || side->bins[j].used);
        track->lambda[j] = side->bins[j].lambda;
        track->value[j] = present ? scale * measure.value : (double)NAN;
        track->error[j] = fmax(scale * measure.error, column == COLUMN_FRACTION ? counting_noise(side, j) : 0.0);
    }
}

static void fill_tracks(const Sheet *sheet, ScoreComponent component)
{
    fill_track(sheet, sheet->model, component, &sheet->made);
    if (sheet->data)
        fill_track(sheet, sheet->data, component, &sheet->seen);
    for (size_t j = 0; sheet->paired && j < histogram_size(sheet->model); j++)
        sheet->residual.value[j] =
            (sheet->seen.value[j] - sheet->made.value[j]) / maths_hypot(sheet->seen.error[j], sheet->made.error[j]);
}

static void add_chart(const Sheet *sheet, ReportAxis axis)
{
    const Track *made = &sheet->made, *seen = &sheet->seen;
    report_chart(sheet->report, axis.label, (ReportAxis){.label = "λ", .unit = "deg"}, axis);
    report_series(sheet->report, &(ReportSeries){"model", SERIES_STEPS, 1, false, histogram_size(sheet->model),
                                                 made->lambda, made->value, made->error});
    if (sheet->data)
        report_series(sheet->report,
                      &(ReportSeries){"data", SERIES_POINTS, COLOUR_TEXT, false, histogram_size(sheet->data),
                                      seen->lambda, seen->value, seen->error});
    if (sheet->paired)
        report_series(sheet->report, &(ReportSeries){NULL, SERIES_POINTS, 2, true, histogram_size(sheet->data),
                                                     seen->lambda, sheet->residual.value, NULL});
}

/* From the centres of the first and the last of `count` bins. */
static ReportAxis edges(const char *label, double first, double last, uint32_t count)
{
    const double half = count > 1 ? (last - first) / (2.0 * (count - 1)) : 0.5;
    return (ReportAxis){label, "deg", first - half, last + half};
}

static void add_map(const Sheet *sheet, const Histogram *binning, const char *title, const char *side, ReportMap map)
{
    const HistogramBin *first = binning->bins, *last = &binning->bins[histogram_size(binning) - 1];
    char caption[160];
    snprintf(caption, sizeof caption, "%s: %s", title, side);
    map.title = caption;
    map.x = edges("λ", first->lambda, last->lambda, binning->lambda_bins);
    map.y = edges("β", first->beta, last->beta, binning->beta_bins);
    map.columns = binning->lambda_bins;
    map.rows = binning->beta_bins;
    report_map(sheet->report, &map);
}

static void widen(ReportAxis *axis, const double *values, size_t count)
{
    for (size_t j = 0; j < count; j++) {
        axis->start = fmin(axis->start, values[j]);
        axis->end = fmax(axis->end, values[j]);
    }
}

static void add_maps(const Sheet *sheet, ReportAxis colour)
{
    const char *title = colour.label;
    colour.start = colour.end = NAN;
    widen(&colour, sheet->made.value, histogram_size(sheet->model));
    if (sheet->data) {
        widen(&colour, sheet->seen.value, histogram_size(sheet->data));
        add_map(sheet, sheet->data, title, "data", (ReportMap){.colour = colour, .values = sheet->seen.value});
    }
    add_map(sheet, sheet->model, title, "model", (ReportMap){.colour = colour, .values = sheet->made.value});
    if (sheet->paired)
        add_map(
            sheet, sheet->data, title, "residual",
            (ReportMap){.colour = {"Data − model", "σ", -5.0, 5.0}, .values = sheet->residual.value, .centred = true});
}

/* How many bins a component sums over, and how many of those the model lacks. */
static void add_bin_counts(const Sheet *sheet, ScoreComponent component)
{
    if (component == COMPONENT_MOMENTUM) {
        report_cell(sheet->report, "–");
        report_cell(sheet->report, "–");
        return;
    }
    fill_tracks(sheet, component);
    size_t used = 0, lacking = 0;
    for (size_t j = 0; j < histogram_size(sheet->data); j++) {
        const bool seen = !isnan(sheet->seen.value[j]);
        used += seen;
        lacking += seen && isnan(sheet->made.value[j]);
    }
    report_cell(sheet->report, "%zu", used);
    report_cell(sheet->report, "%zu", lacking);
}

static void add_score(const Sheet *sheet, const Comparison *comparison, const Score *score)
{
    Report *report = sheet->report;
    if (isnan(score->total) || !sheet->paired) {
        report_note(report, "The likelihood is undefined: %s.", score_why_undefined(comparison, sheet->model));
        return;
    }
    report_table(report, (const char *[]){"Component", "Likelihood", "Bins", "No model", NULL});
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++) {
        if (!component_in_use(c, comparison->use))
            continue;
        const ScoreComponentKind *kind = &score_components[c];
        report_cell(report, "%s", kind->title ? kind->title : kind->column.label);
        report_cell(report, "%.3f", 0.0 - score->components[c]);
        add_bin_counts(sheet, c);
    }
    report_cell(report, "Total");
    report_cell(report, "%.3f", 0.0 - score->total);
    report_note(
        report,
        "0 is a perfect match. A bin where the model has too few bodies for a value costs 12.5. "
        "Residuals are data less model, over their combined error. Counts are shown with at least Poisson errors.");
}

static void add_momentum_row(Report *report, const char *name, Momentum momentum)
{
    report_cell(report, "%s", name);
    report_cell(report, "%.1f ± %.1f", momentum.mean.x, momentum.error.x);
    report_cell(report, "%.1f ± %.1f", momentum.mean.y, momentum.error.y);
    report_cell(report, "%.1f ± %.1f", momentum.mean.z, momentum.error.z);
}

static void add_momentum(Report *report, const Comparison *comparison, const Histogram *model)
{
    report_table(report, (const char *[]){"Angular momentum, kpc²/Gyr", "x", "y", "z", NULL});
    if (comparison->data)
        add_momentum_row(report, "Target and its error", comparison->target);
    add_momentum_row(report, "Model and its spread", model->momentum);
}

void report_histograms(Report *report, const Comparison *comparison, const Histogram *model, const Score *score)
{
    const Histogram *data = comparison->data;
    const size_t bins = size_max(histogram_size(model), data ? histogram_size(data) : 0);
    double *room = report_array(report, 7 * bins, sizeof *room);
    if (!room)
        return;
    const Sheet sheet = {
        .report = report,
        .data = data,
        .model = model,
        .paired = data && histogram_same_binning(data, model),
        .seen = {room, room + bins, room + 2 * bins},
        .made = {room + 3 * bins, room + 4 * bins, room + 5 * bins},
        .residual = {.value = room + 6 * bins},
    };
    report_section(report, data ? "Model against data" : "The model's histogram");
    if (data)
        add_score(&sheet, comparison, score);
    if (model->has_momentum && (!data || component_in_use(COMPONENT_MOMENTUM, comparison->use)))
        add_momentum(report, comparison, model);

    for (unsigned column = 0; column < HISTOGRAM_COLUMNS; column++) {
        const ScoreComponent c = component_of_column(column);
        if (data ? !component_in_use(c, comparison->use) : column >= model->columns)
            continue;
        const ReportAxis axis = report_column_axis(c, &(double){0});
        fill_tracks(&sheet, c);
        if (model->beta_bins > 1 || (data && data->beta_bins > 1))
            add_maps(&sheet, axis);
        else
            add_chart(&sheet, axis);
    }
    free(room);
}
