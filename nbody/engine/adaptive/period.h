/* How often the outside forces must kick. */
#ifndef NBODY_ENGINE_ADAPTIVE_PERIOD_H
#define NBODY_ENGINE_ADAPTIVE_PERIOD_H

#include "nbody/engine/adaptive/outer.h"

/* The longest period at which a few of the bodies, flown without self-gravity, end where they do with a period of 1. */
bool period_choose(const Outer *outer, const Body *bodies, size_t *period, Status *status);

#endif
