/* The posterior of a few variables, given data and a noisy model that is dear to run. It is local and near-Gaussian.
 * docs/contributors/posterior.md has the method. */
#ifndef COMMON_FIT_POSTERIOR_POSTERIOR_H
#define COMMON_FIT_POSTERIOR_POSTERIOR_H

#include "common/fit/axis.h"
#include "common/fit/errors.h"
#include "common/fit/posterior/surface.h"

enum { POSTERIOR_SAMPLES = 4000 };

#define POOR_FIT_CHANCE 1e-3

typedef struct {
    const FitAxis *axes; /* the prior is uniform along each, or along its logarithm */
    size_t n;
    const CellData *data;
    size_t most_runs;
    uint32_t seed;

    /* Makes a run at each point, and gives the cells of each in turn. False asks the caller to give up. */
    bool (*run)(void *context, const double *points, size_t count, double *cells);
    void *context;
} PosteriorTask;

/* Values are in the parameters' own units. */
typedef struct {
    double *samples; /* each has n numbers */
    Cloud moments;
    Verdict verdicts[POSTERIOR_MAX_VARIABLES];
    Goodness goodness;
    double widening; /* of the errors, for a poor fit; otherwise 1 */
    bool has_converged;
    bool has_looked_around; /* the runs sufficed to look for other peaks */
    bool has_rival;         /* another peak fits about as well */
    Vector rival;
    double *model, *spread; /* in each cell: a run's mean and standard deviation over the posterior, or NaN */
} Posterior;

/* The most runs to make: `wanted`, or a default if that is 0. It fails if they cannot suffice. */
bool posterior_budget(size_t n, size_t wanted, size_t *runs, Status *status);

size_t posterior_likely_runs(size_t n, size_t most_runs);

/* The status stays empty if it was `run` that gave up. Release it with posterior_free, even after a failure. */
bool posterior_find(Posterior *posterior, const PosteriorTask *task, Status *status);
void posterior_free(Posterior *posterior);

#endif
