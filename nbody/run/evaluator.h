/* A search's evaluations: a whole simulation for each point. */
#ifndef NBODY_RUN_EVALUATOR_H
#define NBODY_RUN_EVALUATOR_H

#include <stdatomic.h>

#include "common/fit/problem.h"
#include "common/text/number.h"
#include "nbody/score/cells.h"
#include "nbody/simulation/simulation.h"

/* What all the evaluators of a search have in common. */
typedef struct {
    RunInputs inputs;
    const FitParameter *parameters; /* their values are those of the words in `inputs` */
    HistogramCells cells;           /* none, except for a posterior */
    atomic_size_t refusals;
} RunFamily;

typedef struct {
    RunFamily *family;
    Backend *backend;
    Pulse pulse;
    bool is_worker; /* it is not on the main thread, so it may read no new body file */
    NumberText *numbers;
    const char **words;

    Setup setup;
    Simulation *simulation; /* NULL once the point has been refused */
} RunEvaluator;

/* NULL on failure. */
RunEvaluator *run_evaluator_new(RunFamily *family, Backend *backend, Pulse pulse, bool is_worker, Status *status);
void run_evaluator_free(RunEvaluator *own);

/* Lets go of the last run. */
void run_evaluator_release(RunEvaluator *own);

Evaluator run_evaluator_calls(RunEvaluator *own);

/* They last until the next call, or evaluation. */
RunInputs run_evaluator_inputs(RunEvaluator *own, const double *values, uint32_t seed);

#endif
