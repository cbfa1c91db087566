/* The Morton order of bodies. It is total, so every sort gives the same result. */
#ifndef KERNELS_NBODY_MORTON_H
#define KERNELS_NBODY_MORTON_H

#include "kernels/nbody/tree.h"
#include "kernels/real.h"

/* A key holds a body's octant at the first 32 levels. Deeper ones are worked out from the positions on demand. */
enum { HIGH_LEVELS = 21, KEY_LEVELS = 32, KEY_INDEX_BITS = 31, DEEPEST_LEVEL = 256 };

typedef struct RECORD_ALIGNED {
    uint64_t high; /* 1 bit set for a massless body, then 21 levels */
    uint64_t low;  /* 11 levels, then the body's index before the sort */
} MortonKey;

/* The bodies that keys' indexes refer to. */
typedef struct {
    GLOBAL const Point *points;
    GLOBAL const Motion *motions;
    double side;
} Morton;

INLINE int leading_zeros(uint64_t bits)
{
#if defined(__OPENCL_VERSION__)
    return (int)clz(bits);
#else
    return __builtin_clzll(bits);
#endif
}

#define BELOW_HALF 0x1.fffffffffffffp-2 /* the root's upper face belongs to the cells below it */

INLINE double morton_fraction(double coordinate, double side)
{
    const double fraction = coordinate / side;
    return fraction < BELOW_HALF ? fraction : BELOW_HALF;
}

/* Which cell of a level holds the position: whole numbers, counted from the origin. */
INLINE Vec3 morton_cell(Vec3 at, double side, int level)
{
    const double cells = power_of_two(level);
    return vec3(floor(morton_fraction(at.x, side) * cells), floor(morton_fraction(at.y, side) * cells),
                floor(morton_fraction(at.z, side) * cells));
}

/* Moves bit i of 21 to bit 3i. */
INLINE RealBits spread_bits(RealBits bits)
{
    bits = (bits | bits << 32) & 0x001f00000000ffffUL;
    bits = (bits | bits << 16) & 0x001f0000ff0000ffUL;
    bits = (bits | bits << 8) & 0x100f00f00f00f00fUL;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3UL;
    return (bits | bits << 2) & 0x1249249249249249UL;
}

INLINE RealBits interleave(RealBits x, RealBits y, RealBits z)
{
    return spread_bits(x) << 2 | spread_bits(y) << 1 | spread_bits(z);
}

/* morton_cell at the last level that keys hold, counted from the root's lower face. */
INLINE RealBits key_digits(Real coordinate, double side)
{
    const Real cell = real_floor(real_min(coordinate / side, real_of(BELOW_HALF)) * power_of_two(KEY_LEVELS));
    return real_bits(cell + (0x1p52 + 0x1p31)) & 0xffffffffUL;
}

/* The octants in the keys of a position in each lane. */
typedef struct {
    RealBits high, low;
} Octants;

INLINE Octants octants_of(Real3 at, double side)
{
    const RealBits x = key_digits(at.x, side), y = key_digits(at.y, side), z = key_digits(at.z, side);
    const uint64_t shift = KEY_LEVELS - HIGH_LEVELS, rest = (1U << shift) - 1;
    const Octants octants = {interleave(x >> shift, y >> shift, z >> shift), interleave(x & rest, y & rest, z & rest)
                                                                                 << KEY_INDEX_BITS};
    return octants;
}

INLINE MortonKey key_in_lane(Octants octants, int lane, double mass, uint32_t index)
{
    (void)lane;
    const MortonKey key = {(uint64_t)(mass == 0.0) << 63 | LANE(octants.high, lane), LANE(octants.low, lane) | index};
    return key;
}

INLINE MortonKey morton_key(Morton morton, uint32_t index)
{
    const Point point = morton.points[index];
    return key_in_lane(octants_of(real3_of(point.at), morton.side), 0, point.mass, index);
}

INLINE uint32_t key_index(MortonKey key)
{
    return (uint32_t)key.low & ((1U << KEY_INDEX_BITS) - 1);
}

INLINE bool keys_tie(MortonKey a, MortonKey b)
{
    return ((a.high ^ b.high) | (a.low ^ b.low) >> KEY_INDEX_BITS) == 0;
}

/* For bodies whose keys tie: the first level at which they part, or one past the deepest. Its sign is negative
 * if b comes first there. */
SELDOM int parting_level(Morton morton, uint32_t a, uint32_t b)
{
    const Vec3 one = morton.points[a].at, other = morton.points[b].at;
    if (one.x != other.x || one.y != other.y || one.z != other.z)
        for (int level = KEY_LEVELS + 1; level <= DEEPEST_LEVEL; level++) {
            const Vec3 gap = vec3_sub(morton_cell(other, morton.side, level), morton_cell(one, morton.side, level));
            const double decisive = gap.x != 0.0 ? gap.x : gap.y != 0.0 ? gap.y : gap.z;
            if (decisive != 0.0)
                return decisive > 0.0 ? level : -level;
        }
    return morton.motions[a].origin < morton.motions[b].origin ? DEEPEST_LEVEL + 1 : -DEEPEST_LEVEL - 1;
}

INLINE bool key_precedes(Morton morton, MortonKey a, MortonKey b)
{
    if (keys_tie(a, b))
        return parting_level(morton, key_index(a), key_index(b)) > 0;
    return (a.high < b.high) | ((a.high == b.high) & (a.low < b.low));
}

/* The level of the smallest cell that holds two massive bodies; the root's is 0. */
INLINE int shared_level(Morton morton, MortonKey a, MortonKey b)
{
    if (a.high != b.high)
        return (leading_zeros(a.high ^ b.high) - 1) / 3;
    if (!keys_tie(a, b))
        return HIGH_LEVELS + leading_zeros(a.low ^ b.low) / 3;
    const int level = parting_level(morton, key_index(a), key_index(b));
    return (level < 0 ? -level : level) - 1;
}

#endif
