#include "common/fit/posterior/belief.h"

#include "common/maths/maths.h"

enum { FIRST_SWEEPS = 200, SWEEPS = 3, MOST_SHRINKS = 100 };

Belief belief_temper(const Belief *belief, double factor, const Vector *tilt, size_t n)
{
    Belief tempered = {.shift = *tilt};
    algebra_add_scaled(tempered.shift.at, 1 / factor, belief->shift.at, n);
    for (size_t i = 0; i < n; i++)
        algebra_add_scaled(tempered.precision.at[i], 1 / factor, belief->precision.at[i], n);
    return tempered;
}

Belief belief_about(const Cloud *cloud, size_t n)
{
    const Matrix factor = cholesky(&cloud->covariance, n);
    Belief belief = {.shift = cholesky_solve(&factor, &cloud->mean, n)};
    for (size_t i = 0; i < n; i++) {
        Vector unit = {{0}};
        unit.at[i] = 1;
        memcpy(belief.precision.at[i], cholesky_solve(&factor, &unit, n).at, sizeof unit.at);
    }
    return belief;
}

/* One step of slice sampling (Neal 2003) along the chord of the cube that passes through the point. */
static void slide(const Belief *belief, const Vector *direction, size_t n, Random *random, Vector *point)
{
    const Vector bent = matrix_times(&belief->precision, direction, n);
    const double slope = algebra_dot(belief->shift.at, direction->at, n) - algebra_dot(bent.at, point->at, n);
    const double curvature = algebra_dot(bent.at, direction->at, n), level = maths_log(random_open_open(random));
    double back = -INFINITY, forward = INFINITY;
    for (size_t i = 0; i < n; i++) {
        if (direction->at[i] == 0)
            continue;
        const double to_zero = -point->at[i] / direction->at[i], to_one = (1 - point->at[i]) / direction->at[i];
        back = fmax(back, fmin(to_zero, to_one));
        forward = fmin(forward, fmax(to_zero, to_one));
    }
    for (int shrinks = 0; shrinks < MOST_SHRINKS; shrinks++) {
        const double step = random_between(random, back, forward);
        if (step * (slope - 0.5 * curvature * step) >= level) {
            for (size_t i = 0; i < n; i++)
                point->at[i] = fmin(fmax(point->at[i] + step * direction->at[i], 0), 1);
            return;
        }
        *(step < 0 ? &back : &forward) = step;
    }
}

/* Along these the belief is uncorrelated. With the variables at the indices before `lead` taken last, they keep to the
 * face on which one of those is held, so the walk also moves freely where the belief is pressed against that face. */
static Matrix directions_of(const Belief *belief, size_t n, size_t lead)
{
    Matrix turned = {{{0}}}, directions = {{{0}}};
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            turned.at[i][k] = belief->precision.at[(i + lead) % n][(k + lead) % n] + (i == k ? CUBE_PRECISION : 0);
    const Matrix factor = cholesky(&turned, n);
    for (size_t i = 0; i < n; i++) {
        Vector unit = {{0}};
        unit.at[i] = 1;
        const Vector direction = cholesky_unwhiten(&factor, &unit, n);
        for (size_t k = 0; k < n; k++)
            directions.at[i][(k + lead) % n] = direction.at[k];
    }
    return directions;
}

void belief_draw(const Belief *belief, size_t n, Random *random, double *points, size_t count)
{
    Vector point = {{0}};
    Matrix bases[POSTERIOR_MAX_VARIABLES];
    for (size_t i = 0; i < n; i++) {
        point.at[i] = 0.5;
        bases[i] = directions_of(belief, n, i);
    }
    for (size_t sweep = 0; sweep < FIRST_SWEEPS + SWEEPS * count; sweep++) {
        for (size_t i = 0; i < n; i++) {
            Vector direction;
            memcpy(direction.at, bases[sweep % n].at[i], sizeof direction.at);
            slide(belief, &direction, n, random, &point);
        }
        if (sweep >= FIRST_SWEEPS)
            memcpy(points + (sweep - FIRST_SWEEPS) / SWEEPS * n, point.at, n * sizeof *points);
    }
}

void belief_fill_cube(size_t n, Random *random, double *points, size_t count)
{
    for (size_t i = 0; i < n; i++)
        for (size_t run = 0; run < count; run++) {
            const size_t other = (size_t)(random_close_open(random) * (double)(run + 1));
            points[run * n + i] = other < run ? points[other * n + i] : 0;
            points[other * n + i] = ((double)run + random_open_open(random)) / (double)count;
        }
}
