/* A merge sort in which every key finds its own place by counting those before it. That is more comparisons than
 * other sorts make, but few launches and no waiting between work-items. */
#include "kernels/nbody/device/arguments.h"
#include "kernels/nbody/morton.h"
#include "kernels/nbody/readback.h"

INLINE Morton morton_of(__global const Point *points, __global const Motion *motions, __global const Readback *readback,
                        TreeRule rule)
{
    const Morton morton = {points, motions, root_side(rule.base_side, readback->doublings)};
    return morton;
}

/* Makes the keys, in sorted runs of GROUP_SIZE. */
__kernel void sort_tiles(MOVED_BODIES(const), __global const Readback *readback, __global MortonKey *keys,
                         TreeRule rule)
{
    __local ulong highs[GROUP_SIZE], lows[GROUP_SIZE];
    const Morton morton = morton_of(moved_points, moved_motions, readback, rule);
    const uint body = get_global_id(0), first = body - get_local_id(0),
               size = min((uint)GROUP_SIZE, rule.count - first);
    const MortonKey key = morton_key(morton, min(body, rule.count - 1));
    highs[body - first] = key.high;
    lows[body - first] = key.low;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (body >= rule.count)
        return;

    uint before = 0, level = 0;
    for (uint i = 0; i < size; i++) {
        before += highs[i] < key.high;
        level += highs[i] == key.high;
    }
    if (level > 1)
        for (uint i = 0; i < size; i++)
            if (highs[i] == key.high && first + i != body) {
                const MortonKey other = {highs[i], lows[i]};
                before += key_precedes(morton, other, key);
            }
    keys[first + before] = key;
}

enum { SEARCHES = 7 }; /* binary searches that go on side by side, to overlap their loads */

/* Merges each `ways` sorted runs of `run` keys, where `top` is the largest power of two not above `run`. */
__kernel void merge_runs(MOVED_BODIES(const), __global const Readback *readback, __global const MortonKey *from,
                         __global MortonKey *to, TreeRule rule, uint run, uint top, uint ways)
{
    const uint index = get_global_id(0);
    if (index >= rule.count)
        return;
    const Morton morton = morton_of(moved_points, moved_motions, readback, rule);
    const MortonKey key = from[index];
    const uint own = index / run % ways, base = (index / run - own) * run;
    uint place = index - own * run;

    for (uint other = 0; other + 1 < ways; other += SEARCHES) {
        uint start[SEARCHES], size[SEARCHES], before[SEARCHES];
#pragma unroll
        for (uint s = 0; s < SEARCHES; s++) {
            const uint way = other + s + (other + s >= own);
            start[s] = way < ways ? min(base + way * run, rule.count) : rule.count;
            size[s] = min(run, rule.count - start[s]);
            before[s] = 0;
        }
        for (uint stride = top; stride > 0; stride /= 2) {
            ulong highs[SEARCHES];
#pragma unroll
            for (uint s = 0; s < SEARCHES; s++)
                highs[s] = before[s] + stride <= size[s] ? from[start[s] + before[s] + stride - 1].high : ULONG_MAX;
#pragma unroll
            for (uint s = 0; s < SEARCHES; s++) {
                bool precedes = highs[s] < key.high;
                if (highs[s] == key.high && before[s] + stride <= size[s])
                    precedes = key_precedes(morton, from[start[s] + before[s] + stride - 1], key);
                before[s] += precedes ? stride : 0;
            }
        }
#pragma unroll
        for (uint s = 0; s < SEARCHES; s++)
            place += before[s];
    }
    to[place] = key;
}
