#include "nbody/engine/opencl/audit.h"

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "nbody/engine/cpu/pullers.h"

enum { SAMPLED_RUNS = 3 };

static bool same_number(double a, double b)
{
    return double_bits(maths_canonical(a)) == double_bits(maths_canonical(b));
}

bool same_vector(Vec3 a, Vec3 b)
{
    return same_number(a.x, b.x) && same_number(a.y, b.y) && same_number(a.z, b.z);
}

static bool audit_run(DeviceMover *mover, const CpuMover *cpu, size_t first, Surroundings now, Status *status)
{
    Vec3 right[PULL_RUN], given[PULL_RUN];
    const size_t count = cpu_sample(cpu, first, now, right);
    if (!mover_accelerations(mover, first, count, given, status))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!same_vector(given[i], right[i]))
            return fail(status, "wrong answer: the acceleration of body %u differs from the CPU's",
                        cpu_tree(cpu)->motions[first + i].origin + 1);
    return true;
}

bool audit_sample(DeviceMover *mover, CpuMover *cpu, const Body *bodies, EngineState state, Surroundings now,
                  uint64_t round, Status *status)
{
    bool ok = cpu_prepare(cpu, bodies, state, status);
    const size_t runs = pieces_of(cpu_tree(cpu)->rule.count, PULL_RUN), sampled = size_min(runs, SAMPLED_RUNS);
    for (size_t i = 0; ok && i < sampled; i++)
        ok = audit_run(mover, cpu, (round * 2654435761U + i * runs / sampled) % runs * PULL_RUN, now, status);
    return ok;
}
