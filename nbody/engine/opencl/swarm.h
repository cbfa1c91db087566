/* Adaptive stepping's bodies, kept and moved on a device. The host flies a sample of them alongside, and compares it
 * with the device's at every evaluation and every reading. Any failure may be a wrong answer. */
#ifndef NBODY_ENGINE_OPENCL_SWARM_H
#define NBODY_ENGINE_OPENCL_SWARM_H

#include "kernels/nbody/device/swarm.h"
#include "nbody/engine/adaptive/swarm.h"
#include "nbody/engine/opencl/device.h"

enum { SWARM_BYTES_PER_BODY = SWARM_COLUMNS * sizeof(double) + 2 * sizeof(PhasePoint) };

/* The mover and the setup must outlive it. NULL on failure. */
DeviceSwarm *device_swarm_new(DeviceMover *mover, const EngineSetup *setup, Processors on, Status *status);
void device_swarm_free(DeviceSwarm *swarm);

/* After each load of the mover. `sample` names SOUNDED_BODIES of the bodies. */
bool device_swarm_load(DeviceSwarm *swarm, const Swarm *from, const uint32_t *sample, Status *status);

/* These do what their namesakes do for a Swarm. */
bool device_swarm_fly(DeviceSwarm *swarm, const Flight *flight, Status *status);
void device_swarm_kick(DeviceSwarm *swarm, double time);
bool device_swarm_read(DeviceSwarm *swarm, Reading reading, Body *bodies, Status *status);

/* Finds the self-gravity at the places that the last flight left. The next two are as of then. */
bool device_swarm_pull(DeviceSwarm *swarm, EngineState *state, Status *status);
double device_swarm_largest_omega2(const DeviceSwarm *swarm);
const Swarm *device_swarm_sample(const DeviceSwarm *swarm);

/* Brings back all but the places. */
bool device_swarm_fetch(DeviceSwarm *swarm, const Swarm *to, Status *status);

/* Brings back the last evaluation. If that failed, the places are where the bodies are, even out of reach. */
bool device_swarm_fetch_evaluation(DeviceSwarm *swarm, Point *places, Pull *pulls, Status *status);

#endif
