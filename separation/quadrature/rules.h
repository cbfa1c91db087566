/* The loops of building rules that are worth vectorising. */
#ifndef SEPARATION_QUADRATURE_RULES_H
#define SEPARATION_QUADRATURE_RULES_H

#include <stddef.h>

#include "common/cpu/isa.h"

enum { MAX_ORDER = 32, MOMENT_STRANDS = 16 };

typedef struct {
    /* Replaces each x with 2^-x. It may go on for up to 31 entries past `count`. */
    void (*falloffs)(double *values, size_t count);

    /* Adds the sum of weight T_j(x) to moments[j], for the Chebyshev polynomials of degree below MAX_ORDER.
     * `count` is a multiple of MOMENT_STRANDS. */
    void (*add_moments)(const double *x, const double *weights, size_t count, double *moments);
} RuleRoutines;

LANES_DECLARE(RuleRoutines, rule_routines);

#endif
