/* A workunit and its data as a problem for a search. It prints nothing but warnings, and writes no file. */
#ifndef NBODY_RUN_PROBLEM_H
#define NBODY_RUN_PROBLEM_H

#include "common/cli/shared.h"
#include "nbody/run/evaluator.h"
#include "nbody/run/parameters.h"

typedef struct {
    FitProblem problem;
    FitPlan plan;
    unsigned revision;
    RunParameters parameters;
    RunEvaluator *own; /* the problem's evaluator */
    RunFamily family;

    Backend *backend;
    Points points;
    double *values;
    OrbitMemo orbit_memo;
    BackendJob cost; /* of a run with the given parameters */
} NbodyProblem;

/* It takes the options for a fit and --set. `points` is NULL, or stands in for --points: it sets the first so many
 * parameters, is not checked for idle ones, and must outlive the problem. That must stay where it is, and be closed
 * even after a failure. */
bool nbody_problem_open(NbodyProblem *fit, const RunInputs *inputs, const SharedOptions *options, const Points *points,
                        Backend *backend, Status *status);
void nbody_problem_close(NbodyProblem *fit);

#endif
