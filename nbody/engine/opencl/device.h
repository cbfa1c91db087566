/* The OpenCL back end. The bodies stay on the device, and a step only queues launches. */
#ifndef NBODY_ENGINE_OPENCL_DEVICE_H
#define NBODY_ENGINE_OPENCL_DEVICE_H

#include "common/cl/device.h"
#include "nbody/engine/engine.h"

typedef struct DeviceMover DeviceMover;

/* Reads that may be under way at once. */
enum { MOVER_SLOTS = ENGINE_MAX_REQUESTS + 1 };

/* Bytes on the device for each body, in all and in the largest buffer. */
enum { MOVER_BYTES_PER_BODY = 480, MOVER_LARGEST_BYTES_PER_BODY = 96 };

DeviceMover *mover_open(const EngineSetup *setup, DeviceProgram *program, Pool *pool, Status *status);
void mover_close(DeviceMover *mover);

/* A failure of the run itself, such as incest, has an exit status; a failure of the device has none. */
bool mover_load(DeviceMover *mover, const Body *bodies, EngineState state, Surroundings now, Status *status);
bool mover_step(DeviceMover *mover, const Step *step, Status *status);
bool mover_request(DeviceMover *mover, unsigned slot, Status *status);
bool mover_collect(DeviceMover *mover, unsigned slot, Body *bodies, EngineState *state, Status *status);

/* That of the bodies last collected: see phase_checksum. */
uint32_t mover_checksum(const DeviceMover *mover);

/* The accelerations of `count` sorted bodies from `first`, as of a request that no step has followed. */
bool mover_accelerations(DeviceMover *mover, size_t first, size_t count, Vec3 *accelerations, Status *status);

#endif
