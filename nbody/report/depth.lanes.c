#include "nbody/report/depth.h"

#include "common/base/array.h"
#include "kernels/real.h"

static void run(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    const DepthJob *job = context;
    for (size_t at = first; at < end; at += LANES) {
        double x[LANES], y[LANES], z[LANES], eps2[2][LANES], sums[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            const Body *target = &job->targets[size_min(at + lane, end - 1)];
            const Vec3 position = target->position;
            eps2[0][lane] = softening_between(job->eps2, target->dark, false);
            eps2[1][lane] = softening_between(job->eps2, target->dark, true);
            x[lane] = position.x;
            y[lane] = position.y;
            z[lane] = position.z;
        }
        const Real3 here = real3(real_load(x), real_load(y), real_load(z));
        Real sum = real_of(0.0);
        for (const Body *source = job->sources; source < job->sources + job->source_count; source++) {
            const Real3 apart = real3_sub(here, real3_of(source->position));
            const Real square = real3_dot(apart, apart);
            sum += real_keep(real_lt(real_of(0.0), square),
                             source->mass / real_sqrt(square + real_load(eps2[source->dark])));
        }
        real_store(sums, sum);
        for (size_t lane = 0; lane < size_min(LANES, end - at); lane++)
            job->depths[at + lane] += job->sign * sums[lane];
    }
}

const DepthCode LANES_NAME(depth_code) = {run};
