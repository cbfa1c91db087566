/* Checks of a device against the CPU, bit for bit. */
#ifndef NBODY_ENGINE_OPENCL_AUDIT_H
#define NBODY_ENGINE_OPENCL_AUDIT_H

#include "nbody/engine/cpu/cpu.h"
#include "nbody/engine/opencl/device.h"

/* Whether two vectors have the same bits, where any NaN counts as any other. */
bool same_vector(Vec3 a, Vec3 b);

/* The host builds the tree of the bodies just collected, and checks the accelerations of a few hundred of them.
 * `round` varies the sample. */
bool audit_sample(DeviceMover *mover, CpuMover *cpu, const Body *bodies, EngineState state, Surroundings now,
                  uint64_t round, Status *status);

#endif
