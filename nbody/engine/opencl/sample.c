#include "nbody/engine/opencl/sample.h"

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "nbody/engine/cpu/pullers.h"

/* A device is audited after this long, or this many times what an audit takes. */
static const double audit_seconds = 10.0, audit_rarity = 50.0;

AuditSample audit_sample(size_t body_count, uint64_t audit)
{
    const size_t runs = pieces_of(body_count, PULL_RUN);
    AuditSample sample = {.count = size_min(runs, SAMPLED_RUNS)};
    for (size_t i = 0; i < sample.count; i++)
        sample.firsts[i] = (audit * 2654435761U + i * runs / sample.count) % runs * PULL_RUN;
    return sample;
}

static bool same_number(double a, double b)
{
    return double_bits(maths_canonical(a)) == double_bits(maths_canonical(b));
}

bool same_vector(Vec3 a, Vec3 b)
{
    return same_number(a.x, b.x) && same_number(a.y, b.y) && same_number(a.z, b.z);
}

bool same_pull(Pull a, Pull b)
{
    return same_vector(a.acceleration, b.acceleration) && same_number(a.omega2, b.omega2);
}

double audit_finish(Profile *profile, double start_time)
{
    const double end_time = profile_phase(profile, "device audit", start_time);
    return end_time + fmax(audit_rarity * (end_time - start_time), audit_seconds);
}
