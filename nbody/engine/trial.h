/* Short runs of awkward bodies, by which back ends are compared with the scalar one. */
#ifndef NBODY_ENGINE_TRIAL_H
#define NBODY_ENGINE_TRIAL_H

#include "nbody/engine/cpu.h"
#include "nbody/engine/device.h"

/* The quick form is for start-up. The thorough one takes in every criterion and every kind of field. */
bool trial_device(DeviceProgram *program, GravityMethod method, bool thorough, Status *status);
bool trial_cpu(Processors on, GravityMethod method, bool thorough, Status *status);

/* For --self-test: the thorough trial of both methods, on whatever the back end is. */
bool trial_back_end(Backend *backend, Status *status);

/* The kernels, built and checked by the quick trial. */
DeviceProgram *checked_program(Device *device, GravityMethod method, Status *status);

#endif
