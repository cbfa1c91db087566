#include "common/fit/posterior/posterior.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/fit/posterior/inquiry.h"

#define FIRST_PEAK_SHARE 0.7 /* of the runs, so that a search that wanders still looks around */
#define UNCONSTRAINED 0.75   /* of the prior's standard deviation */
#define NEAR_BOUND 2.0       /* standard deviations */

enum { USUAL_ROUNDS = 24, LIKELY_ROUNDS = 10, LEAST_ROUNDS = 3 };

bool posterior_budget(size_t n, size_t wanted, size_t *runs, Status *status)
{
    const size_t least = LEAST_ROUNDS * inquiry_round_size(n);
    *runs = wanted > 0 ? wanted : USUAL_ROUNDS * inquiry_round_size(n);
    if (n > POSTERIOR_MAX_VARIABLES)
        return fail(status, "a posterior can have %d parameters at most", POSTERIOR_MAX_VARIABLES);
    return *runs >= least ||
           fail(status,
                "a posterior of %zu parameter%s needs at least %zu evaluations, and usually three times as many", n,
                n == 1 ? "" : "s", least);
}

size_t posterior_likely_runs(size_t n, size_t most_runs)
{
    return size_min(LIKELY_ROUNDS * inquiry_round_size(n), most_runs);
}

static void choose_axes(Inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->n; i++) {
        FitAxis *axis = &inquiry->axes[i];
        *axis = inquiry->task->axes[i];
        /* A range from nearly 0 is meant to be linear. */
        if (axis->is_log || !(axis->first > 0.02 * axis->last))
            continue;
        axis->is_log = true;
        inquiry->tilt.at[i] = axis_variable(axis, axis->last) - axis_variable(axis, axis->first);
    }
}

/* In the variable along which the prior is uniform, as a share of its range. */
static Verdict verdict_on(const FitAxis *axis, const double *samples, size_t n)
{
    const double from = axis_variable(axis, axis->first), to = axis_variable(axis, axis->last);
    double mean = 0, square = 0;
    for (size_t i = 0; i < POSTERIOR_SAMPLES; i++) {
        const double place = (axis_variable(axis, samples[i * n]) - from) / (to - from);
        mean += place / (double)POSTERIOR_SAMPLES;
        square += place * place / (double)POSTERIOR_SAMPLES;
    }
    const double deviation = sqrt(fmax(square - mean * mean, 0));
    if (deviation * sqrt(CUBE_PRECISION) > UNCONSTRAINED)
        return VERDICT_UNCONSTRAINED;
    return fmin(mean, 1 - mean) < NEAR_BOUND * deviation ? VERDICT_NEAR_BOUND : VERDICT_SOUND;
}

static void predict(Posterior *posterior, const Surface *surface, const Cloud *cloud)
{
    for (size_t cell = 0; cell < surface->data->count; cell++) {
        const CellPlane *own = &surface->planes[cell];
        const Vector swing = matrix_times(&cloud->covariance, &own->plane, surface->n);
        posterior->model[cell] = own->is_measured ? surface_value(surface, cell, &cloud->mean) : NAN;
        posterior->spread[cell] =
            own->is_measured ? sqrt(own->scatter + algebra_dot(swing.at, own->plane.at, surface->n)) : NAN;
    }
}

static void conclude(Posterior *posterior, Inquiry *inquiry, const Peak *peak)
{
    const size_t n = inquiry->n;
    const Goodness goodness = peak->goodness;
    const double misfit = goodness.chance < POOR_FIT_CHANCE ? goodness.chi_squared / goodness.freedom : 1;
    const Belief belief = belief_temper(&peak->likelihood, misfit, &inquiry->tilt, n);

    belief_draw(&belief, n, &inquiry->random, inquiry->points, POSTERIOR_SAMPLES);
    const Cloud in_cube = cloud_of(inquiry->points, POSTERIOR_SAMPLES, n);
    predict(posterior, &peak->surface, &in_cube);
    for (size_t i = 0; i < POSTERIOR_SAMPLES * n; i++)
        posterior->samples[i] = inquiry_value(inquiry, i % n, inquiry->points[i]);
    posterior->moments = cloud_of(posterior->samples, POSTERIOR_SAMPLES, n);
    for (size_t i = 0; i < n; i++)
        posterior->verdicts[i] = verdict_on(&inquiry->task->axes[i], posterior->samples + i, n);
    posterior->goodness = goodness;
    posterior->widening = sqrt(misfit);
    posterior->has_converged = peak->has_converged;
}

/* With whatever runs are left. */
static bool finish_peak(Inquiry *inquiry, Peak *peak)
{
    Cloud start = peak->posterior;
    if (peak->has_converged || inquiry->runs + inquiry_round_size(inquiry->n) > inquiry->task->most_runs)
        return true;
    for (size_t i = 0; i < inquiry->n; i++)
        algebra_add_scaled(start.covariance.at[i], 3, peak->posterior.covariance.at[i], inquiry->n);
    return inquiry_close_in(inquiry, &start, inquiry->task->most_runs, peak);
}

bool posterior_find(Posterior *posterior, const PosteriorTask *task, Status *status)
{
    const size_t n = task->n, usual = USUAL_ROUNDS * inquiry_round_size(n);
    const size_t for_first =
        task->most_runs < usual / 2 ? task->most_runs : (size_t)(FIRST_PEAK_SHARE * (double)task->most_runs);
    Inquiry inquiry = {.task = task, .n = n, .status = status};
    Peak peak = {0};

    *posterior = (Posterior){0};
    choose_axes(&inquiry);
    random_start(&inquiry.random, task->seed);
    const bool ok = (inquiry.points = array_new(POSTERIOR_SAMPLES * n, sizeof(double), "samples", status)) &&
                    (posterior->samples = array_new(POSTERIOR_SAMPLES * n, sizeof(double), "samples", status)) &&
                    (posterior->model = array_new(task->data->count, sizeof(double), "cells", status)) &&
                    (posterior->spread = array_new(task->data->count, sizeof(double), "cells", status)) &&
                    inquiry_close_in(&inquiry, NULL, for_first, &peak) &&
                    inquiry_look_around(&inquiry, &peak, posterior) && finish_peak(&inquiry, &peak);
    if (ok)
        conclude(posterior, &inquiry, &peak);
    surface_free(&peak.surface);
    for (size_t i = 0; i < inquiry.trial_count; i++)
        free((void *)inquiry.trials[i].cells);
    free(inquiry.trials);
    free(inquiry.points);
    return ok;
}

void posterior_free(Posterior *posterior)
{
    free(posterior->samples);
    free(posterior->model);
    free(posterior->spread);
    *posterior = (Posterior){0};
}
