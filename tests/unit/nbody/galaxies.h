/* Potentials for the tests of fields and orbits. */
#ifndef TESTS_UNIT_NBODY_GALAXIES_H
#define TESTS_UNIT_NBODY_GALAXIES_H

#include "common/base/array.h"
#include "nbody/field/field.h"
#include "tests/support/suite.h"

typedef struct {
    Family family;
    const char *constructor;
    double values[COMPONENT_MAX_KEYS]; /* in the order of its keys */
} PartRecipe;

static inline Component component_of(PartRecipe recipe)
{
    Component component = {.kind = component_kind_named(recipe.family, recipe.constructor)};
    for (size_t k = 0; component.kind->keys[k]; k++)
        component.value[component.kind->keys[k]] = recipe.values[k];
    return component;
}

/* A recipe without a constructor ends the list. */
static inline Potential potential_of(const PartRecipe *parts, size_t count)
{
    Status status = {0};
    Potential potential = {0};
    for (size_t i = 0; i < count && parts[i].constructor; i++) {
        const Component component = component_of(parts[i]);
        REQUIRE_OK(potential_add(&potential, &component, &status), &status);
    }
    return potential;
}

static inline Field *field_of(const PartRecipe *parts, size_t count)
{
    Status status = {0};
    const Potential potential = potential_of(parts, count);
    Field *field = field_new(&potential, &status);
    REQUIRE_OK(field, &status);
    return field;
}

/* Relative to the length of what is wanted. */
#define CHECK_VECTOR(got, want, tolerance)                                                                             \
    CHECK_NEAR(vec3_length(vec3_sub(got, want)), 0.0, vec3_length(want) * (tolerance))

#endif
