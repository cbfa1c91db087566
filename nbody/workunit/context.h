/* A workunit's NBodyCtx: the settings of a run. */
#ifndef NBODY_WORKUNIT_CONTEXT_H
#define NBODY_WORKUNIT_CONTEXT_H

#include "nbody/gravity.h"
#include "nbody/model/lmc.h"
#include "nbody/score/settings.h"

typedef enum { STEPPING_FIXED, STEPPING_ADAPTIVE } Stepping;

#define LEAST_STEP_ACCURACY 1e-3
#define MOST_STEP_ACCURACY 2.0

typedef struct {
    Rules rules; /* settled when the bodies have been made */

    double time_evolve; /* `timeEvolve` */
    double timestep;    /* the corrected step */
    uint32_t steps;     /* how many to make: `Ntsteps` with `Nstep_control`, which may be 0 */
    double time_back;   /* `timeBack`, which only a Lua potential's clock depends on */

    Stepping stepping;
    double step_accuracy; /* `stepAccuracy` */

    NUMBER_ARRAY(3) eps2; /* as given: one number or three */
    Gravity gravity;      /* its softening is set from that when makeContext has returned */
    bool quiet_errors;    /* `quietErrors`: no warning of incest */

    bool lmc, lmc_friction; /* `LMC`, `LMCDynaFric` */
    double lmc_mass, lmc_scale, coulomb_log;
    double lmc_function, lmc_cutoff; /* `LMCfunction`, as given; `LMCscale2` */
    uint32_t calibration_runs;
    NUMBER_ARRAY(2) sampling_bounds; /* only carried, for the workunit to pass on */

    bool step_control;       /* `Nstep_control`; `steps` already obeys it */
    double controlled_steps; /* `Ntsteps`, as given */

    bool simple_output, multi_output, initial_output;
    bool output_lambda_beta; /* `OutputLB` */
    double output_frequency; /* `OutputFreq`, as given */

    bool use_best_likelihood;     /* `useBestLike` */
    double best_likelihood_start; /* `BestLikeStart` */
    ScoreSettings score;          /* its `method` is EMD here: the workunit gives that with the histogram */
} Context;

/* Adds the rules and the stepping, which flags can override, where they are not those of every older run. */
void context_digest(Digest *digest, const Context *context);

/* Zeros if the run has none. */
Lmc context_lmc(const Context *context);

/* How long before the present the run starts. */
static inline double context_time_back(const Context *context)
{
    return context->time_back > 0 ? context->time_back : context->time_evolve;
}

/* Whether body outputs say where the LMC is. */
static inline bool context_reports_lmc(const Context *context)
{
    return context->lmc && context->rules >= RULES_1_95;
}

#endif
