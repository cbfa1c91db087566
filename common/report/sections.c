#include "common/report/sections.h"

#include <math.h>
#include <stdlib.h>

#include "common/maths/maths.h"

/* A long fit is thinned to about this many points. */
enum { MOST_EVALUATIONS = 4000 };

static void add_tag(Report *report, const Tag *tag)
{
    char text[4096] = "";
    size_t length = 0;
    for (size_t i = 0; i < tag->count && length < sizeof text; i++)
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%.12g", i ? ", " : "",
                                   maths_canonical(tag->values[i] + 0.0));
    report_fact(report, tag->name, "%s", text);
}

void report_run(Report *report, const Result *result, Provenance provenance)
{
    report_begin_lead(report);
    for (size_t i = 0; i < result->tag_count; i++)
        if (strcmp(result->tags[i].name, "search_likelihood") == 0 && result->tags[i].count == 1)
            report_fact(report, "score", "%.9g", maths_canonical(result->tags[i].values[0]));
    report_end_lead(report);

    report_section(report, "This run");
    for (size_t i = 0; i < result->tag_count; i++)
        add_tag(report, &result->tags[i]);
    for (size_t i = 0; i < provenance.count; i++) {
        const EcsvEntry *entry = &provenance.entries[i];
        if (entry->text)
            report_fact(report, entry->key, "%s", entry->text);
        else
            report_fact(report, entry->key, "%.15g", entry->number);
    }
    report_fact(report, "creator", "Halostream %s", HALOSTREAM_VERSION);
    if (result->backend[0])
        report_fact(report, "back end", "%s", result->backend);
}

/* Failed evaluations have scores so bad that they would flatten the rest. So the range reaches down to the worst
 * score that is no more than ten times as far from the best as the median is. */
static ReportAxis score_axis(Report *report, const double *scores, size_t count)
{
    ReportAxis axis = {.label = "Likelihood"};
    double *sorted = report_array(report, count, sizeof *sorted);
    const size_t finite = sorted ? report_sort(memcpy(sorted, scores, count * sizeof *scores), count) : 0;
    if (finite > 0) {
        const double best = sorted[finite - 1], limit = best - 10.0 * (best - sorted[(finite - 1) / 2]);
        size_t worst = 0;
        while (worst + 1 < finite && sorted[worst] < limit)
            worst++;
        axis.start = sorted[worst];
        axis.end = best;
    }
    free(sorted);
    return axis;
}

static ReportAxis with_margins(ReportAxis axis)
{
    const double margin = 0.06 * (axis.end - axis.start);
    return (ReportAxis){axis.label, axis.unit, axis.start - margin, axis.end + margin};
}

void report_convergence(Report *report, const double *scores, size_t count)
{
    if (count == 0)
        return;
    const size_t stride = count / MOST_EVALUATIONS + 1, room = count / stride + 1;
    double *x = report_array(report, 4 * room, sizeof *x);
    if (!x)
        return;
    double *each = x + room, *record = each + room, *shortfall = record + room, best = -INFINITY;
    size_t shown = 0;
    for (size_t i = 0; i < count; i++) {
        best = scores[i] > best ? scores[i] : best;
        if ((count - 1 - i) % stride != 0)
            continue;
        x[shown] = (double)i + 1.0;
        each[shown] = scores[i];
        record[shown++] = best;
    }
    for (size_t i = 0; i < shown; i++)
        shortfall[i] = maths_log10(best - record[i]);

    const ReportAxis evaluations = {"Evaluation", NULL, 0.0, (double)count + 1.0};
    report_section(report, "Convergence");
    report_note(report, "The best of %zu evaluations has a likelihood of %.12g. Very poor ones are off the chart.",
                count, best);
    report_chart(report, "Likelihood of each evaluation", evaluations, with_margins(score_axis(report, scores, count)));
    report_series(
        report,
        &(ReportSeries){.name = "evaluations", .style = SERIES_POINTS, .colour = 1, .count = shown, .x = x, .y = each});
    report_series(report, &(ReportSeries){.name = "best so far", .colour = 2, .count = shown, .x = x, .y = record});
    report_chart(report, "What remained to be gained", evaluations,
                 (ReportAxis){.label = "log₁₀ (best − best so far)"});
    report_series(report, &(ReportSeries){.colour = 2, .count = shown, .x = x, .y = shortfall});
    free(x);
}

typedef struct {
    char text[96];
} MeasurementText;

/* To the second digit of the error, with one power of ten for both if they need any: (2.03 ± 0.31)e7. */
static MeasurementText measurement_format(double value, double error)
{
    MeasurementText out;
    if (!(error > 0.0 && isfinite(error) && isfinite(value))) {
        snprintf(out.text, sizeof out.text, "%.7g", value);
        return out;
    }
    const double leading = floor(maths_log10(fmax(fabs(value), error))), power = fabs(leading) > 3.0 ? leading : 0.0;
    const double scale = maths_exp10(power);
    const int decimals = (int)fmin(fmax(1.0 + power - floor(maths_log10(error)), 0.0), 15.0);
    if (power == 0.0)
        snprintf(out.text, sizeof out.text, "%.*f ± %.*f", decimals, value, decimals, error);
    else
        snprintf(out.text, sizeof out.text, "(%.*f ± %.*f)e%.0f", decimals, value / scale, decimals, error / scale,
                 power);
    return out;
}

void report_parameters(Report *report, const char *heading, const ReportParameter *parameters, size_t count)
{
    report_section(report, heading);
    report_table(report, (const char *[]){"Parameter", "Value", "Error", "Unit", "Bounds", "", NULL});
    for (const ReportParameter *p = parameters; p < parameters + count; p++) {
        report_cell(report, "%s", p->name);
        report_cell(report, "%.7g", p->value);
        if (p->error > 0.0)
            report_cell(report, "± %.2g", p->error);
        else
            report_cell(report, "%s", "");
        report_cell(report, "%s", p->unit ? p->unit : "");
        if (p->least != p->most)
            report_cell(report, "%.6g to %.6g", p->least, p->most);
        else
            report_cell(report, "%s", "");
        report_cell(report, "%s", p->remark ? p->remark : "");
    }
}

void report_values(Report *report, const ReportParameter *parameters, size_t count)
{
    for (const ReportParameter *p = parameters; p < parameters + count; p++)
        report_fact(report, p->name, "%s %s%s%s%s", measurement_format(p->value, p->error).text, p->unit ? p->unit : "",
                    p->remark ? " (" : "", p->remark ? p->remark : "", p->remark ? ")" : "");
}

static double scan_step(const ReportScanAxis *axis)
{
    return axis->steps > 1 && axis->last != axis->first ? (axis->last - axis->first) / (double)(axis->steps - 1) : 1.0;
}

static double scan_value(const ReportScanAxis *axis, size_t index)
{
    return axis->first + (double)index * scan_step(axis);
}

/* Out to the edges of the cells round the first and last values. */
static ReportAxis scan_edges(const ReportScanAxis *axis)
{
    const double half = scan_step(axis) / 2.0;
    return (ReportAxis){axis->name, axis->unit, axis->first - half, axis->last + half};
}

static void add_curve(Report *report, const ReportScanAxis *axis, const double *scores, ReportAxis likelihood)
{
    double *x = report_array(report, axis->steps, sizeof *x);
    if (!x)
        return;
    for (size_t i = 0; i < axis->steps; i++)
        x[i] = scan_value(axis, i);
    report_chart(report, "Likelihood along the scan", scan_edges(axis), with_margins(likelihood));
    ReportSeries series = {.colour = 1, .count = axis->steps, .x = x, .y = scores};
    report_series(report, &series);
    series.style = SERIES_POINTS;
    report_series(report, &series);
    free(x);
}

void report_scan(Report *report, const ReportScanAxis *axes, size_t axis_count, const double *scores)
{
    const size_t rows = axis_count > 1 ? axes[1].steps : 1, count = axes[0].steps * rows;
    if (count == 0)
        return;
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = scores[i] > scores[best] || isnan(scores[best]) ? i : best;
    const ReportAxis likelihood = score_axis(report, scores, count);

    report_section(report, "Scan");
    report_fact(report, "best likelihood", "%.12g", scores[best]);
    report_fact(report, axes[0].name, "%.9g", scan_value(&axes[0], best / rows));
    if (axis_count == 1) {
        add_curve(report, axes, scores, likelihood);
        return;
    }
    report_fact(report, axes[1].name, "%.9g", scan_value(&axes[1], best % rows));
    report_map(report, &(ReportMap){
                           .title = "Likelihood over the scan",
                           .x = scan_edges(&axes[0]),
                           .y = scan_edges(&axes[1]),
                           .colour = likelihood,
                           .columns = axes[0].steps,
                           .rows = rows,
                           .values = scores,
                           .mark = (double[]){scan_value(&axes[0], best / rows), scan_value(&axes[1], best % rows)},
                       });
}
