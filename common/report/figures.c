/* Charts, maps, corner plots and clouds, as JSON for page/figures.js. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "common/report/document.h"

enum { PACKED_ABSENT = 0xffff };

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

size_t report_sort(double *values, size_t count)
{
    size_t finite = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            values[finite++] = values[i];
    qsort(values, finite, sizeof *values, ascending);
    return finite;
}

static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *numbers(Report *report, const double *values, size_t count)
{
    if (!values)
        return json_null();
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        document_append(report, array, number(values[i]));
    return array;
}

static json_t *axis(ReportAxis from)
{
    return json_pack("{so so so so}", "label", document_text(from.label), "unit", document_text(from.unit), "start",
                     number(from.start), "end", number(from.end));
}

void report_chart(Report *report, const char *title, ReportAxis x, ReportAxis y)
{
    document_append(report, report->blocks,
                    json_pack("{ss so so so s[]}", "kind", "chart", "title", document_text(title), "x", axis(x), "y",
                              axis(y), "series"));
}

void report_series(Report *report, const ReportSeries *series)
{
    static const char *const styles[] = {[SERIES_LINE] = "line", [SERIES_POINTS] = "points", [SERIES_STEPS] = "steps"};
    json_t *item = json_pack("{so ss si sb so so so}", "name", document_text(series->name), "style",
                             styles[series->style], "colour", (int)series->colour, "residual", series->residual, "x",
                             numbers(report, series->x, series->count), "y", numbers(report, series->y, series->count),
                             "error", numbers(report, series->error, series->count));
    document_append(report, document_last(report, "chart", "series"), item);
}

void report_map(Report *report, const ReportMap *map)
{
    document_append(report, report->blocks,
                    json_pack("{ss so so so so sI sI so sb so}", "kind", "map", "title", document_text(map->title), "x",
                              axis(map->x), "y", axis(map->y), "colour", axis(map->colour), "columns",
                              (json_int_t)map->columns, "rows", (json_int_t)map->rows, "values",
                              numbers(report, map->values, map->columns * map->rows), "centred", map->centred, "mark",
                              numbers(report, map->mark, 2)));
}

void report_corner(Report *report, const char *title, const ReportAxis *axes, size_t axis_count, const double *samples,
                   size_t sample_count)
{
    document_append(report, report->blocks,
                    json_pack("{ss so so s[]}", "kind", "corner", "title", document_text(title), "samples",
                              numbers(report, samples, axis_count * sample_count), "axes"));
    for (size_t i = 0; i < axis_count; i++)
        document_append(report, document_last(report, "corner", "axes"), axis(axes[i]));
}

/* Each value becomes its place along the axis in 16 bits, high byte first, and the whole becomes Base64. That is
 * finer than any screen and a third of the size of decimal numbers. */
static json_t *packed(const CloudCoordinate *coordinate, size_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = malloc(3 * count + 1);
    if (!text)
        return NULL;
    size_t length = 0;
    uint32_t bits = 0, held = 0;
    for (size_t i = 0; i < count; i++) {
        const ReportAxis along = coordinate->axis;
        const double place = (coordinate->values[i] - along.start) / (along.end - along.start);
        bits =
            bits << 16 | (place >= 0.0 && place <= 1.0 ? (uint32_t)round(place * (PACKED_ABSENT - 1)) : PACKED_ABSENT);
        for (held += 16; held >= 6; held -= 6)
            text[length++] = digits[bits >> (held - 6) & 63];
    }
    if (held > 0)
        text[length++] = digits[bits << (6 - held) & 63];
    json_t *string = json_stringn(text, length);
    free(text);
    return string;
}

static json_t *view(Report *report, const CloudView *from, const CloudGroup *groups)
{
    json_t *guides = json_array();
    for (size_t i = 0; i < from->guide_count; i++) {
        const CloudGuide *guide = &from->guides[i];
        document_append(report, guides,
                        json_pack("{so so so}", "label", document_text(guide->label), "x",
                                  numbers(report, guide->x, guide->count), "y",
                                  numbers(report, guide->y, guide->count)));
    }
    return json_pack("{so si si sb so so}", "title", document_text(from->title), "x", (int)from->x, "y", (int)from->y,
                     "toScale", from->to_scale, "guides", guides, "only",
                     from->only ? json_integer(from->only - groups) : json_null());
}

void report_cloud(Report *report, const ReportCloud *cloud)
{
    document_append(report, report->blocks,
                    json_pack("{ss so so s[] s[] s[]}", "kind", "cloud", "times",
                              numbers(report, cloud->times, cloud->frame_count), "timeUnit",
                              document_text(cloud->time_unit), "groups", "coordinates", "views"));
    size_t points = 0;
    for (size_t i = 0; i < cloud->group_count; i++) {
        const CloudGroup *group = &cloud->groups[i];
        document_append(report, document_last(report, "cloud", "groups"),
                        json_pack("{so sI si sb}", "name", document_text(group->name), "count",
                                  (json_int_t)group->count, "colour", (int)group->colour, "landmark", group->landmark));
        points += group->count;
    }
    for (size_t i = 0; i < cloud->coordinate_count; i++)
        document_append(report, document_last(report, "cloud", "coordinates"),
                        json_pack("{so so}", "axis", axis(cloud->coordinates[i].axis), "packed",
                                  packed(&cloud->coordinates[i], points * cloud->frame_count)));
    for (size_t i = 0; i < cloud->view_count; i++)
        document_append(report, document_last(report, "cloud", "views"), view(report, &cloud->views[i], cloud->groups));
}
