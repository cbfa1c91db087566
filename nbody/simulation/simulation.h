/* One simulation from its initial bodies to its score, a step at a time: the LMC, the bar's calibration passes and
 * the best-likelihood window. It knows nothing of flags or files, and prints nothing. */
#ifndef NBODY_SIMULATION_SIMULATION_H
#define NBODY_SIMULATION_SIMULATION_H

#include "common/backend/backend.h"
#include "common/checkpoint/checkpoint.h"
#include "common/result/result.h"
#include "nbody/score/scorer.h"
#include "nbody/simulation/setup.h"

typedef struct Simulation Simulation;

/* The state after `step` steps. */
typedef struct {
    uint64_t step;
    double time;
    const Bodies *bodies;
    Phase lmc;
} Moment;

/* Sees the states that it asks for, from step 0 to the last, in order and in the last pass only. After a restore it
 * sees those after the checkpoint's; when a checkpoint is written it has seen all before. */
typedef struct {
    bool (*wants)(void *context, uint64_t step);
    bool (*see)(void *context, const Moment *moment, Status *status);
    void *context;
} Watcher;

enum { SIMULATION_MAX_WATCHERS = 4 };

/* Rough figures for the whole of it, for the choice of a back end. */
BackendJob simulation_cost(const Setup *setup);

/* The simulation moves the setup's own bodies. Both arguments must outlive it. NULL on failure. */
Simulation *simulation_new(Setup *setup, Backend *backend, Status *status);
void simulation_free(Simulation *simulation);

/* These two come, if at all, before simulation_begin. After a failed restore, start again from a new Setup. */
void simulation_watch(Simulation *simulation, Watcher watcher);
bool simulation_restore(Simulation *simulation, Checkpoint *checkpoint, Status *status);

/* The state that the run starts or resumes from. */
Moment simulation_first_moment(const Simulation *simulation);

/* Opens the engine. */
bool simulation_begin(Simulation *simulation, Status *status);

bool simulation_is_done(const Simulation *simulation);
bool simulation_advance(Simulation *simulation, Status *status);
bool simulation_save(Simulation *simulation, Checkpoint *checkpoint, Status *status);

typedef struct {
    uint64_t pass, passes, step, steps; /* the first pass is 0 */
    double fraction;                    /* of the time */
} SimulationProgress;

SimulationProgress simulation_progress(const Simulation *simulation);

/* Once it has begun: the steps between the last evaluation of self-gravity and the next. */
uint64_t simulation_interval(const Simulation *simulation);

/* What it points to is the simulation's. */
typedef struct {
    Score score;                /* with data; its total may be undefined */
    const Bodies *final, *best; /* `best` is NULL if there is no best state */
    const Bodies *scored;       /* whichever of them has `score` */
    Moment written;             /* the best state, or else the final one */
    double best_time, best_total;
    double bar_time; /* at which the last pass had the bar at its start angle */
    bool incest;
    uint64_t evaluations; /* of self-gravity in all passes, with adaptive stepping */
    Scorer *scorer;       /* for histograms; NULL if the setup has no binning */
} Outcome;

/* Once it is done. */
Outcome simulation_outcome(Simulation *simulation);

/* Once it is done: the result's seed, digests, milestones and, with data, tags. */
bool simulation_record(Simulation *simulation, Result *result, Status *status);

#endif
