/* What a run is to vary, scan and repeat. */
#ifndef COMMON_FIT_PLAN_H
#define COMMON_FIT_PLAN_H

#include "common/cli/fit_options.h"
#include "common/fit/axis.h"
#include "common/fit/points.h"
#include "common/fit/space.h"
#include "common/maths/digest.h"

enum { MAX_SCAN_AXES = 2 };

typedef struct {
    const FitParameter *parameters;
    size_t parameter_count;

    FitMethod method;
    FitSpace space;                    /* empty without a fit */
    FitAxis varied[FIT_MAX_VARIABLES]; /* the parameter behind each variable, ascending */
    FitPoint start;
    size_t evaluations; /* the most that the search may make */

    FitAxis scan[MAX_SCAN_AXES];
    size_t scan_axes;
    size_t ensemble;
    const Points *points; /* NULL, unless the caller sets it after plan_make */
} FitPlan;

/* The parameters must outlive the plan. A noisy search has no natural end, so its default budget is far smaller. */
bool plan_make(FitPlan *plan, const FitOptions *options, const FitParameter *parameters, size_t count, bool noisy,
               Status *status);

/* All the parameters' values at a point. */
void plan_expand(const FitPlan *plan, const FitPoint *point, double *values);
FitPoint plan_point_of(const FitPlan *plan, const double *values);

size_t plan_scan_size(const FitPlan *plan); /* 0 without a scan */

/* A scanned parameter's value at that point of the scan. The last axis varies fastest. */
double plan_scan_value(const FitPlan *plan, size_t point, size_t axis);

void plan_digest(const FitPlan *plan, Digest *digest);

#endif
