#include "separation/fit/cells.h"

#define LEAST_SHARE 1e-300 /* keeps the logarithm finite in cells that are cut out, which hold no stars */

enum { STRIP = QUAD * LANES };

static double total_of(const double *lines)
{
    double total = 0.0;
    for (size_t line = 0; line < SURROGATE_LINES; line++)
        total += lines[line];
    return total;
}

/* Each shell's mean density along LANES lines. Returns nothing of use, as RETURN_BY_KIND needs a value. */
INLINE bool shells_of_kind(TermKind kind, const CellMesh *mesh, const Term *term, size_t line, double *out)
{
    const LineOfSight sight =
        sight_of(term, real3(real_load(mesh->x + line), real_load(mesh->y + line), real_load(mesh->z + line)));
    const Real peak = line_peak(kind, &sight);
    Real weights[QUAD];

    FOR_QUAD (i)
        weights[i] = real_of(mesh->sample_weights[i]);
    for (size_t shell = 0; shell < SURROGATE_SHELLS; shell++) {
        Real distances[QUAD], arguments[QUAD], sum[2] = {real_of(0.0), real_of(0.0)};
        FOR_QUAD (i)
            distances[i] = real_of(mesh->distances[shell][i]);
        quad_start(kind, &sight, distances, arguments);
        quad_add(kind, term, arguments, weights, sum);
        real_store(out + shell * STRIP, line_total(kind, peak, sum));
    }
    return true;
}

static bool shells_of(const CellMesh *mesh, const Term *term, size_t line, double *out)
{
    RETURN_BY_KIND(term, shells_of_kind(kind, mesh, term, line, out));
}

static void predict_strip(const CellMesh *mesh, const Term *term, size_t line, Cells *out, double *totals)
{
    double shells[SURROGATE_SHELLS * STRIP];

    for (size_t i = 0; i < STRIP; i += LANES)
        shells_of(mesh, term, line + i, shells + i);
    for (size_t bin = 0; bin < SURROGATE_BINS; bin++) {
        Real sums[QUAD] = {real_of(0.0), real_of(0.0), real_of(0.0), real_of(0.0)};
        for (size_t shell = mesh->first[bin]; shell < mesh->end[bin]; shell++)
            FOR_QUAD (i)
                sums[i] = real_fma(real_of(mesh->transfer[bin][shell]),
                                   real_load(shells + shell * STRIP + (size_t)i * LANES), sums[i]);
        FOR_QUAD (i) {
            const size_t at = line + (size_t)i * LANES;
            const Real stars = sums[i] * real_load(&mesh->exposure.at[bin][at]);
            real_store(&out->at[bin][at], stars);
            real_store(totals + at, real_load(totals + at) + stars);
        }
    }
}

static double predict(const CellMesh *mesh, const Term *term, Cells *out)
{
    double totals[SURROGATE_LINES] = {0.0};
    for (size_t line = 0; line < SURROGATE_LINES; line += STRIP)
        predict_strip(mesh, term, line, out, totals);
    return total_of(totals);
}

static double compare(const Cells *counts, const Cells *predictions, const double *weights, size_t count)
{
    double totals[SURROGATE_LINES] = {0.0};

    for (size_t bin = 0; bin < SURROGATE_BINS; bin++) {
        double shares[SURROGATE_LINES];
        for (size_t line = 0; line < SURROGATE_LINES; line++)
            shares[line] = LEAST_SHARE;
        for (size_t t = 0; t < count; t++)
            for (size_t line = 0; weights[t] != 0.0 && line < SURROGATE_LINES; line += LANES)
                real_store(shares + line, real_fma(real_of(weights[t]), real_load(&predictions[t].at[bin][line]),
                                                   real_load(shares + line)));
        for (size_t line = 0; line < SURROGATE_LINES; line += LANES) {
            const Real logarithm = real_log_normal(real_max(real_of(LEAST_SHARE), real_load(shares + line)));
            real_store(totals + line, real_fma(real_load(&counts->at[bin][line]), logarithm, real_load(totals + line)));
        }
    }
    return total_of(totals);
}

const CellRoutines LANES_NAME(cell_routines) = {predict, compare};
