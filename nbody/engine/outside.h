/* The external field and the LMC, as the engines apply them. */
#ifndef NBODY_ENGINE_OUTSIDE_H
#define NBODY_ENGINE_OUTSIDE_H

#include "common/cpu/isa.h"
#include "kernels/nbody/leapfrog.h"
#include "nbody/engine/engine.h"

Outside outside_at(const EngineSetup *setup, Surroundings now);

typedef struct {
    void (*add)(const Outside *outside, const Field *field, const Point *points, uint32_t count, Vec3 *accelerations);
} OutsideAdder;
LANES_DECLARE(OutsideAdder, outside_adder);

#endif
