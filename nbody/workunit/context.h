/* A workunit's NBodyCtx: the settings of a run. */
#ifndef NBODY_WORKUNIT_CONTEXT_H
#define NBODY_WORKUNIT_CONTEXT_H

#include "nbody/gravity.h"
#include "nbody/score/settings.h"

typedef struct {
    Rules rules; /* settled when the bodies have been made */

    double time_evolve; /* `timeEvolve` */
    double timestep;    /* the corrected step */
    uint32_t steps;     /* how many to make: `Ntsteps` with `Nstep_control`, which may be 0 */
    double time_back;   /* `timeBack`, which is only reported */

    Gravity gravity;
    bool quiet_errors; /* `quietErrors`: no warning of incest */

    bool lmc, lmc_friction; /* `LMC`, `LMCDynaFric` */
    double lmc_mass, lmc_scale, coulomb_log;
    uint32_t calibration_runs;

    bool step_control;       /* `Nstep_control`; `steps` already obeys it */
    double controlled_steps; /* `Ntsteps`, as given */

    bool simple_output, multi_output, initial_output;
    bool output_lambda_beta; /* `OutputLB` */
    double output_frequency; /* `OutputFreq`, as given */

    bool use_best_likelihood;     /* `useBestLike` */
    double best_likelihood_start; /* `BestLikeStart` */
    ScoreSettings score;          /* its `method` is EMD here: the workunit gives that with the histogram */
} Context;

#endif
