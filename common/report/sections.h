/* Sections that either program's report may have. Scores are as the tags give them: larger is better. */
#ifndef COMMON_REPORT_SECTIONS_H
#define COMMON_REPORT_SECTIONS_H

#include "common/report/report.h"
#include "common/result/result.h"
#include "common/text/ecsv.h"

/* The tags, and where they came from. The total likelihood also ends the lead. */
void report_run(Report *report, const Result *result, Provenance provenance);

/* Each evaluation's score in order, with the best so far. */
void report_convergence(Report *report, const double *scores, size_t count);

typedef struct {
    const char *name, *unit; /* the unit may be NULL */
    double value;
    double error;       /* one standard deviation; not shown unless it is positive */
    double least, most; /* its bounds; equal if it was not varied */
    const char *remark; /* such as "at its bound", or NULL */
} ReportParameter;

void report_parameters(Report *report, const char *heading, const ReportParameter *parameters, size_t count);

/* Each as its name, value, error, unit and remark, to fit a phone. */
void report_values(Report *report, const ReportParameter *parameters, size_t count);

/* `steps` evenly spaced values, with `first` and `last` among them. */
typedef struct {
    const char *name, *unit;
    double first, last;
    size_t steps;
} ReportScanAxis;

/* A curve for one axis, or a surface for two. The last axis varies fastest in `scores`. */
void report_scan(Report *report, const ReportScanAxis *axes, size_t axis_count, const double *scores);

#endif
