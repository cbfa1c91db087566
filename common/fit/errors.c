#include "common/fit/errors.h"

#include <stdlib.h>

#include "common/base/array.h"

/* The second differences aimed at, in nats: far above rounding, yet well inside the peak. */
#define SMOOTH_FALL 2e-3
#define RIPPLE_FALL 60.0

#define FIRST_STEP 1e-4 /* of a variable's range_scale, like the next */
#define LONGEST_STEP 0.1
#define LEAST_PIVOT 1e-5    /* what the differences can tell from 0, on a diagonal of 1 */
#define MOST_INFLATION 30.0 /* of an error, by letting the other variables go */

enum { STEP_TRIES = 6 };

typedef struct {
    const FitSpace *space;
    Objective objective;
    double nats;
    const Candidate *peak;
    Uncertainty *out;
    FitPoint step, fall; /* along each variable */
    double *matrix;      /* the Hessian, scaled to a diagonal of 1 */
    bool stopped;
} Hessian;

/* 2 f(0) - f(d) - f(-d) in nats, where d is a step along both variables, or along one if they are the same. */
static double fall_along(Hessian *hessian, size_t i, size_t k)
{
    double fall = 0;
    for (int sign = -1; sign <= 1 && !hessian->stopped; sign += 2) {
        FitPoint point = hessian->peak->point;
        double score = NAN;
        point.at[i] += sign * hessian->step.at[i];
        if (k != i)
            point.at[k] += sign * hessian->step.at[k];
        hessian->stopped = !objective_at(hessian->objective, hessian->space, &point, &score);
        fall += hessian->peak->score - score;
    }
    return hessian->nats * fall;
}

/* Whether a step along that variable alone changes the score by less than `nats`. */
static bool is_flat(Hessian *hessian, size_t i, double step, double nats)
{
    FitPoint point = hessian->peak->point;
    double score = NAN;
    point.at[i] += step;
    hessian->stopped = hessian->stopped || !objective_at(hessian->objective, hessian->space, &point, &score);
    return hessian->nats * fabs(hessian->peak->score - score) < nats;
}

static Verdict choose_step(Hessian *hessian, size_t i)
{
    const FitRange range = hessian->space->ranges[i];
    const double at = hessian->peak->point.at[i], width = range_scale(range, at);
    const double room = range.period > 0 ? width : fmin(at - range.least, range.most - at);
    const double longest = fmin(room, LONGEST_STEP * width);
    const double wanted = range.rippled ? RIPPLE_FALL : SMOOTH_FALL;
    double *step = &hessian->step.at[i], *fall = &hessian->fall.at[i];

    if (room < 1e-3 * FIRST_STEP * width)
        return VERDICT_AT_BOUND;
    double next = (range.rippled ? LONGEST_STEP : FIRST_STEP) * width;
    for (int attempt = 0; attempt < STEP_TRIES; attempt++) {
        *step = fmin(next, longest);
        *fall = fall_along(hessian, i, i);
        if (*fall < 4 * wanted && (*fall > wanted / 4 || *step == longest))
            break;
        next = *step * (isnan(*fall) ? 0.1 : *fall > 1e-3 * wanted ? sqrt(wanted / *fall) : 30);
    }
    if (*fall > 1e-2 * wanted)
        return VERDICT_SOUND;

    /* A bound that cut the step short may have hidden the fall, which a full step away from it will show. */
    const double inwards = (at - range.least < range.most - at ? LONGEST_STEP : -LONGEST_STEP) * width;
    return *step == room && !is_flat(hessian, i, inwards, 1e-2 * wanted) ? VERDICT_AT_BOUND : VERDICT_DEGENERATE;
}

static void fill_matrix(Hessian *hessian)
{
    const size_t n = hessian->space->count;
    const double *fall = hessian->fall.at;

    for (size_t i = 0; i < n; i++) {
        hessian->matrix[i * n + i] = 1;
        for (size_t k = 0; k < i && hessian->out[i].verdict == VERDICT_SOUND; k++) {
            if (hessian->out[k].verdict != VERDICT_SOUND)
                continue;
            const double entry = (fall_along(hessian, i, k) - fall[i] - fall[k]) / (2 * sqrt(fall[i] * fall[k]));
            if (isnan(entry))
                hessian->out[i].verdict = VERDICT_DEGENERATE;
            else
                hessian->matrix[i * n + k] = hessian->matrix[k * n + i] = entry;
        }
    }
}

/* The sweep operator (Goodnight 1979). The block of the variables swept so far holds minus its own inverse. */
static void sweep(double *matrix, size_t n, size_t p)
{
    const double pivot = matrix[p * n + p];
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            if (i != p && k != p)
                matrix[i * n + k] -= matrix[i * n + p] * matrix[p * n + k] / pivot;
    for (size_t i = 0; i < n; i++)
        matrix[i * n + p] = matrix[p * n + i] = matrix[i * n + p] / pivot;
    matrix[p * n + p] = -1 / pivot;
}

/* Takes the best determined variables first, so that those left over are the degenerate ones. */
static void invert(Hessian *hessian)
{
    const size_t n = hessian->space->count;
    double *matrix = hessian->matrix;

    for (;;) {
        size_t p = n;
        for (size_t i = 0; i < n; i++)
            if (hessian->out[i].verdict == VERDICT_SOUND &&
                matrix[i * n + i] > (p < n ? matrix[p * n + p] : LEAST_PIVOT))
                p = i;
        if (p == n)
            return;
        sweep(matrix, n, p);
        hessian->out[p].error = 0;
    }
}

static void judge(const Hessian *hessian, size_t i)
{
    Uncertainty *out = &hessian->out[i];
    if (out->verdict != VERDICT_SOUND)
        return;
    if (isnan(out->error)) {
        out->verdict = VERDICT_DEGENERATE;
        return;
    }
    const double inflation = sqrt(-hessian->matrix[i * hessian->space->count + i]);
    out->error = inflation * hessian->step.at[i] / sqrt(hessian->fall.at[i]);
    if (out->error > range_width(hessian->space->ranges[i]))
        out->verdict = VERDICT_LOOSE;
    else if (inflation > MOST_INFLATION)
        out->verdict = VERDICT_CORRELATED;
}

static double covariance_of(const Hessian *hessian, size_t i, size_t k)
{
    const size_t n = hessian->space->count;
    const double *matrix = hessian->matrix, errors = hessian->out[i].error * hessian->out[k].error;
    return isnan(errors)
               ? NAN
               : errors * -matrix[size_max(i, k) * n + size_min(i, k)] / sqrt(matrix[i * n + i] * matrix[k * n + k]);
}

bool errors_measure(const FitSpace *space, Objective objective, double nats, const Candidate *peak, Uncertainty *out,
                    double *covariance)
{
    Hessian hessian = {.space = space, .objective = objective, .nats = nats, .peak = peak, .out = out};

    if (!(hessian.matrix = calloc(space->count * space->count, sizeof(double))))
        return false;
    for (size_t i = 0; i < space->count; i++)
        out[i] = (Uncertainty){NAN, choose_step(&hessian, i)};
    fill_matrix(&hessian);
    invert(&hessian);
    for (size_t i = 0; i < space->count; i++)
        judge(&hessian, i);
    for (size_t i = 0; i < space->count; i++)
        for (size_t k = 0; k < space->count; k++)
            covariance[i * space->count + k] = covariance_of(&hessian, i, k);
    free(hessian.matrix);
    return !hessian.stopped;
}
