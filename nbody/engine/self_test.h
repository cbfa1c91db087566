/* Short runs of awkward bodies, by which back ends are compared with the scalar one. */
#ifndef NBODY_ENGINE_SELF_TEST_H
#define NBODY_ENGINE_SELF_TEST_H

#include "nbody/engine/cpu/cpu.h"
#include "nbody/engine/opencl/device.h"

/* For --self-test: every criterion, both methods and every kind of field. */
bool nbody_self_test(Backend *backend, Status *status);

/* The kernels, built and put through a shorter test. */
DeviceProgram *checked_program(Device *device, Status *status);

#endif
