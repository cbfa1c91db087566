/* The cells are compressed to one summary for each variable (Alsing & Wandelt 2018), with weights from the planes'
 * slopes and the noise's covariance. Both are noisy, and would overstate what the data tell. So the summaries' own
 * slopes and noise are measured on runs that had no part in the weights. */
#include <stdlib.h>

#include "common/base/array.h"
#include "common/fit/posterior/surface.h"

/* The share of the runs' covariance that is replaced by its diagonal, since there are hardly more runs than cells. */
#define SHRINKAGE 0.2

enum { FOLDS = 8, MOST_ITERATIONS = 40, WORK_VECTORS = 5 };

typedef struct {
    const Surface *whole;
    const Trial *trials;
    double *weights; /* for each variable, one for each cell */
    double *work;
    Vector *summaries; /* of each run, and then of the data */
    Matrix data_noise; /* of the data's summary */
} Compression;

static double diagonal_of(const Surface *surface, size_t cell)
{
    return surface_data_variance(surface, cell) + SHRINKAGE * surface->planes[cell].scatter;
}

static void times_covariance(const Surface *surface, const double *diagonal, const double *vector, double *product)
{
    const size_t cells = surface->data->count;
    for (size_t cell = 0; cell < cells; cell++)
        product[cell] = diagonal[cell] * vector[cell];
    for (const double *run = surface->residuals; run < surface->residuals + surface->count * cells; run += cells)
        algebra_add_scaled(product, (1 - SHRINKAGE) / (double)surface->count * algebra_dot(run, vector, cells), run,
                           cells);
}

/* The slopes along that variable, times the inverse covariance, by conjugate gradients. They need not converge: any
 * weights give a valid summary. */
static void find_weights(const Surface *surface, size_t variable, double *work, double *weights)
{
    const size_t cells = surface->data->count;
    double *diagonal = work, *rest = diagonal + cells, *scaled = rest + cells, *direction = scaled + cells,
           *bent = direction + cells;
    for (size_t cell = 0; cell < cells; cell++) {
        diagonal[cell] = diagonal_of(surface, cell);
        rest[cell] = surface->planes[cell].plane.at[variable];
        direction[cell] = rest[cell] / diagonal[cell];
        weights[cell] = 0;
    }
    const double first = algebra_dot(rest, direction, cells);
    double size = first;
    for (int iteration = 0; iteration < MOST_ITERATIONS && size > 1e-8 * first; iteration++) {
        times_covariance(surface, diagonal, direction, bent);
        const double step = size / algebra_dot(direction, bent, cells), before = size;
        algebra_add_scaled(weights, step, direction, cells);
        algebra_add_scaled(rest, -step, bent, cells);
        for (size_t cell = 0; cell < cells; cell++)
            scaled[cell] = rest[cell] / diagonal[cell];
        size = algebra_dot(rest, scaled, cells);
        for (size_t cell = 0; cell < cells; cell++)
            direction[cell] = scaled[cell] + size / before * direction[cell];
    }
}

/* With this fold's weights: its own runs' summaries, and its share of the data's. */
static void summarise_fold(Compression *compression, size_t fold)
{
    const Surface *whole = compression->whole;
    const size_t n = whole->n, cells = whole->data->count;
    for (size_t cell = 0; cell < cells; cell++) {
        if (!whole->planes[cell].is_measured)
            continue;
        const double central = whole->planes[cell].plane.at[n];
        Vector weights = {{0}};
        for (size_t i = 0; i < n; i++)
            weights.at[i] = compression->weights[i * cells + cell];
        for (size_t run = fold; run < whole->count; run += FOLDS) {
            const Trial *trial = &compression->trials[run];
            const double value =
                isnan(trial->cells[cell]) ? surface_value(whole, cell, &trial->at) : trial->cells[cell];
            algebra_add_scaled(compression->summaries[run].at, value - central, weights.at, n);
        }
        algebra_add_scaled(compression->summaries[whole->count].at,
                           (whole->data->items[cell].value - central) / (double)FOLDS, weights.at, n);
        matrix_add_outer(&compression->data_noise, surface_data_variance(whole, cell) / (double)FOLDS, &weights, n);
    }
}

/* The summaries' planes are those of a surface whose cells they are. */
static Belief belief_from(const Compression *compression, const Surface *summary)
{
    const size_t n = summary->n;
    const double runs = (double)summary->count, terms = (double)n + 1;
    /* For the planes' own errors, and for inverting a covariance from few runs (Hartlap, Simon & Schneider 2007). */
    const double allowance = (1 + terms / runs) * (runs - terms) / fmax(runs - 2 * terms, 1);
    Matrix noise = compression->data_noise, slopes = {{{0}}};
    Vector miss = {{0}};
    for (size_t run = 0; run < summary->count; run++) {
        Vector residual = {{0}};
        memcpy(residual.at, summary->residuals + run * n, n * sizeof(double));
        matrix_add_outer(&noise, allowance / runs, &residual, n);
    }
    const Matrix factor = cholesky(&noise, n);
    for (size_t i = 0; i < n; i++) {
        Vector along = {{0}};
        for (size_t k = 0; k < n; k++)
            along.at[k] = summary->planes[k].plane.at[i];
        memcpy(slopes.at[i], cholesky_whiten(&factor, &along, n).at, sizeof along.at);
        miss.at[i] = compression->summaries[summary->count].at[i] - surface_value(summary, i, &(Vector){{0}});
    }
    miss = cholesky_whiten(&factor, &miss, n);
    Belief belief = {.shift = matrix_times(&slopes, &miss, n)};
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            belief.precision.at[i][k] = algebra_dot(slopes.at[i], slopes.at[k], n);
    return belief;
}

bool surface_likelihood(const Surface *whole, const Trial *trials, Belief *likelihood, Status *status)
{
    const size_t n = whole->n, cells = whole->data->count, count = whole->count;
    Compression compression = {.whole = whole, .trials = trials};
    Surface part = {0};
    Trial *compressed = array_new(count, sizeof *compressed, "runs", status);
    bool ok = compressed && (compression.weights = array_new(n * cells, sizeof(double), "cells", status)) &&
              (compression.work = array_new(WORK_VECTORS * cells, sizeof(double), "cells", status)) &&
              (compression.summaries = array_new(count + 1, sizeof(Vector), "runs", status));
    for (size_t fold = 0; ok && fold < FOLDS; fold++) {
        ok = surface_fit(&part, whole->data, n, trials, count, fold, FOLDS, status);
        for (size_t i = 0; ok && i < n; i++)
            find_weights(&part, i, compression.work, compression.weights + i * cells);
        if (ok)
            summarise_fold(&compression, fold);
    }
    for (size_t run = 0; ok && run < count; run++)
        compressed[run] = (Trial){trials[run].at, compression.summaries[run].at, 0};
    const CellData summaries = {.count = n};
    ok = ok && surface_fit(&part, &summaries, n, compressed, count, 0, 0, status);
    if (ok)
        *likelihood = belief_from(&compression, &part);
    surface_free(&part);
    free(compressed);
    free(compression.weights);
    free(compression.work);
    free(compression.summaries);
    return ok;
}
