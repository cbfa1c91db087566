/* The runs near one place, and the plane through them for each cell. What a plane leaves over counts as noise: the
 * seeds' scatter, and whatever curvature the runs span. */
#ifndef COMMON_FIT_POSTERIOR_SURFACE_H
#define COMMON_FIT_POSTERIOR_SURFACE_H

#include "common/base/status.h"
#include "common/fit/posterior/belief.h"
#include "common/fit/posterior/cells.h"

typedef struct {
    Vector at; /* in the unit cube */
    const double *cells;
    double misfit; /* see inquiry_misfit */
} Trial;

typedef struct {
    bool is_measured; /* by most of the runs; otherwise the rest is zeros */
    Vector plane;     /* the slopes, and then the value at the centre */
    double scatter;   /* the variance about it */
} CellPlane;

/* Start one as {0}. */
typedef struct {
    const CellData *data;
    size_t n, count; /* variables; runs */
    Vector centre;
    CellPlane *planes;
    double *residuals; /* of each run in turn; 0 where it has no value */
} Surface;

/* It takes the runs whose index is not `fold` modulo `folds`, or all if `folds` is 0. */
bool surface_fit(Surface *surface, const CellData *data, size_t n, const Trial *trials, size_t count, size_t fold,
                 size_t folds, Status *status);
void surface_free(Surface *surface);

double surface_value(const Surface *surface, size_t cell, const Vector *at);

/* The variance of the data's own part in its difference from a run. */
double surface_data_variance(const Surface *surface, size_t cell);

typedef struct {
    double chi_squared, freedom;
    double chance; /* of so large a chi squared, if the model is right */
    size_t unmeasured;
} Goodness;

Goodness surface_goodness(const Surface *surface, const Vector *at);

/* The likelihood of the data, from all the runs that the surface was fitted to. */
bool surface_likelihood(const Surface *surface, const Trial *trials, Belief *likelihood, Status *status);

#endif
