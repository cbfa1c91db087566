#include "common/backend/forecast.h"

/* A device does in a second what an AVX2 core does, if its peak is this many operations a second. Fitted to an H200:
 * kernels get less of a GPU's peak than SIMD code gets of a core's, which is 40e9 in doubles and 80e9 in floats. */
static const DeviceSpeed like_a_core = {.doubles = 80e9, .singles = 200e9};

static const double launch_seconds = 8e-6; /* even for a kernel with nothing to do */

double forecast_on_cpu(const BackendJob *job, Isa isa, unsigned threads)
{
    static const double speeds[ISA_COUNT] = {[ISA_SCALAR] = 0.2, [ISA_AVX2] = 1, [ISA_AVX512] = 1.5, [ISA_NEON] = 0.6};
    const double software_fma = isa_has_fma() ? 1 : 0.05;
    const double cores = 1 + 0.7 * (threads - 1);
    return job->cpu_seconds / (speeds[isa] * software_fma * cores);
}

double forecast_slowness(const BackendJob *job, DeviceSpeed speed)
{
    if (speed.doubles == 0)
        return 0;
    return (1 - job->single_share) * like_a_core.doubles / speed.doubles +
           job->single_share * like_a_core.singles / speed.singles;
}

double forecast_on_device(const BackendJob *job, DeviceSpeed speed)
{
    return job->launches * launch_seconds + job->cpu_seconds * forecast_slowness(job, speed);
}
