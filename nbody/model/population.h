/* The bodies of one spherical component: independent draws, or a quiet start. */
#ifndef NBODY_MODEL_POPULATION_H
#define NBODY_MODEL_POPULATION_H

#include "common/maths/random.h"
#include "nbody/body.h"
#include "nbody/model/phase.h"
#include "nbody/model/work.h"

typedef struct {
    Phase (*sample)(const void *model, size_t component, Random *random);
    const void *model;
    size_t component;
    double mass; /* of all its bodies */
    bool dark, quiet;
} Population;

/* In a quiet start each body has a twin at (-x, -v). That removes the lopsided part of the sampling noise, which would
 * push a dwarf off its orbit. An odd count ends with three bodies a third of a turn apart. */
bool population_fill(const Population *population, Bodies bodies, Random *random, Pulse pulse, Status *status);

#endif
