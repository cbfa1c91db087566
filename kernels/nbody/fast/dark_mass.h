/* The dark mass of any run of sorted bodies, from a pyramid like that of moments.h. Only fast gravity with three
 * softening lengths has one. */
#ifndef KERNELS_NBODY_FAST_DARK_MASS_H
#define KERNELS_NBODY_FAST_DARK_MASS_H

#include "kernels/nbody/moments.h"

typedef struct {
    GLOBAL const Point *points;
    GLOBAL const Motion *motions;
    GLOBAL double *blocks;
    uint32_t massive;
} DarkMasses;

INLINE bool needs_dark_masses(TreeRule rule)
{
    return HAS_THREE_LENGTHS(rule) && rule.opening == OPEN_FAST;
}

INLINE double dark_mass_at(DarkMasses dark, uint32_t tier, uint32_t body)
{
    return tier == 0 ? dark.points[body].mass * dark.motions[body].dark
                     : dark.blocks[block_index(dark.massive, tier, body)];
}

INLINE void make_dark_block(DarkMasses dark, uint32_t tier, uint32_t first)
{
    double sum = 0.0;
    for (uint32_t part = 0; part < 4; part++)
        sum += dark_mass_at(dark, tier - 1, first + (part << (2 * tier - 2)));
    dark.blocks[block_index(dark.massive, tier, first)] = sum;
}

INLINE double dark_mass_of(DarkMasses dark, uint32_t first, uint32_t end)
{
    double sum = 0.0;
    for (uint32_t body = first; body < end;) {
        const uint32_t tier = largest_tier(body, end);
        sum += dark_mass_at(dark, tier, body);
        body += 1U << 2 * tier;
    }
    return sum;
}

#endif
