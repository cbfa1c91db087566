/* A stripe as a problem for a search. It prints nothing but warnings, and writes no file. */
#ifndef SEPARATION_RUN_PROBLEM_H
#define SEPARATION_RUN_PROBLEM_H

#include "separation/fit/basin_hopping.h"
#include "separation/run/evaluator.h"
#include "separation/run/workunit.h"

/* A fit that goes on beyond the bounds of a stream's axis has the later one. */
enum { STRIPE_BASE_REVISION = 1, STRIPE_CROSSING_REVISION = 2 };

typedef struct {
    FitProblem problem;
    FitPlan plan;
    StripeEvaluator *own; /* the problem's evaluator */

    StripeWorkunit *workunit;
    FitParameter *parameters;
    Points points;
    StripeScorerSetup setup;
    Surrogate *surrogate;
    BasinHopping hopping;
} StripeProblem;

/* It must stay where it is, and be closed even after a failure. */
bool stripe_problem_open(StripeProblem *fit, StripeWorkunit *workunit, Quadrature quadrature, const FitOptions *options,
                         Backend *backend, Pulse pulse, Status *status);
void stripe_problem_close(StripeProblem *fit);

#endif
