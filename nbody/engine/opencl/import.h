/* Copies what a device has sent into the host's own arrays, on all threads. */
#ifndef NBODY_ENGINE_OPENCL_IMPORT_H
#define NBODY_ENGINE_OPENCL_IMPORT_H

#include "common/cpu/pool.h"
#include "kernels/nbody/readback.h"
#include "nbody/body.h"

/* Each returns the checksum of what it copied, as readback.h defines it. */
uint32_t import_phases(Body *bodies, const PhasePoint *phases, size_t count, Pool *pool);
uint32_t import_pulls(Pull *to, const Pull *from, size_t count, Pool *pool);

#endif
