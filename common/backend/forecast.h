/* How long a job would take. The figures are rough, and a poor guess costs time but never changes a result. */
#ifndef COMMON_BACKEND_FORECAST_H
#define COMMON_BACKEND_FORECAST_H

#include "common/backend/job.h"
#include "common/cl/open.h"
#include "common/cpu/isa.h"

double forecast_on_cpu(const BackendJob *job, Isa isa, unsigned threads);

/* A speed of zeros is one that has not been measured, and leaves only the launches. */
double forecast_on_device(const BackendJob *job, DeviceSpeed speed);

/* The seconds that a device's kernels take for each of the job's `cpu_seconds`. */
double forecast_slowness(const BackendJob *job, DeviceSpeed speed);

#endif
