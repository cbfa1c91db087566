/* One example of each kind of component, alone in its potential. */
#ifndef TESTS_UNIT_NBODY_FIELD_EXAMPLES_H
#define TESTS_UNIT_NBODY_FIELD_EXAMPLES_H

#include "tests/unit/nbody/galaxies.h"

#define TIME 0.37
#define MASS 2e5
#define LENGTH 3.0
#define HEIGHT 0.4
#define SPEED 120.0
#define RHO0 900.0
#define GAMMA 2.3
#define CUTOFF 40.0

static const double example[PARAMETER_COUNT] = {
    [PARAMETER_MASS] = MASS,           [PARAMETER_SCALE] = LENGTH,       [PARAMETER_SCALE_LENGTH] = LENGTH,
    [PARAMETER_SCALE_HEIGHT] = HEIGHT, [PARAMETER_PATTERN_SPEED] = 39.0, [PARAMETER_START_ANGLE] = 0.5,
    [PARAMETER_VHALO] = SPEED,         [PARAMETER_FLATTEN_X] = 1.3,      [PARAMETER_FLATTEN_Y] = 1.1,
    [PARAMETER_FLATTEN_Z] = 0.9,       [PARAMETER_TRIAX_ANGLE] = 97.0,   [PARAMETER_GAMMA] = GAMMA,
    [PARAMETER_LAMBDA] = CUTOFF,       [PARAMETER_RHO0] = RHO0,
};

static inline Potential potential_with(const ComponentKind *kind)
{
    static const Slot slots[FAMILY_COUNT] = {SLOT_SPHERICAL, SLOT_DISK2, SLOT_HALO};
    Potential potential = potential_empty();
    Component *component = &potential.parts[slots[kind->family]];
    *component = (Component){.kind = kind};
    for (const Parameter *key = kind->keys; *key; key++)
        component->value[*key] = example[*key];
    return potential;
}

static inline Field *field_with(const ComponentKind *kind)
{
    Status status = {0};
    const Potential potential = potential_with(kind);
    Field *field = field_new(&potential, &status);
    REQUIRE_OK(field, &status);
    return field;
}

#endif
