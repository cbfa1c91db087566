/* The moments of any run of sorted bodies, from a pyramid of blocks of 4, 16, 64 ... bodies. A cell needs nothing
 * from its children, so all cells can be made at once however deep the tree is. */
#ifndef KERNELS_NBODY_MOMENTS_H
#define KERNELS_NBODY_MOMENTS_H

#include "kernels/nbody/tree.h"

/* Blocks are stored tier after tier, from tier 1. A block of tier t has 4^t bodies; only whole ones exist. */
INLINE uint32_t block_index(uint32_t massive, uint32_t tier, uint32_t first_body)
{
    return (massive - (massive >> (2 * tier - 2))) / 3 + (first_body >> 2 * tier);
}

INLINE uint32_t block_count(uint32_t massive)
{
    return massive / 3;
}

INLINE Moments no_moments(void)
{
    const Moments none = {0.0, {0.0, 0.0, 0.0}, {0.0, 0.0, 0.0, 0.0, 0.0, 0.0}};
    return none;
}

INLINE void add_point(Moments *sum, double mass, Vec3 d)
{
    const Vec3 moment = vec3_scale(mass, d);
    sum->mass += mass;
    sum->first = vec3_add(sum->first, moment);
    sum->second.xx += d.x * moment.x;
    sum->second.xy += d.x * moment.y;
    sum->second.xz += d.x * moment.z;
    sum->second.yy += d.y * moment.y;
    sum->second.yz += d.y * moment.z;
    sum->second.zz += d.z * moment.z;
}

/* The parallel-axis theorem, for a block whose first body is at d. */
INLINE void add_block(Moments *sum, Moments block, Vec3 d)
{
    const Vec3 own = block.first, moved = vec3_add(own, vec3_scale(block.mass, d));
    sum->mass += block.mass;
    sum->first = vec3_add(sum->first, moved);
    sum->second.xx += block.second.xx + d.x * (moved.x + own.x);
    sum->second.xy += block.second.xy + (d.x * moved.y + d.y * own.x);
    sum->second.xz += block.second.xz + (d.x * moved.z + d.z * own.x);
    sum->second.yy += block.second.yy + d.y * (moved.y + own.y);
    sum->second.yz += block.second.yz + (d.y * moved.z + d.z * own.y);
    sum->second.zz += block.second.zz + d.z * (moved.z + own.z);
}

/* Makes the block of a tier that starts at that body. The tier below must be there. */
INLINE void make_block(GLOBAL const Point *points, GLOBAL Moments *blocks, uint32_t massive, uint32_t tier,
                       uint32_t first)
{
    const Vec3 origin = points[first].at;
    Moments sum = no_moments();
    for (uint32_t part = 0; part < 4; part++) {
        const uint32_t body = first + (part << (2 * tier - 2));
        const Vec3 d = vec3_sub(points[body].at, origin);
        if (tier == 1)
            add_point(&sum, points[body].mass, d);
        else
            add_block(&sum, blocks[block_index(massive, tier - 1, body)], d);
    }
    blocks[block_index(massive, tier, first)] = sum;
}

/* That of the largest block that starts at this body and does not pass `end`; 0 for the body alone. */
INLINE uint32_t largest_tier(uint32_t body, uint32_t end)
{
    uint32_t tier = 0;
    while ((body & ((4U << 2 * tier) - 1)) == 0 && 4U << 2 * tier <= end - body)
        tier++;
    return tier;
}

/* Adds, from left to right, the largest blocks that fit. */
INLINE Moments moments_of(GLOBAL const Point *points, GLOBAL const Moments *blocks, uint32_t massive, uint32_t first,
                          uint32_t end)
{
    const Vec3 origin = points[first].at;
    Moments sum = no_moments();
    for (uint32_t body = first; body < end;) {
        const Vec3 d = vec3_sub(points[body].at, origin);
        const uint32_t tier = largest_tier(body, end);
        if (tier == 0)
            add_point(&sum, points[body].mass, d);
        else
            add_block(&sum, blocks[block_index(massive, tier, body)], d);
        body += 1U << 2 * tier;
    }
    return sum;
}

#endif
