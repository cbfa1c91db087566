/* From sorted keys to nodes. */
#include "kernels/nbody/cells.h"
#include "kernels/nbody/device/sort.cl"

INLINE void make_blocks(__global const Point *points, __global const Motion *motions, BLOCK_BUFFERS, TreeRule rule,
                        uint tier, uint first)
{
    const DarkMasses dark = {points, motions, dark_blocks, rule.massive};
    make_block(points, blocks, rule.massive, tier, first);
    if (needs_dark_masses(rule))
        make_dark_block(dark, tier, first);
}

/* Puts the bodies in the keys' order, and makes the blocks that fit in a work-group. */
__kernel void gather(__global const MortonKey *keys, MOVED_BODIES(const), SORTED_BODIES(), BLOCK_BUFFERS, TreeRule rule)
{
    const uint body = get_global_id(0), item = get_local_id(0);
    if (body < rule.count) {
        const uint from = min(key_index(keys[body]), rule.count - 1);
        points[body] = moved_points[from];
        motions[body] = moved_motions[from];
    }
    for (uint tier = 1; 1U << 2 * tier <= GROUP_SIZE; tier++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        const uint span = 1U << 2 * tier, first = body - item + item * span;
        if (item * span < GROUP_SIZE && first + span <= rule.massive)
            make_blocks(points, motions, blocks, dark_blocks, rule, tier, first);
    }
}

/* Makes the larger blocks, with one work-group. */
__kernel void top_blocks(SORTED_BODIES(const), BLOCK_BUFFERS, TreeRule rule)
{
    for (uint tier = 1; rule.massive >> 2 * tier > 0; tier++) {
        if (1U << 2 * tier > GROUP_SIZE)
            for (uint block = get_local_id(0); block < rule.massive >> 2 * tier; block += GROUP_SIZE)
                make_blocks(points, motions, blocks, dark_blocks, rule, tier, block << 2 * tier);
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

__kernel void build_nodes(__global const MortonKey *keys, MOVED_BODIES(const), SORTED_BODIES(const), BLOCK_BUFFERS,
                          TREE_BUFFERS(), __global Readback *readback, TreeRule rule, uint tick)
{
    const uint body = get_global_id(0);
    if (body >= rule.massive)
        return;
    const Builder builder = {rule,    morton_of(moved_points, moved_motions, readback, rule),
                             keys,    points,
                             blocks,  nodes,
                             tensors, {points, motions, dark_blocks, rule.massive}};
    const int level = gap_level(&builder, body + 1), level_behind = gap_level(&builder, body);
    const uint first = level_behind <= level ? body : body - cell_extent(&builder, body, -1, body, level + 1);
    const Gap gap = {first, body, level, first == body ? level_behind : gap_level(&builder, first)};
    if (!make_leaf(&builder, gap, level_behind))
        return;
    const uint fault = make_cell(&builder, gap, cell_end(&builder, gap));
    if (fault != FAULT_NONE)
        atomic_min(&readback->fault, tick + fault);
}
