/* The pull of the LMC, which is a rigid sphere. */
#ifndef KERNELS_NBODY_FIELD_LMC_H
#define KERNELS_NBODY_FIELD_LMC_H

#include "kernels/elementary.h"

/* The values of a workunit's `LMCfunction`. */
enum { LMC_NONE, LMC_PLUMMER, LMC_HERNQUIST, LMC_CUT_HERNQUIST };

typedef struct {
    double mass, scale, cutoff;
    uint64_t kind;
} LmcProfile;

/* The mass inside a distance beyond the cut-off. It and its slope are Hernquist's at the cut-off. */
INLINE Real lmc_outer_mass(LmcProfile lmc, Real distance)
{
    const double reach = lmc.scale + lmc.cutoff, exp_minus_two = 0.1353352832366127;
    const Real added = (exp_minus_two - real_exp(-2.0 * distance / lmc.cutoff)) * (lmc.scale / reach);
    return lmc.mass * (lmc.cutoff * lmc.cutoff) / (reach * reach) * (1.0 + added);
}

INLINE Real3 lmc_pull(LmcProfile lmc, Vec3 centre, Real3 at)
{
    const Real3 offset = real3_sub(real3_of(centre), at);
    const Real squared = real3_dot(offset, offset);
    if (lmc.kind == LMC_PLUMMER) {
        const Real softened = squared + lmc.scale * lmc.scale;
        return real3_scale(lmc.mass / (softened * real_sqrt(softened)), offset);
    }
    const Real distance = real_sqrt(squared), reach = distance + lmc.scale;
    Real strength = lmc.mass / (distance * reach * reach);
    if (lmc.kind == LMC_CUT_HERNQUIST)
        strength = real_select(real_le(distance, real_of(lmc.cutoff)), strength,
                               lmc_outer_mass(lmc, distance) / (distance * squared));
    return real3_scale(real_keep(real_lt(real_of(0.0), squared), strength), offset);
}

#endif
