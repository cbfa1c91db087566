/* Each round makes runs where the posterior so far lies, and fits the planes again to all the runs there. */
#include <stdlib.h>

#include "common/base/array.h"
#include "common/fit/posterior/inquiry.h"

#define SPREAD 4.0      /* a round's variance over the posterior's, at most: enough to tell slopes from noise */
#define BEST_SPREAD 2.0 /* and over that of the best runs */
#define OUTLYING 4.0    /* times the misfit of a good run */
#define REACH 2.0       /* deviations of a round, within which its planes are trusted */

/* Convergence: so many rounds' worth of runs lie near, and the last one changed little. */
#define LEAST_ROUNDS_NEAR 3
#define LARGEST_SHIFT 0.5
#define LARGEST_RESIZE 1.3

enum { MOMENT_SAMPLES = 1000 };

/* A multiple of 15 keeps 16 cores busy, and also 15 workers beside their driver. */
size_t inquiry_round_size(size_t n)
{
    return 15 * size_max(pieces_of(n + 1, 2), 2);
}

double inquiry_value(const Inquiry *inquiry, size_t variable, double place)
{
    const FitAxis *axis = &inquiry->axes[variable];
    const double from = axis_variable(axis, axis->first), to = axis_variable(axis, axis->last);
    return fmin(fmax(axis_value(axis, from + place * (to - from)), axis->first), axis->last);
}

double inquiry_weight(const Cell *cell, double squared_miss)
{
    const double variance = fmax(2 * cell->error * cell->error, cell->least_error * cell->least_error);
    return 1 / (variance + (cell->can_be_missing ? squared_miss / UNMEASURED_CHI_SQUARED : 0));
}

double inquiry_misfit(const CellData *data, const double *cells)
{
    double sum = 0;
    for (size_t i = 0; i < data->count; i++) {
        const double miss = data->items[i].value - cells[i];
        sum += isnan(miss) ? UNMEASURED_CHI_SQUARED : miss * miss * inquiry_weight(&data->items[i], miss * miss);
    }
    return sum;
}

static bool keep_trial(Inquiry *inquiry, const double *at, const double *cells)
{
    const size_t count = inquiry->task->data->count;
    size_t first = 0;
    while (first < count && isnan(cells[first]))
        first++;
    if (first == count)
        return true;
    Trial *trials = array_grow(inquiry->trials, &inquiry->trial_capacity, inquiry->trial_count + 1, sizeof *trials,
                               "runs", inquiry->status);
    inquiry->trials = trials ? trials : inquiry->trials;
    double *copy = trials ? array_new(count, sizeof *copy, "cells", inquiry->status) : NULL;
    if (!copy)
        return false;
    Trial *trial = &trials[inquiry->trial_count++];
    *trial = (Trial){.cells = memcpy(copy, cells, count * sizeof *cells),
                     .misfit = inquiry_misfit(inquiry->task->data, cells)};
    memcpy(trial->at.at, at, inquiry->n * sizeof *at);
    return true;
}

bool inquiry_run(Inquiry *inquiry, size_t count)
{
    const PosteriorTask *task = inquiry->task;
    const size_t n = inquiry->n, width = task->data->count;
    double *values = array_new(count * (n + width), sizeof *values, "cells", inquiry->status);
    if (!values)
        return false;
    double *cells = values + count * n;
    for (size_t i = 0; i < count * n; i++)
        values[i] = inquiry_value(inquiry, i % n, inquiry->points[i]);
    bool ok = task->run(task->context, values, count, cells);
    for (size_t run = 0; ok && run < count; run++)
        ok = keep_trial(inquiry, inquiry->points + run * n, cells + run * width);
    inquiry->runs += count;
    free(values);
    return ok;
}

static Cloud cloud_from(Inquiry *inquiry, const Belief *belief)
{
    belief_draw(belief, inquiry->n, &inquiry->random, inquiry->points, MOMENT_SAMPLES);
    return cloud_of(inquiry->points, MOMENT_SAMPLES, inquiry->n);
}

static int by_misfit(const void *first, const void *second)
{
    const Trial *a = first, *b = second;
    return a->misfit != b->misfit ? (a->misfit > b->misfit) - (a->misfit < b->misfit)
                                  : (a->at.at[0] > b->at.at[0]) - (a->at.at[0] < b->at.at[0]);
}

static size_t least_runs(size_t n)
{
    return 5 * (n + 2);
}

/* The last round's runs, and the earlier ones that could have been among them. Where the workunit has refused too many,
 * it reaches further. */
static size_t gather_near(const Inquiry *inquiry, const Cloud *region, size_t first_new, Trial *near)
{
    const size_t n = inquiry->n;
    const Matrix factor = cholesky(&region->covariance, n);
    size_t count = 0;
    for (double reach = (double)n + 3 * sqrt(2 * (double)n); count < least_runs(n) && isfinite(reach); reach *= 2) {
        count = 0;
        for (size_t i = 0; i < inquiry->trial_count; i++)
            if (i >= first_new || squared_distance(&factor, &inquiry->trials[i].at, &region->mean, n) <= reach)
                near[count++] = inquiry->trials[i];
    }
    return count;
}

/* A plane cannot span a cliff, as between a dwarf that survives and one that does not. So runs are left out that fit
 * far worse than the best, by more than a seed could explain. It leaves them best first. */
static size_t drop_outliers(Trial *near, size_t count, size_t n)
{
    qsort(near, count, sizeof *near, by_misfit);
    const double most = OUTLYING * near[size_min(least_runs(n) / 4, count - 1)].misfit;
    while (count > least_runs(n) && near[count - 1].misfit > most)
        count--;
    return count;
}

static Cloud cloud_of_best(Inquiry *inquiry, const Trial *near, size_t count)
{
    const size_t n = inquiry->n,
                 best = size_min(size_max(count / 3, least_runs(n) - n), size_min(count, POSTERIOR_SAMPLES));
    for (size_t i = 0; i < best; i++)
        memcpy(inquiry->points + i * n, near[i].at.at, n * sizeof(double));
    return cloud_of(inquiry->points, best, n);
}

/* It also gives where the runs that fit best lie. */
static bool learn(Inquiry *inquiry, const Cloud *region, size_t first_new, Peak *peak, Cloud *best)
{
    const size_t n = inquiry->n;
    if (inquiry->trial_count < least_runs(n))
        return fail(inquiry->status, "only %zu of %zu runs gave a result, and a posterior needs %zu; narrow the ranges",
                    inquiry->trial_count, inquiry->runs, least_runs(n));
    Trial *near = array_new(inquiry->trial_count, sizeof *near, "runs", inquiry->status);
    const size_t count = near ? drop_outliers(near, gather_near(inquiry, region, first_new, near), n) : 0;
    if (near)
        *best = cloud_of_best(inquiry, near, count);
    const bool ok = near && surface_fit(&peak->surface, inquiry->task->data, n, near, count, 0, 0, inquiry->status) &&
                    surface_likelihood(&peak->surface, near, &peak->likelihood, inquiry->status);
    free(near);
    if (!ok)
        return false;
    const Belief posterior = belief_temper(&peak->likelihood, 1, &inquiry->tilt, n);
    peak->posterior = cloud_from(inquiry, &posterior);
    peak->goodness = surface_goodness(&peak->surface, &peak->posterior.mean);
    return true;
}

static bool has_settled(const Cloud *before, const Cloud *now, double misfit, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        const double error = sqrt(now->covariance.at[i][i]), ratio = error / sqrt(before->covariance.at[i][i]);
        if (!(fabs(now->mean.at[i] - before->mean.at[i]) < LARGEST_SHIFT * sqrt(misfit) * error &&
              ratio < LARGEST_RESIZE && 1 / ratio < LARGEST_RESIZE))
            return false;
    }
    return true;
}

/* Curvature counts as noise, so planes alone may never narrow a wide posterior. The best runs' places do. */
static void keep_near(Belief *next, const Cloud *best, size_t n)
{
    const Belief near = belief_about(best, n);
    algebra_add_scaled(next->shift.at, 1 / BEST_SPREAD, near.shift.at, n);
    for (size_t i = 0; i < n; i++)
        algebra_add_scaled(next->precision.at[i], 1 / BEST_SPREAD, near.precision.at[i], n);
}

bool inquiry_close_in(Inquiry *inquiry, const Cloud *start, size_t most_runs, Peak *peak)
{
    const size_t n = inquiry->n, size = inquiry_round_size(n);
    Belief next = start ? belief_about(start, n) : (Belief){0};
    for (size_t round = 0; !peak->has_converged && (round == 0 || inquiry->runs + size <= most_runs); round++) {
        const bool is_whole = round == 0 && !start;
        const Cloud region = cloud_from(inquiry, &next), before = peak->posterior;
        const size_t first_new = inquiry->trial_count;
        Cloud best;
        if (is_whole)
            belief_fill_cube(n, &inquiry->random, inquiry->points, 2 * size);
        else
            belief_draw(&next, n, &inquiry->random, inquiry->points, size);
        if (!inquiry_run(inquiry, is_whole ? 2 * size : size) || !learn(inquiry, &region, first_new, peak, &best))
            return false;

        /* A model that misses the data has noisier steps, and so has one that leaps beyond its runs. */
        const Matrix factor = cholesky(&region.covariance, n);
        const double misfit = fmax(peak->goodness.chi_squared / peak->goodness.freedom, 1);
        const Belief widened = belief_temper(&peak->likelihood, misfit, &inquiry->tilt, n);
        const Cloud aim = cloud_from(inquiry, &widened);
        const double leap = squared_distance(&factor, &aim.mean, &region.mean, n) / fmax(REACH * REACH, (double)n);
        next = belief_temper(&peak->likelihood, SPREAD * misfit * fmax(leap, 1), &inquiry->tilt, n);
        keep_near(&next, &best, n);
        peak->has_converged = round > 0 && leap < 1 && peak->surface.count >= LEAST_ROUNDS_NEAR * size &&
                              has_settled(&before, &peak->posterior, misfit, n);
    }
    return true;
}
