/* Standard errors at a likelihood's maximum, from its Hessian. */
#ifndef COMMON_FIT_ERRORS_H
#define COMMON_FIT_ERRORS_H

#include "common/fit/optimise.h"

typedef enum {
    VERDICT_SOUND,
    VERDICT_AT_BOUND,      /* it is held there, and has no error */
    VERDICT_DEGENERATE,    /* the likelihood does not fall along it, alone or with others; held, with no error */
    VERDICT_LOOSE,         /* its error exceeds its range */
    VERDICT_CORRELATED,    /* others can all but make up for it */
    VERDICT_NEAR_BOUND,    /* a bound cuts its posterior short */
    VERDICT_UNCONSTRAINED, /* its posterior is nearly as wide as its range */
} Verdict;

typedef struct {
    double error; /* one standard deviation, or NaN */
    Verdict verdict;
} Uncertainty;

/* Fills in one for each variable, and their n by n covariance, from about n (n + 3) evaluations. A variable without an
 * error has NaN throughout. False if the objective or memory gave out. */
bool errors_measure(const FitSpace *space, Objective objective, double nats, const Candidate *peak, Uncertainty *out,
                    double *covariance);

#endif
