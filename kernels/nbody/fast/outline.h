/* A cell's size and place for fast gravity, packed into the two words that a Node has for them. */
#ifndef KERNELS_NBODY_FAST_OUTLINE_H
#define KERNELS_NBODY_FAST_OUTLINE_H

#include "kernels/nbody/tree.h"
#include "kernels/single.h"

enum { LOG_OF_ONE = 127 * 128 };

/* 128 log2 x, roughly, from the pattern. */
INLINE Ints rough_log(Single x)
{
    return (single_ints(x) >> 16) - LOG_OF_ONE;
}

typedef struct {
    Single b2;      /* the mean square radius of its mass; 0 for a body */
    Single side;    /* of its cube */
    Single3 offset; /* of its centre of mass from the cube's middle, in sides, and within 1/512 of one */
    Ints crowd;     /* the rough_log of its number of bodies, to the power 2/3 */
} Outline;

#define HALF_SIDE (0.5F + 0x1p-8F) /* widened to cover the rounding of the offset */

/* b2 is rounded to the nearest. The side is rounded up, and is at least 2^-44 so that its square is not subnormal. */
INLINE uint32_t pack_sizes(float b2, float side)
{
    return ((float_bits(b2) + 0x8000) & 0xffff0000U) | (float_bits(side > 0x1p-44F ? side : 0x1p-44F) + 0xffff) >> 16;
}

INLINE float packed_b2(uint32_t sizes)
{
    return float_from_bits(sizes & 0xffff0000U);
}

INLINE uint32_t offset_byte(double offset)
{
    const float steps = (float)(256.0 * offset + 128.0);
    return steps > 1.0F ? (steps < 255.0F ? (uint32_t)steps : 255) : 0;
}

INLINE uint32_t pack_place(Vec3 offset, uint32_t bodies)
{
    const uint32_t crowd = ((float_bits((float)bodies) >> 16) - LOG_OF_ONE) * 2 / 3;
    return crowd / 16 << 24 | offset_byte(offset.x) << 16 | offset_byte(offset.y) << 8 | offset_byte(offset.z);
}

/* The byte must lie where a float's fraction starts. */
INLINE Single unpack_offset(SingleBits word)
{
    return single_from_bits((word & 0x007f8000U) | 0x3f800000U) - (1.5F - 0x1p-9F);
}

INLINE Outline unpack_outline(SingleBits sizes, SingleBits place)
{
    const Outline outline = {single_from_bits(sizes & 0xffff0000U), single_from_bits(sizes << 16),
                             single3(unpack_offset(place >> 1), unpack_offset(place << 7), unpack_offset(place << 15)),
                             (Ints)(place >> 24 << 4)};
    return outline;
}

#endif
