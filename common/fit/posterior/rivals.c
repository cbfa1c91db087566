/* Other peaks, such as a dwarf's with one passage more. Probes go along each variable, and another search starts from
 * any that fits better than the peak, or fairly well beyond a ridge. */
#include <stdlib.h>

#include "common/base/array.h"
#include "common/fit/posterior/inquiry.h"

#define CLEARLY 1.5     /* one run's misfit is clearly above another's by this factor, and their noise */
#define PROMISING 4.0   /* a probe may lie on a peak's flank, with this many times the misfit */
#define CONTENDING 25.0 /* in chi squared */
#define APART 25.0      /* in squared deviations */

enum { LEAST_PROBES = 12, ALL_PROBES = 48, MOST_RIVALS = 2, MOST_RIVAL_ROUNDS = 5 };

/* What one run there would get. The scatter counts, or a wide posterior's blurred mean could pass for a model. */
static double usual_misfit(const Peak *peak)
{
    const Surface *surface = &peak->surface;
    double sum = 0;
    for (size_t i = 0; i < surface->data->count; i++) {
        const Cell *cell = &surface->data->items[i];
        const double miss = cell->value - surface_value(surface, i, &peak->posterior.mean);
        const double square = miss * miss + surface->planes[i].scatter;
        sum += surface->planes[i].is_measured ? square * inquiry_weight(cell, square) : UNMEASURED_CHI_SQUARED;
    }
    return sum;
}

/* After the other variables have made up what they can, by the peak's slopes. */
static double misfit_of_probe(const Surface *surface, const Trial *probe, size_t variable)
{
    const size_t n = surface->n;
    Matrix curvature = {{{0}}};
    Vector slope = {{0}};
    for (size_t i = 0; i < surface->data->count; i++) {
        const double miss = surface->data->items[i].value - probe->cells[i];
        if (isnan(miss))
            continue;
        const double weight = inquiry_weight(&surface->data->items[i], miss * miss);
        Vector plane = surface->planes[i].plane;
        plane.at[variable] = 0;
        matrix_add_outer(&curvature, weight, &plane, n);
        algebra_add_scaled(slope.at, weight * miss, plane.at, n);
    }
    for (size_t i = 0; i < n; i++)
        curvature.at[i][i] += CUBE_PRECISION;
    const Matrix factor = cholesky(&curvature, n);
    return probe->misfit - squared_distance(&factor, &slope, &(Vector){{0}}, n);
}

typedef struct {
    Vector at;
    size_t variable;
    double misfit;
    bool is_promising;
} Probe;

typedef struct {
    Probe *probes;
    size_t count, per_variable;
} Probes;

static void rate_probes(const Inquiry *inquiry, const Peak *peak, Probes *probes)
{
    const Trial *trials = inquiry->trials + inquiry->trial_count - probes->count;
    for (size_t i = 0; i < probes->count; i++) {
        size_t variable = 0;
        while (variable + 1 < inquiry->n && trials[i].at.at[variable] == peak->posterior.mean.at[variable])
            variable++;
        probes->probes[i] =
            (Probe){trials[i].at, variable, misfit_of_probe(&peak->surface, &trials[i], variable), false};
    }
}

static bool is_promising(const Probes *probes, const Probe *probe, const Peak *peak)
{
    const double usual = usual_misfit(peak),
                 clear = CLEARLY * probe->misfit + 3 * sqrt(2 * (double)peak->surface.data->count);
    const size_t i = probe->variable;
    double ridge = 0;
    for (const Probe *other = probes->probes; other < probes->probes + probes->count; other++)
        if (other->variable == i &&
            (other->at.at[i] - probe->at.at[i]) * (other->at.at[i] - peak->posterior.mean.at[i]) < 0)
            ridge = fmax(ridge, other->misfit);
    return usual > clear || (ridge > clear && probe->misfit < PROMISING * usual);
}

static bool send_probes(Inquiry *inquiry, const Peak *peak, Probes *probes)
{
    const size_t n = inquiry->n, before = inquiry->trial_count, count = n * probes->per_variable;
    for (size_t i = 0; i < count; i++) {
        double *point = memcpy(inquiry->points + i * n, peak->posterior.mean.at, n * sizeof *point);
        point[i / probes->per_variable] = ((double)(i % probes->per_variable) + 0.5) / (double)probes->per_variable;
    }
    const bool ok =
        (probes->probes = array_new(count, sizeof(Probe), "runs", inquiry->status)) && inquiry_run(inquiry, count);
    probes->count = ok ? inquiry->trial_count - before : 0;
    if (ok)
        rate_probes(inquiry, peak, probes);
    for (Probe *probe = probes->probes; ok && probe < probes->probes + probes->count; probe++)
        probe->is_promising = is_promising(probes, probe, peak);
    return ok;
}

/* The best of those left. Its neighbours are taken to lead to the same peak. NULL if there is none. */
static const Probe *take_probe(const Probes *probes)
{
    const Probe *best = NULL;
    Probe *end = probes->probes + probes->count;
    for (const Probe *probe = probes->probes; probe < end; probe++)
        if (probe->is_promising && (!best || probe->misfit < best->misfit))
            best = probe;
    for (Probe *probe = probes->probes; best && probe < end; probe++)
        if (probe->variable == best->variable &&
            fabs(probe->at.at[best->variable] - best->at.at[best->variable]) * (double)probes->per_variable < 2.5)
            probe->is_promising = false;
    return best;
}

static Cloud start_at(const Probe *probe, const Cloud *near, double spacing, size_t n)
{
    const double widening = 9;
    Cloud start = {.mean = probe->at};
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            start.covariance.at[i][k] =
                i == probe->variable || k == probe->variable ? 0 : widening * near->covariance.at[i][k];
    start.covariance.at[probe->variable][probe->variable] = spacing * spacing / 4;
    return start;
}

static bool are_apart(const Peak *a, const Peak *b, size_t n)
{
    Matrix both = a->posterior.covariance;
    for (size_t i = 0; i < n; i++)
        algebra_add_scaled(both.at[i], 1, b->posterior.covariance.at[i], n);
    const Matrix factor = cholesky(&both, n);
    const double misfit = fmax(a->goodness.chi_squared / a->goodness.freedom, 1);
    return squared_distance(&factor, &a->posterior.mean, &b->posterior.mean, n) > APART * misfit;
}

/* Leaves the better one in `peak`. */
static void compare_peaks(const Inquiry *inquiry, Peak *peak, Peak *other, Posterior *posterior)
{
    const bool apart = are_apart(peak, other, inquiry->n);
    const double gain = usual_misfit(peak) - usual_misfit(other);
    /* One that is not apart is the same peak again, unless the first was a blur of several. */
    if (gain > (apart ? 0 : fmin(CONTENDING, (CLEARLY - 1) * usual_misfit(other)))) {
        const Peak worse = *peak;
        *peak = *other;
        *other = worse;
    }
    const double margin = CONTENDING * fmax(usual_misfit(peak) / peak->goodness.freedom, 1);
    if (gain > margin)
        posterior->has_rival = false;
    if (!apart || fabs(gain) > margin)
        return;
    posterior->has_rival = true;
    for (size_t i = 0; i < inquiry->n; i++)
        posterior->rival.at[i] = inquiry_value(inquiry, i, other->posterior.mean.at[i]);
}

bool inquiry_look_around(Inquiry *inquiry, Peak *peak, Posterior *posterior)
{
    const size_t n = inquiry->n, size = inquiry_round_size(n), most = inquiry->task->most_runs;
    const Cloud first = peak->posterior;
    Probes probes = {.per_variable = size_max(LEAST_PROBES, ALL_PROBES / n)};

    posterior->has_looked_around = inquiry->runs + n * probes.per_variable <= most;
    bool ok = !posterior->has_looked_around || send_probes(inquiry, peak, &probes);
    for (int rivals = 0; ok && posterior->has_looked_around && rivals < MOST_RIVALS; rivals++) {
        const Probe *probe = take_probe(&probes);
        posterior->has_looked_around = !probe || inquiry->runs + 2 * size <= most;
        if (!probe || !posterior->has_looked_around)
            break;
        const Cloud start = start_at(probe, &first, 1 / (double)probes.per_variable, n);
        Peak other = {0};
        ok = inquiry_close_in(inquiry, &start, size_min(inquiry->runs + MOST_RIVAL_ROUNDS * size, most), &other);
        if (ok)
            compare_peaks(inquiry, peak, &other, posterior);
        surface_free(&other.surface);
    }
    free(probes.probes);
    return ok;
}
