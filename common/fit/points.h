/* The table of --points: a row for each run, with columns named as in a fit's log. */
#ifndef COMMON_FIT_POINTS_H
#define COMMON_FIT_POINTS_H

#include "common/fit/parameter.h"
#include "common/maths/digest.h"
#include "common/text/header.h"

typedef struct {
    size_t count;                      /* of rows */
    size_t width;                      /* the parameters that the table has */
    size_t indices[TABLE_MAX_COLUMNS]; /* which they are, ascending */
    bool has_seeds;
    double *rows; /* their values, and then the seed */
} Points;

/* For parameters named p1, p2 and so on: how many there are, if the command line has `given`. */
size_t points_count_parameters(const Text *text, size_t given);

/* A parameter whose value is NaN must have a column. Release it with points_free, even after a failure. */
bool points_read(Points *points, const Text *text, const FitParameter *parameters, size_t count, Status *status);
void points_free(Points *points);

/* Sets what that row has, and leaves the rest. */
void points_get(const Points *points, size_t row, double *values, uint32_t *seed);

/* The least and the greatest value in one of its `width` columns. */
void points_span(const Points *points, size_t column, double *least, double *most);

void points_digest(const Points *points, Digest *digest);

#endif
