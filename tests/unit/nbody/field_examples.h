/* One example of each kind of component, alone in its potential. */
#ifndef TESTS_UNIT_NBODY_FIELD_EXAMPLES_H
#define TESTS_UNIT_NBODY_FIELD_EXAMPLES_H

#include "kernels/nbody/field/field.h"
#include "tests/unit/nbody/galaxies.h"

#define TIME 0.37
#define MASS 2e5
#define LENGTH 3.0
#define HEIGHT 0.4
#define SPEED 120.0
#define RHO0 900.0
#define GAMMA 2.3
#define CUTOFF 40.0

/* The other keys keep their sample values. */
static const ParameterInfo example_values[] = {
    {"mass", MASS, 0},   {"scale", LENGTH, 0},  {"scaleLength", LENGTH, 0}, {"scaleHeight", HEIGHT, 0},
    {"vhalo", SPEED, 0}, {"flattenX", 1.3, 0},  {"flattenY", 1.1, 0},       {"flattenZ", 0.9, 0},
    {"gamma", GAMMA, 0}, {"lambda", CUTOFF, 0}, {"rho0", RHO0, 0},
};

static inline double example(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(example_values); i++)
        if (strcmp(example_values[i].name, key) == 0)
            return example_values[i].sample;
    return parameter_infos[parameter_named(key)].sample;
}

static inline PartRecipe example_of(const ComponentKind *kind)
{
    PartRecipe recipe = {.family = kind->family, .constructor = kind->constructor};
    for (size_t k = 0; kind->keys[k]; k++)
        recipe.values[k] = example(parameter_infos[kind->keys[k]].name);
    return recipe;
}

static inline Field *field_with(const ComponentKind *kind)
{
    const PartRecipe recipe = example_of(kind);
    return field_of(&recipe, 1);
}

static inline double field_density_at(const Field *field, FieldInstant now, Vec3 at)
{
    return field_sample(&field->model, field->tables, now, at).density;
}

#endif
