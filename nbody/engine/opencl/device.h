/* The OpenCL back end. The bodies stay on the device, and a step only queues launches. */
#ifndef NBODY_ENGINE_OPENCL_DEVICE_H
#define NBODY_ENGINE_OPENCL_DEVICE_H

#include "common/cl/device.h"
#include "kernels/nbody/readback.h"
#include "nbody/engine/mover.h"

/* The `self` of its Mover. */
typedef struct DeviceMover DeviceMover;

/* Bytes on the device for each body, in all and in the largest buffer. */
enum { DEVICE_BYTES_PER_BODY = 480, DEVICE_LARGEST_BYTES_PER_BODY = 96 };

/* A failure of the run itself, such as incest, is an ERROR_POINT; any other is the device's. */
Mover device_mover_open(const EngineSetup *setup, DeviceProgram *program, Pool *pool, Status *status);

/* That of the bodies last collected: see phase_checksum. */
uint32_t device_mover_checksum(const DeviceMover *mover);

/* The accelerations of `count` sorted bodies from `first`, as of a request that no step has followed. */
bool device_mover_accelerations(DeviceMover *mover, size_t first, size_t count, Vec3 *accelerations, Status *status);

/* ---- For a DeviceSwarm, which shares a mover that has `pulls_only` ---- */

typedef struct {
    DeviceProgram *program;
    DeviceBuffer *places, *pulls; /* in the workunit's order */
    DeviceBuffer *readback, *field_model, *field_tables;
    double base_side;
    bool has_tree;
} DeviceParts;

/* As of the last load. */
DeviceParts device_mover_parts(const DeviceMover *mover);

/* Queues the launches that turn the places into the pulls. */
bool device_mover_launch_pulls(DeviceMover *mover, Status *status);

/* Fails if the run has; otherwise gives its state. */
bool device_mover_judge(const DeviceMover *mover, const Readback *readback, EngineState *state, Status *status);

#endif
