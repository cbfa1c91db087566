/* The squared softening lengths between two light bodies, a light and a dark one, and two dark ones. */
#ifndef KERNELS_NBODY_SOFTENING_H
#define KERNELS_NBODY_SOFTENING_H

#include "kernels/dialect.h"

typedef struct {
    double light, mixed, dark;
} Softening;

INLINE Softening softening_of(double eps2)
{
    const Softening same = {eps2, eps2, eps2};
    return same;
}

INLINE bool softening_is_single(Softening eps2)
{
    return eps2.light == eps2.mixed && eps2.mixed == eps2.dark;
}

INLINE double softening_between(Softening eps2, bool first_is_dark, bool second_is_dark)
{
    return first_is_dark != second_is_dark ? eps2.mixed : first_is_dark ? eps2.dark : eps2.light;
}

#endif
