/* Parameters and a seed become a description of one simulation. */
#ifndef NBODY_SIMULATION_SETUP_H
#define NBODY_SIMULATION_SETUP_H

#include "nbody/score/comparison.h"
#include "nbody/workunit/workunit.h"

enum { GRAVITY_OF_WORKUNIT = -1, STEPPING_OF_WORKUNIT = -1 };

/* Whether makeHistogram is called. A wanted one may fail; with data it is always needed. */
typedef enum { BINNING_UNUSED, BINNING_WANTED, BINNING_NEEDED } BinningUse;

/* A search varies the parameters and the seed in `lua`, and keeps the rest. What it points to must outlive the Setup.
 */
typedef struct {
    WorkunitInput lua;
    const Histogram *data; /* NULL for no likelihood */
    Digest data_digest;
    bool data_is_checked; /* a search has given its warnings already */
    bool is_illustration; /* of a posterior, which its score says nothing about */
    int gravity;          /* a GravityMethod, or GRAVITY_OF_WORKUNIT */
    int stepping;         /* a Stepping, or STEPPING_OF_WORKUNIT */
    double step_accuracy; /* 0 for the workunit's */
    BinningUse binning_use;
} RunInputs;

typedef struct {
    RunInputs inputs;
    Workunit workunit;       /* with the gravity, the stepping and the likelihood method that apply */
    size_t longest_interval; /* in steps, between evaluations of self-gravity */
    bool is_adaptive;        /* that was asked for, and could save something */
    bool has_binning;
    WorkunitHistogram binning;
    Status no_binning; /* why a wanted one is missing */
    Digest digest;     /* of all that decides the result */
} Setup;

/* The script, its parameters and the data: what is known without running the workunit. */
Digest run_inputs_digest(const RunInputs *inputs);

/* `setup` is to be freed even after a failure. */
bool setup_evaluate(Setup *setup, const RunInputs *inputs, Status *status);
void setup_free(Setup *setup);

/* What `digest` would be with that seed, if the workunit then read the same files and chose the same methods. */
Digest setup_digest(const Setup *setup, uint32_t seed);

/* The first step after which the state is scored; past the last step if there is no best-likelihood window. */
uint64_t setup_window_start(const Setup *setup);

/* How many times the run is made, at most: more than once only to calibrate a bar. */
uint64_t setup_passes(const Setup *setup);

/* About how many bytes the bodies take during the run, in the engine and in the host's copies. */
uint64_t setup_memory(const Setup *setup);

/* The time of the state after that many steps, as it is reported. */
double setup_time_of(const Setup *setup, uint64_t step);

/* Zeros without data. */
Comparison setup_comparison(const Setup *setup);

#endif
