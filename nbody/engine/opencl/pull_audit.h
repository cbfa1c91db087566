/* A device that only sums self-gravity, checked now and then against the CPU. The caller has the bodies, so the CPU
 * cannot replay what came between two checks: a failure there is an ERROR_TAINTED. */
#ifndef NBODY_ENGINE_OPENCL_PULL_AUDIT_H
#define NBODY_ENGINE_OPENCL_PULL_AUDIT_H

#include "nbody/engine/opencl/device.h"

Mover audited_puller_open(const EngineSetup *setup, DeviceProgram *program, Processors on, Status *status);

#endif
