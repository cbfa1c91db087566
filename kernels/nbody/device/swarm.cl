/* Adaptive stepping with the bodies on the device. They stay in the workunit's order, as the nine columns of a Swarm.
 */
#include "kernels/nbody/device/arguments.h"
#include "kernels/nbody/device/swarm.h"

#define SWARM_BUFFERS(access) __global access double *columns, uint length, __global const Pull *pulls

enum { COLUMN_AT = 0, COLUMN_VELOCITY = 3, COLUMN_OUTSIDE = 6 };

INLINE Vec3 column_get(__global const double *columns, uint length, uint column, uint body)
{
    __global const double *x = columns + (size_t)column * length + body;
    return vec3(x[0], x[length], x[2 * (size_t)length]);
}

INLINE void column_set(__global double *columns, uint length, uint column, uint body, Vec3 value)
{
    __global double *x = columns + (size_t)column * length + body;
    x[0] = value.x;
    x[length] = value.y;
    x[2 * (size_t)length] = value.z;
}

INLINE Flier flier_get(SWARM_BUFFERS(const), uint body)
{
    const Flier flier = {column_get(columns, length, COLUMN_AT, body),
                         column_get(columns, length, COLUMN_VELOCITY, body),
                         column_get(columns, length, COLUMN_OUTSIDE, body), pulls[body].acceleration};
    return flier;
}

__kernel void fly(SWARM_BUFFERS(), __global Point *places, __global Readback *readback, FIELD_BUFFERS, Leg leg)
{
    const uint body = get_global_id(0);
    if (!WITH_OMEGA || body >= leg.count)
        return;
    Vec3 at = column_get(columns, length, COLUMN_AT, body);
    Vec3 velocity = column_get(columns, length, COLUMN_VELOCITY, body);
    if (leg.owes_kick)
        velocity = self_kicked(velocity, leg.self_kick, pulls[body].acceleration);
    for (uint i = 0; i < LEG_HOPS && i < leg.hop_count; i++) {
        at = hop_advanced(at, leg.hops[i].drift, velocity);
        if (!leg.hops[i].kicks)
            continue;
        Vec3 outside = hop_frame_and_lmc(leg.hops[i].frame, leg.lmc, leg.hops[i].lmc_centre, at);
        if (leg.has_field)
            outside = vec3_add(outside, field_acceleration(model, tables, leg.hops[i].instant, at));
        velocity = hop_advanced(velocity, leg.hops[i].kick, outside);
        column_set(columns, length, COLUMN_OUTSIDE, body, outside);
    }
    column_set(columns, length, COLUMN_AT, body, at);
    column_set(columns, length, COLUMN_VELOCITY, body, velocity);
    if (!leg.leaves_places)
        return;

    if (!is_within_reach(at)) {
        /* The run is lost, but the sort must still be given numbers that it can order. */
        atomic_min(&readback->fault, FAULT_RUNAWAY);
        at = vec3(0.0, 0.0, 0.0);
    }
    places[body].at = at;
    const uint needed = leg.has_tree ? root_doublings(leg.base_side, at) : 0;
    if (needed > leg.doublings) /* what the root has already, so that few work-items contend */
        atomic_max(&readback->doublings, needed);
}

__kernel void sound(SWARM_BUFFERS(const), __global const uint *sounded, __global const Readback *readback,
                    __global Sounding *sounding, uint count)
{
    __local double peaks[GROUP_SIZE];
    const uint body = get_global_id(0), own = get_local_id(0);
    const double omega2 = WITH_OMEGA && body < count ? fabs(pulls[body].omega2) : 0.0;
    peaks[own] = omega2 > 0.0 ? omega2 : 0.0;
    for (uint half_width = GROUP_SIZE / 2; half_width > 0; half_width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < half_width && peaks[own + half_width] > peaks[own])
            peaks[own] = peaks[own + half_width];
    }
    if (own == 0) {
        __global GroupPeak *peak = (__global GroupPeak *)(sounding + 1) + get_group_id(0);
        peak->omega2 = peaks[0];
        peak->complement = ~double_bits(peaks[0]);
    }
    if (body == 0)
        sounding->readback = *readback;
    if (WITH_OMEGA && body < SOUNDED_BODIES)
        sounding->fliers[body] = flier_get(columns, length, pulls, sounded[body]);
}

__kernel void read_state(SWARM_BUFFERS(const), __global StateHeader *header, Reading reading, uint count)
{
    __local uint checksum;
    if (get_local_id(0) == 0)
        checksum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint body = get_global_id(0);
    if (WITH_OMEGA && body < count) {
        const PhasePoint phase = flier_read(flier_get(columns, length, pulls, body), reading);
        ((__global PhasePoint *)(header + 1))[body] = phase;
        atomic_add(&checksum, phase_checksum(phase, body));
    }

    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_add(&header->checksum, checksum);
}
