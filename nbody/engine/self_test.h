/* Short runs of awkward bodies, by which back ends are compared with the scalar one. */
#ifndef NBODY_ENGINE_SELF_TEST_H
#define NBODY_ENGINE_SELF_TEST_H

#include "nbody/engine/cpu/cpu.h"
#include "nbody/engine/opencl/device.h"

/* For --self-test: every criterion, both methods, three softening lengths, and every kind of field and of LMC. */
bool nbody_self_test(Backend *backend, Status *status);

/* The kernels for those softenings and that use, built and put through a shorter test. */
DeviceProgram *checked_program(Device *device, Softening eps2, bool pulls_only, Status *status);

#endif
