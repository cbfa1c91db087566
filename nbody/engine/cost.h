/* What a step costs, roughly, before it is made. */
#ifndef NBODY_ENGINE_COST_H
#define NBODY_ENGINE_COST_H

#include <stddef.h>

#include "nbody/gravity.h"

typedef struct {
    double operations;     /* floating-point ones */
    double seconds;        /* on one AVX2 core */
    double single_seconds; /* those of them that go on floats */
} StepCost;

StepCost step_cost(const Gravity *gravity, size_t count);

#endif
