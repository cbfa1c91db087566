/* Kicks and drifts, and the copy of the bodies that the host reads. */
#include "kernels/nbody/device/arguments.h"
#include "kernels/nbody/readback.h"

/* To end a step is to add the outside forces to the self-gravity in `accelerations`, and to kick. */
__kernel void advance(SORTED_BODIES(), MOVED_BODIES(), __global Vec3 *accelerations, __global Readback *readback,
                      FIELD_BUFFERS, TreeRule rule, Advance plan)
{
    __local uint doublings;
    if (get_local_id(0) == 0)
        doublings = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint body = get_global_id(0);
    if (body < rule.count) {
        Point point = points[body];
        Motion motion = motions[body];
        Vec3 acceleration = accelerations[body];
        if (plan.ends) {
            acceleration = add_outside(acceleration, plan.outside, model, tables, point.at);
            motion.velocity = kicked(motion.velocity, acceleration, plan.closing);
        }
        if (plan.begins) {
            motion.velocity = kicked(motion.velocity, acceleration, plan.opening);
            point.at = drifted(point.at, motion.velocity, plan.opening);
            if (!is_within_reach(point.at)) {
                /* The run is lost, but the sort must still be given numbers that it can order. */
                atomic_min(&readback->fault, plan.tick + FAULT_RUNAWAY);
                point.at = vec3(0.0, 0.0, 0.0);
            }
            const uint needed = plan.has_tree ? root_doublings(rule.base_side, point.at) : 0;
            if (needed > 0)
                atomic_max(&doublings, needed);
            moved_points[body] = point;
            moved_motions[body] = motion;
        } else {
            accelerations[body] = acceleration;
            motions[body] = motion;
        }
    }

    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0 && doublings > 0)
        atomic_max(&readback->doublings, doublings);
}

/* Puts the bodies back in the workunit's order. The checksum must have been cleared. */
__kernel void export_bodies(SORTED_BODIES(const), __global PhasePoint *phases, __global Readback *readback, uint count)
{
    __local uint checksum;
    if (get_local_id(0) == 0)
        checksum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint body = get_global_id(0);
    if (body < count && motions[body].origin < count) {
        const Motion motion = motions[body];
        const PhasePoint phase = {points[body].at, motion.velocity};
        phases[motion.origin] = phase;
        atomic_add(&checksum, phase_checksum(phase, motion.origin));
    }

    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_add(&readback->checksum, checksum);
}

/* The same for self-gravity, for adaptive stepping. */
__kernel void export_pulls(__global const Motion *motions, PULL_BUFFERS(const), __global Pull *pulls,
                           __global Readback *readback, uint count)
{
    __local uint checksum;
    if (get_local_id(0) == 0)
        checksum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint body = get_global_id(0);
    if (WITH_OMEGA && body < count && motions[body].origin < count) {
        const Pull pull = {accelerations[body], omegas[body]};
        pulls[motions[body].origin] = pull;
        atomic_add(&checksum, pull_checksum(pull, motions[body].origin));
    }

    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_add(&readback->checksum, checksum);
}
