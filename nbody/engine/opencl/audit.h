/* A device whose answers are checked against the CPU's now and then, bit for bit. */
#ifndef NBODY_ENGINE_OPENCL_AUDIT_H
#define NBODY_ENGINE_OPENCL_AUDIT_H

#include "nbody/engine/opencl/device.h"
#include "nbody/engine/requests.h"

/* `requests` is the engine's queue, which an audit must answer before it starts the journal again. */
Mover audited_mover_open(const EngineSetup *setup, DeviceProgram *program, Processors on, Requests *requests,
                         Status *status);

#endif
