/* Fast gravity's floats, made from the patterns of doubles. The bits are those of the plain conversions, which a
 * consumer's GPU makes, as it does all double-precision work, 32 to 64 times more slowly than other operations. */
#ifndef KERNELS_NBODY_FAST_NARROWING_H
#define KERNELS_NBODY_FAST_NARROWING_H

#include "kernels/nbody/fast/terms.h"

/* If a length x in fast units lies from -2 to 2, then x + 258 is rounded as in fast_length, and the last 46 bits of
 * its pattern count the steps of 2^-44 from -2. The bits before them are those of 256. */
INLINE uint64_t length_steps(double length, FastUnits units)
{
    return double_bits(fma(length, units.length, 258.0)) ^ double_bits(256.0);
}

/* Each half of the count becomes a float's fraction. Only the last addition rounds. */
INLINE float length_from_steps(uint64_t steps)
{
    const float upper = float_from_bits(float_bits(4.0F) | (uint32_t)(steps >> 23));
    const float lower = float_from_bits(float_bits(0x1p-21F) | ((uint32_t)steps & 0x7fffffU));
    return (upper - (6.0F + 0x1p-21F)) + lower;
}

/* Each coordinate's fast_length, as a float. The plain way is for those beyond a million softening lengths. */
INLINE Single3 narrow_offset(Vec3 offset, FastUnits units)
{
    const uint64_t x = length_steps(offset.x, units), y = length_steps(offset.y, units);
    const uint64_t z = length_steps(offset.z, units);
    if ((uint32_t)((x | y | z) >> 32) >= 1U << (46 - 32))
        return single3((float)fast_length(offset.x, units), (float)fast_length(offset.y, units),
                       (float)fast_length(offset.z, units));
    return single3(length_from_steps(x), length_from_steps(y), length_from_steps(z));
}

/* (float)(mass * units.mass), which must be a normal float, as a node's is. Dropping 29 bits lines a double's pattern
 * up with a float's. Multiplying by a power of two adds the exponents, of which the last nine bits are enough. */
INLINE float narrow_mass(double mass, FastUnits units)
{
    const uint64_t bits = double_bits(mass);
    const uint32_t to_nearest_even = (uint32_t)((bits + 0x0fffffffU + (bits >> 29 & 1)) >> 29);
    const uint32_t biases = (2U * 1023 - 127) % 512 << 23;
    return float_from_bits(to_nearest_even + ((uint32_t)(double_bits(units.mass) >> 29) - biases));
}

#endif
