/* Self-gravity in double precision. */
#include "kernels/nbody/device/arguments.h"
#include "kernels/nbody/readback.h"
#include "kernels/nbody/walk.h"

#if defined(NVIDIA_WARPS)
INLINE bool any_in_warp(bool condition)
{
    uint any;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.any.pred p, p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
                 : "=r"(any)
                 : "r"((uint)condition));
    return any;
}

/* walk_alone for a whole warp at one node, so that each load is of one address. A body that accepts a cell sits
 * out its descendants. The next node is fetched while this one's terms are worked out. */
INLINE Vec3 walk_in_warp(TreeRule rule, __global const Node *restrict nodes, __global const Tensor *restrict tensors,
                         uint body, Vec3 at, bool dark, bool *incest, double *omega2)
{
    Vec3 from_cells = vec3(0.0, 0.0, 0.0), from_bodies = from_cells;
    double omega_cells = 0.0, omega_bodies = 0.0;
    bool met_itself = false;
    const uint end = 2 * rule.massive;
    uint here = tree_root(rule.massive), resume = 0;
    Node node = nodes[here];
    for (uint left = end; here < end && left > 0; left--) {
        const Vec3 d = vec3_sub(node.at, at);
        const double distance2 = squared_length(d), mass = node.mass;
        const bool walking = here >= resume;
        if (node_is_body(here)) {
            met_itself |= walking && here == node_of_body(body);
            const double q = distance2 + node_softening(rule, here, node, dark);
            here = node.skip;
            node = nodes[here];
            const double y = walking ? inverse_root(q) : 0.0;
            from_bodies = add_monopole(from_bodies, d, y, mass);
            omega_bodies += omega_term(y, mass);
        } else {
            const Tensor tensor = tensors[here / 2];
            const double q = distance2 + rule.eps2.mixed;
            const bool opens = distance2 < node.extent.opening, accepts = walking && !opens;
            resume = accepts ? node.skip : resume;
            here = any_in_warp(walking && opens) ? node.child : node.skip;
            node = nodes[here];
            if (accepts) {
                const double y = inverse_root(q);
                from_cells = rule.quadrupoles ? add_quadrupole(from_cells, d, q, y, mass, tensor)
                                              : add_monopole(from_cells, d, y, mass);
                omega_cells += omega_term(y, mass);
            }
        }
    }
    *incest |= body < rule.massive && !met_itself;
    *omega2 = omega_cells + omega_bodies;
    return total_pull(from_cells, from_bodies);
}
#define WALK walk_in_warp
#else
#define WALK walk_alone
#endif

__kernel void pull_reference(SORTED_BODIES(const), TREE_BUFFERS(const), PULL_BUFFERS(), __global Readback *readback,
                             TreeRule rule, uint tick)
{
    const uint body = min((uint)get_global_id(0), rule.count - 1);
    bool incest = false;
    double omega2 = 0.0;
    Vec3 pull = vec3(0.0, 0.0, 0.0);
    if (readback->fault == NEVER)
        pull = WALK(rule, nodes, tensors, body, points[body].at, HAS_THREE_LENGTHS(rule) && motions[body].dark, &incest,
                    &omega2);
    if (body == get_global_id(0))
        accelerations[body] = pull;
    if (WITH_OMEGA && body == get_global_id(0))
        omegas[body] = omega2;
    if (incest)
        atomic_min(&readback->incest, tick);
}

/* Adds the pulls of sources first to end - 1. */
__kernel void pull_direct(__global const Point *restrict points, __global const Motion *restrict motions,
                          PULL_BUFFERS(), TreeRule rule, uint first, uint end)
{
    __local Point tile[GROUP_SIZE];
    __local uint darks[THREE_LENGTHS ? GROUP_SIZE : 1];
    const uint body = min((uint)get_global_id(0), rule.count - 1), item = get_local_id(0), size = get_local_size(0);
    const bool is_own = body == get_global_id(0);
    const Vec3 at = points[body].at;
    const bool dark = HAS_THREE_LENGTHS(rule) && motions[body].dark;
    const double to_light = softening_between(rule.eps2, dark, false),
                 to_dark = softening_between(rule.eps2, dark, true);
    Vec3 pull = vec3(0.0, 0.0, 0.0);
    if (is_own && first > 0)
        pull = accelerations[body];
    double omega2 = WITH_OMEGA && is_own && first > 0 ? omegas[body] : 0.0;
    for (; first < end; first += size) {
        tile[item] = points[min(first + item, end - 1)];
        if (HAS_THREE_LENGTHS(rule))
            darks[item] = motions[min(first + item, end - 1)].dark;
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint sources = min(size, end - first);
#pragma unroll 8
        for (uint i = 0; i < sources; i++)
            pull = add_direct(pull, at, tile[i], HAS_THREE_LENGTHS(rule) && darks[i] ? to_dark : to_light, &omega2);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (is_own)
        accelerations[body] = pull;
    if (WITH_OMEGA && is_own)
        omegas[body] = omega2;
}
