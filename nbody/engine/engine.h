/* Moves bodies by leapfrog steps, on whichever back end the options choose. It knows nothing of time or of the
 * LMC's orbit: the caller says what surrounds the bodies at each step. */
#ifndef NBODY_ENGINE_ENGINE_H
#define NBODY_ENGINE_ENGINE_H

#include "common/backend/backend.h"
#include "common/base/pulse.h"
#include "common/cpu/pool.h"
#include "kernels/nbody/field/lmc.h"
#include "kernels/nbody/tree.h"
#include "nbody/body.h"
#include "nbody/field/host_field.h"
#include "nbody/gravity.h"

typedef struct DeviceSwarm DeviceSwarm;
typedef struct Engine Engine;
typedef struct Field Field;

/* What it points to must outlive the engine. */
typedef struct {
    size_t count;
    Gravity gravity;
    const Field *field;      /* NULL for none */
    HostField host_field;    /* in place of `field`, where `accelerate` is set */
    LmcProfile lmc;          /* zeros for none */
    bool pulls_only;         /* the caller moves the bodies, and uses engine_pull in place of steps and requests */
    uint64_t expected_steps; /* lets `auto` judge whether a device is worth opening; the last is audited */
    Pulse pulse;             /* beaten by every thread while the CPU makes a step; if it fails, the bodies are lost */
} EngineSetup;

/* What accelerations depend on, besides the bodies. */
typedef struct {
    double time; /* as the field takes it: 0 when the bar is at its start angle */
    Vec3 lmc;
    double clock; /* as the host field takes it */
} Surroundings;

/* Kick, drift, new accelerations in `after`, kick. */
typedef struct {
    double duration;
    Vec3 frame_before, frame_after; /* the frame term in the first and in the second kick */
    Surroundings after;
} Step;

/* What a run carries from step to step, besides the bodies. */
typedef struct {
    double root_side;
    bool incest; /* some body has accepted a cell that holds it */
} EngineState;

enum { ENGINE_MAX_REQUESTS = 4 };

/* Rough figures, for the choice of a back end. */
BackendJob engine_job(const EngineSetup *setup, bool has_host_field);

Engine *engine_open(const EngineSetup *setup, Backend *backend, Status *status);
void engine_close(Engine *engine);

/* Starts, or starts again, from these bodies. To resume a run, pass the state that was collected with them and
 * the surroundings of the step before: the accelerations then come out as they were. */
bool engine_load(Engine *engine, const Body *bodies, EngineState state, Surroundings now, Status *status);

/* On a device it returns before the step is made, though never far ahead, and a failure may surface later. */
bool engine_step(Engine *engine, const Step *step, Status *status);

/* Asks for a copy of the bodies as the steps so far leave them. Further steps may follow before it is collected,
 * which keeps a device busy while the host scores. At most ENGINE_MAX_REQUESTS may be outstanding. */
bool engine_request(Engine *engine, Status *status);

/* Waits for the oldest request, and sets the position and velocity of each body. */
bool engine_collect(Engine *engine, Body *bodies, EngineState *state, Status *status);

/* Request and collect at once. No other request may be outstanding. */
bool engine_read(Engine *engine, Body *bodies, EngineState *state, Status *status);

/* With `pulls_only`: the self-gravity of the loaded bodies at these places, all in the workunit's order. The bodies
 * must outlive the engine, and both arrays must stay as they are until the next pull or load. */
bool engine_pull(Engine *engine, Point *points, Pull *pulls, EngineState *state, Status *status);

/* With `pulls_only`: the device's swarm, or NULL if the host must move the bodies. Once it is loaded, engine_pull takes
 * its places and leaves it the pulls, and uses the two arrays only as room for checks. */
DeviceSwarm *engine_swarm(Engine *engine);

/* After a failure of that swarm, which is then gone. It is false, with ERROR_TAINTED if the work may be done again. */
bool engine_give_up_device(Engine *engine, Status *status);

/* Makes sure of the pulls so far, if they came from a device. A failure may be an ERROR_TAINTED. */
bool engine_vouch(Engine *engine, Status *status);

/* How many requests are worth keeping outstanding: 1 on a CPU. */
unsigned engine_pipeline_depth(const Engine *engine);

#endif
