/* Adaptive stepping: self-gravity kicks all bodies at long intervals, and the outside forces at short ones. An engine
 * sums the self-gravity, and the bodies are moved here or on its device. docs/contributors/stepping.md has the scheme.
 */
#ifndef NBODY_ENGINE_ADAPTIVE_STEPPER_H
#define NBODY_ENGINE_ADAPTIVE_STEPPER_H

#include "common/checkpoint/checkpoint.h"
#include "nbody/engine/adaptive/outer.h"

typedef struct Stepper Stepper;

/* It takes the bodies' masses. NULL on failure. */
Stepper *stepper_new(const Bodies *bodies, const Gravity *gravity, Clock clock, Backend *backend, Status *status);
void stepper_free(Stepper *stepper);

/* In ticks. No interval can be longer, since each body's omega^2 includes its own term. */
size_t stepper_longest_interval(const Bodies *bodies, const Gravity *gravity, Clock clock);

/* Before it starts or resumes. The engine has `pulls_only`, and both it and its setup must outlive its use. */
void stepper_attach(Stepper *stepper, Engine *engine, const EngineSetup *setup);

/* Once the engine has been loaded: from tick 0, or from a checkpoint. */
bool stepper_start(Stepper *stepper, const Body *bodies, EngineState *state, Status *status);
bool stepper_resume(Stepper *stepper, Status *status);

/* The furthest tick that the next advance may go to. */
size_t stepper_horizon(const Stepper *stepper);
bool stepper_advance(Stepper *stepper, size_t tick, EngineState *state, Status *status);

/* Sets each body's position and velocity at the present tick. That changes nothing of the run. */
bool stepper_read(const Stepper *stepper, Body *bodies, Status *status);

uint64_t stepper_evaluations(const Stepper *stepper); /* of self-gravity, over all starts */
size_t stepper_interval(const Stepper *stepper);      /* in ticks, between the last such and the next */

/* Before a checkpoint is written: brings the bodies back from a device. */
bool stepper_fetch(Stepper *stepper, Status *status);

/* Reads or writes. `tick` is the present one. */
void stepper_checkpoint(Stepper *stepper, size_t tick, Checkpoint *checkpoint);

#endif
