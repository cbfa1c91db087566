#include "separation/quadrature/rules.h"

#include "kernels/separation/density.h"

enum { VECTORS = MOMENT_STRANDS / LANES };

static void falloffs(double *values, size_t count)
{
    for (size_t first = 0; first < count; first += (size_t)QUAD * LANES) {
        Real exponents[QUAD], ones[QUAD], out[QUAD];
        FOR_QUAD (i) {
            exponents[i] = real_load(values + first + (size_t)i * LANES);
            ones[i] = real_of(1.0);
        }
        quad_falloff(exponents, ones, out);
        FOR_QUAD (i)
            real_store(values + first + (size_t)i * LANES, FALLOFF_UNIT * out[i]);
    }
}

/* The recurrence is linear, so it runs on weight T_j(x) itself. */
static void add_moments(const double *x, const double *weights, size_t count, double *moments)
{
    double strands[MAX_ORDER][MOMENT_STRANDS] = {{0.0}};
    for (size_t first = 0; first < count; first += MOMENT_STRANDS) {
        Real twice[VECTORS], now[VECTORS], before[VECTORS];
        for (size_t v = 0; v < VECTORS; v++) {
            const Real at = real_load(x + first + v * LANES);
            twice[v] = at + at;
            now[v] = real_load(weights + first + v * LANES);
            before[v] = now[v] * at; /* T_-1 = T_1 */
        }
        for (size_t j = 0; j < MAX_ORDER; j++)
            for (size_t v = 0; v < VECTORS; v++) {
                double *sum = &strands[j][v * LANES];
                real_store(sum, real_load(sum) + now[v]);
                const Real next = real_fma(twice[v], now[v], -before[v]);
                before[v] = now[v];
                now[v] = next;
            }
    }
    for (size_t j = 0; j < MAX_ORDER; j++) {
        double sum = 0.0;
        for (size_t i = 0; i < MOMENT_STRANDS; i++)
            sum += strands[j][i];
        moments[j] += sum;
    }
}

const RuleRoutines LANES_NAME(rule_routines) = {falloffs, add_moments};
