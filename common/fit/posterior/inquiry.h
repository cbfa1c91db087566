/* The state of one search for a posterior, for the files of this folder alone. Places are in the unit cube. */
#ifndef COMMON_FIT_POSTERIOR_INQUIRY_H
#define COMMON_FIT_POSTERIOR_INQUIRY_H

#include "common/fit/posterior/posterior.h"

typedef struct {
    const PosteriorTask *task;
    size_t n;
    FitAxis axes[POSTERIOR_MAX_VARIABLES]; /* logarithmic wherever they can be, which makes the model straighter */
    Vector tilt;                           /* what then keeps the prior as the task has it */
    Random random;
    Status *status;

    size_t runs;   /* made so far */
    Trial *trials; /* those that gave any cell; it owns their cells */
    size_t trial_count, trial_capacity;
    double *points; /* room for POSTERIOR_SAMPLES */
} Inquiry;

/* Start one as {0}, and release its surface. */
typedef struct {
    Surface surface;
    Belief likelihood;
    Cloud posterior;
    Goodness goodness;
    bool has_converged;
} Peak;

/* A cell's weight in a run's misfit, which takes the run to be as noisy as the data. Where a value can be missing, the
 * weight falls so that none costs as much as a missing one: an emptier model must never look better. */
double inquiry_weight(const Cell *cell, double squared_miss);
double inquiry_misfit(const CellData *data, const double *cells);

double inquiry_value(const Inquiry *inquiry, size_t variable, double place);

/* Makes runs at the first `count` of its points. */
bool inquiry_run(Inquiry *inquiry, size_t count);

size_t inquiry_round_size(size_t n);

/* Closes in on a peak, from the whole cube or else from `start`, until it converges or `most_runs` are made in all.
 * There must be room for a round, or for two from the whole cube. */
bool inquiry_close_in(Inquiry *inquiry, const Cloud *start, size_t most_runs, Peak *peak);

/* Looks along each variable for other peaks. It may replace `peak` with a better one. */
bool inquiry_look_around(Inquiry *inquiry, Peak *peak, Posterior *posterior);

#endif
