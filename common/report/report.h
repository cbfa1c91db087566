/* One self-contained web page of tables and pictures. Each call adds to the end of it and copies what it is given.
 * A lack of memory sticks, and report_write tells. Text may be any bytes, and is always shown as text. A number that
 * is not finite leaves a gap in a picture. */
#ifndef COMMON_REPORT_REPORT_H
#define COMMON_REPORT_REPORT_H

#include <stddef.h>

#include "common/base/status.h"

typedef struct Report Report;

Report *report_new(const char *title, Status *status); /* NULL on failure */
void report_free(Report *report);
bool report_write(const Report *report, const char *path, Status *status);

/* For a caller that could not prepare its part: report_write will fail with this message. */
void report_abandon(Report *report, const Status *status);

/* Work space as from array_new, to be released with free. If it is NULL, the report has been abandoned. */
void *report_array(Report *report, size_t count, size_t item_size);

/* For choosing an axis's ends: puts the finite values first, in ascending order, and returns their number. */
size_t report_sort(double *values, size_t count);

/* What is added between these two goes to the top of the page, under the heading Verdict. */
void report_begin_lead(Report *report);
void report_end_lead(Report *report);
bool report_has_lead(const Report *report);

void report_section(Report *report, const char *heading);
void report_note(Report *report, const char *format, ...) PRINTF_LIKE(2);

/* Facts that follow one another form a list. */
void report_fact(Report *report, const char *label, const char *format, ...) PRINTF_LIKE(3);

/* `headings` ends with NULL. Cells fill the table row by row. */
void report_table(Report *report, const char *const *headings);
void report_cell(Report *report, const char *format, ...) PRINTF_LIKE(2);

typedef struct {
    const char *label, *unit; /* the unit may be NULL or empty */
    double start, end;        /* left to right, or bottom to top; if they are equal, the data decide */
} ReportAxis;

/* Colours 1 to 7 are a palette's, which then repeats. */
enum { COLOUR_TEXT = 0, COLOUR_FAINT = 1000 };

typedef enum { SERIES_LINE, SERIES_POINTS, SERIES_STEPS } SeriesStyle;

typedef struct {
    const char *name; /* for the legend, or NULL */
    SeriesStyle style;
    unsigned colour;
    bool residual; /* it goes in a strip below the chart, in units of standard deviations */
    size_t count;
    const double *x, *y;
    const double *error; /* of y, or NULL */
} ReportSeries;

/* Series go into the latest chart. */
void report_chart(Report *report, const char *title, ReportAxis x, ReportAxis y);
void report_series(Report *report, const ReportSeries *series);

/* A grid of coloured cells. The ends of `x` and `y` are its outer edges. */
typedef struct {
    const char *title;
    ReportAxis x, y, colour;
    size_t columns, rows;
    const double *values; /* y varies fastest */
    bool centred;         /* 0 is neutral, and the two signs have a hue each */
    const double *mark;   /* the x and y of a cross, or NULL */
} ReportMap;

void report_map(Report *report, const ReportMap *map);

/* Each variable's histogram, and each pair's scatter. Every sample has a number for each axis. */
void report_corner(Report *report, const char *title, const ReportAxis *axes, size_t axis_count, const double *samples,
                   size_t sample_count);

/* A run of consecutive points. */
typedef struct {
    const char *name;
    size_t count;
    unsigned colour;
    bool landmark; /* a cross with the name beside it */
} CloudGroup;

/* Points beyond the axis's ends, which must differ, are not shown. */
typedef struct {
    ReportAxis axis;
    const float *values; /* every point in the first frame, then in the second, ... */
} CloudCoordinate;

/* A thin line under the points, with a label (or NULL) at its end. */
typedef struct {
    const char *label;
    size_t count;
    const double *x, *y;
} CloudGuide;

typedef struct {
    const char *title;
    size_t x, y;   /* which coordinates */
    bool to_scale; /* a unit is as long on either axis */
    const CloudGuide *guides;
    size_t guide_count;
    const CloudGroup *only; /* the one of the cloud's groups that it shows, or NULL for all */
} CloudView;

/* Several views of one set of points. With more than one frame, a slider plays them through time. */
typedef struct {
    const CloudGroup *groups; /* later ones are drawn over earlier ones */
    size_t group_count;
    const CloudCoordinate *coordinates;
    size_t coordinate_count;
    const CloudView *views;
    size_t view_count;
    size_t frame_count;
    const double *times; /* or NULL for a single frame */
    const char *time_unit;
} ReportCloud;

void report_cloud(Report *report, const ReportCloud *cloud);

#endif
