/* What the engine asks of a back end. The CPU, a bare device and an audited device each fill in the table. */
#ifndef NBODY_ENGINE_MOVER_H
#define NBODY_ENGINE_MOVER_H

#include "common/base/profile.h"
#include "common/cpu/isa.h"
#include "nbody/engine/engine.h"

/* Where the host's work is done. The pool and the profile may be NULL. */
typedef struct {
    Isa isa;
    Pool *pool;
    Profile *profile;
} Processors;

typedef struct MoverOperations MoverOperations;

/* `self` is NULL if it could not be opened. */
typedef struct {
    const MoverOperations *operations;
    void *self;
} Mover;

/* Each does what its namesake in engine.h does. A slot is below ENGINE_MAX_REQUESTS. */
struct MoverOperations {
    unsigned pipeline_depth; /* with 1, a request must be collected before the next step */
    bool (*load)(void *self, const Body *bodies, EngineState state, Surroundings now, Status *status);
    bool (*step)(void *self, const Step *step, Status *status);
    bool (*request)(void *self, unsigned slot, Status *status);
    bool (*collect)(void *self, unsigned slot, Body *bodies, EngineState *state, Status *status);
    bool (*read)(void *self, Body *bodies, EngineState *state, Status *status);
    bool (*pull)(void *self, Point *points, Pull *pulls, EngineState *state, Status *status);
    void (*close)(void *self);

    /* Optional: after a failure, brings `heir` to where this one should have been. */
    bool (*hand_over)(void *self, Mover heir, Status *status);
    bool (*vouch)(void *self, Status *status); /* optional */
    DeviceSwarm *(*swarm)(void *self);         /* optional */
};

#define MOVER_CALL(mover, operation, ...) (mover).operations->operation((mover).self, __VA_ARGS__)

static inline void mover_close(Mover mover)
{
    if (mover.self)
        mover.operations->close(mover.self);
}

#endif
