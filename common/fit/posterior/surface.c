#include "common/fit/posterior/surface.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"

enum { PARTNERS = 32 }; /* later runs that each is paired with */

typedef struct {
    const Trial *trial;
    Vector terms; /* its offset from the centre, and then 1 */
} Row;

static void fit_cell(Surface *surface, size_t cell, const Row *rows, Matrix gram)
{
    const size_t terms = surface->n + 1, cells = surface->data->count;
    Vector sums = {{0}};
    size_t present = 0;
    for (const Row *row = rows; row < rows + surface->count; row++) {
        const double value = row->trial->cells[cell];
        present += isnan(value) ? 0 : 1;
        if (isnan(value))
            matrix_add_outer(&gram, -1, &row->terms, terms);
        else
            algebra_add_scaled(sums.at, value, row->terms.at, terms);
    }
    if (2 * present <= surface->count || present < terms + 4)
        return;

    const Matrix factor = cholesky(&gram, terms);
    CellPlane *own = &surface->planes[cell];
    *own = (CellPlane){true, cholesky_solve(&factor, &sums, terms), 0};
    /* Residuals are scaled so that their mean square over all the runs is the scatter. */
    const double scale = sqrt((double)surface->count / (double)(present - terms));
    for (size_t run = 0; run < surface->count; run++) {
        const double miss = rows[run].trial->cells[cell] - algebra_dot(own->plane.at, rows[run].terms.at, terms);
        const double residual = surface->residuals[run * cells + cell] = isnan(miss) ? 0 : scale * miss;
        own->scatter += residual * residual / (double)surface->count;
    }
}

bool surface_fit(Surface *surface, const CellData *data, size_t n, const Trial *trials, size_t count, size_t fold,
                 size_t folds, Status *status)
{
    surface_free(surface);
    *surface = (Surface){.data = data, .n = n};
    Row *rows = array_new(count, sizeof *rows, "runs", status);
    const bool ok = rows && (surface->planes = array_new(data->count, sizeof(CellPlane), "cells", status)) &&
                    (surface->residuals = array_new(count * data->count, sizeof(double), "cells", status));
    Matrix gram = {{{0}}};
    for (size_t i = 0; i < count; i++)
        algebra_add_scaled(surface->centre.at, 1 / (double)count, trials[i].at.at, n);
    for (size_t i = 0; ok && i < count; i++) {
        if (folds > 0 && i % folds == fold)
            continue;
        Row *row = &rows[surface->count++];
        *row = (Row){&trials[i], vector_minus(&trials[i].at, &surface->centre, n)};
        row->terms.at[n] = 1;
        matrix_add_outer(&gram, 1, &row->terms, n + 1);
    }
    for (size_t cell = 0; ok && cell < data->count; cell++)
        fit_cell(surface, cell, rows, gram);
    free(rows);
    return ok;
}

void surface_free(Surface *surface)
{
    free(surface->planes);
    free(surface->residuals);
    *surface = (Surface){0};
}

double surface_value(const Surface *surface, size_t cell, const Vector *at)
{
    const Vector *plane = &surface->planes[cell].plane, offset = vector_minus(at, &surface->centre, surface->n);
    return plane->at[surface->n] + algebra_dot(plane->at, offset.at, surface->n);
}

/* The planes average a run's counting noise away, yet it is in their scatter, so it is taken off here. The sum of the
 * two stays at least as large as either. */
double surface_data_variance(const Surface *surface, size_t cell)
{
    const Cell *own = &surface->data->items[cell];
    const double stated = own->error * own->error, scatter = surface->planes[cell].scatter;
    const double counted_twice = fmin(fmin(surface->data->sampling, 0.5) * stated, scatter);
    return fmax(stated - counted_twice, own->least_error * own->least_error - scatter);
}

static double total_variance(const Surface *surface, size_t cell)
{
    return surface_data_variance(surface, cell) + surface->planes[cell].scatter;
}

/* The sum of the squared correlations between different cells, less what chance alone gives so few runs. Each pair of
 * different runs estimates it without that bias. */
static double correlation_of(const Surface *surface)
{
    const size_t cells = surface->data->count;
    double sum = 0;
    for (size_t a = 0; a < surface->count; a++) {
        for (size_t b = a + 1; b < size_min(a + 1 + PARTNERS, surface->count); b++) {
            double product = 0, squares = 0;
            for (size_t cell = 0; cell < cells; cell++) {
                const double term = surface->residuals[a * cells + cell] * surface->residuals[b * cells + cell] /
                                    total_variance(surface, cell);
                product += term;
                squares += term * term;
            }
            sum += (product * product - squares) / (double)(size_min(a + 1 + PARTNERS, surface->count) - a - 1);
        }
    }
    return fmax(sum / (double)(surface->count - 1), 0);
}

Goodness surface_goodness(const Surface *surface, const Vector *at)
{
    const CellData *data = surface->data;
    Goodness goodness = {.freedom = (double)data->count - (double)(surface->n + data->constraints)};
    for (size_t cell = 0; cell < data->count; cell++) {
        const double miss = data->items[cell].value - surface_value(surface, cell, at);
        const bool is_measured = surface->planes[cell].is_measured;
        goodness.chi_squared += is_measured ? miss * miss / total_variance(surface, cell) : UNMEASURED_CHI_SQUARED;
        goodness.unmeasured += !is_measured;
        /* A bin that is empty in the data and in every run can show no misfit. */
        goodness.freedom -=
            is_measured && miss * miss + surface->planes[cell].scatter < 1e-12 * total_variance(surface, cell);
    }
    goodness.freedom = fmax(goodness.freedom, 1);
    /* Cells that move together make chi squared vary as one with fewer degrees would (Satterthwaite 1946). But the
     * planes' own faults move them together too, and must not excuse a misfit, so half of the degrees always count.
     * Beyond a few thousand, the number hardly matters. */
    const double correlation = fmin(correlation_of(surface), goodness.freedom);
    const double degrees = fmin(goodness.freedom * goodness.freedom / (goodness.freedom + correlation), 4000);
    goodness.chance =
        maths_gamma_shares(degrees / 2, maths_log(degrees / 2 * goodness.chi_squared / goodness.freedom)).upper;
    return goodness;
}
