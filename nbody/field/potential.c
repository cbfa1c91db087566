#include "nbody/field/potential.h"

#include <stdio.h>

#include "common/maths/maths.h"
#include "kernels/nbody/field/model.h"

const char *const parameter_names[PARAMETER_COUNT] = {
    [PARAMETER_MASS] = "mass",
    [PARAMETER_SCALE] = "scale",
    [PARAMETER_SCALE_LENGTH] = "scaleLength",
    [PARAMETER_SCALE_HEIGHT] = "scaleHeight",
    [PARAMETER_PATTERN_SPEED] = "patternSpeed",
    [PARAMETER_START_ANGLE] = "startAngle",
    [PARAMETER_VHALO] = "vhalo",
    [PARAMETER_FLATTEN_X] = "flattenX",
    [PARAMETER_FLATTEN_Y] = "flattenY",
    [PARAMETER_FLATTEN_Z] = "flattenZ",
    [PARAMETER_TRIAX_ANGLE] = "triaxAngle",
    [PARAMETER_GAMMA] = "gamma",
    [PARAMETER_LAMBDA] = "lambda",
    [PARAMETER_RHO0] = "rho0",
    [PARAMETER_C1] = "c1",
    [PARAMETER_C2] = "c2",
    [PARAMETER_C3] = "c3",
};

const FamilyInfo component_families[FAMILY_COUNT] = {
    {"Spherical", "sphericalModels", true, {PARAMETER_MASS, PARAMETER_SCALE}},
    {"Disk",
     "diskModels",
     false,
     {PARAMETER_MASS, PARAMETER_SCALE_LENGTH, PARAMETER_SCALE_HEIGHT, PARAMETER_PATTERN_SPEED, PARAMETER_START_ANGLE}},
    {"Halo",
     "haloModels",
     true,
     {PARAMETER_VHALO, PARAMETER_SCALE_LENGTH, PARAMETER_FLATTEN_X, PARAMETER_FLATTEN_Y, PARAMETER_FLATTEN_Z,
      PARAMETER_TRIAX_ANGLE, PARAMETER_MASS, PARAMETER_GAMMA, PARAMETER_LAMBDA, PARAMETER_RHO0, PARAMETER_C1,
      PARAMETER_C2, PARAMETER_C3}},
};

const SlotInfo potential_slots[SLOT_COUNT] = {
    {"spherical", FAMILY_SPHERICAL},
    {"disk", FAMILY_DISK},
    {"disk2", FAMILY_DISK},
    {"halo", FAMILY_HALO},
};

const ComponentKind *component_kind_find(Family family, const char *constructor)
{
    for (size_t i = 0; i < component_kind_count; i++)
        if (component_kinds[i].family == family && strcmp(component_kinds[i].constructor, constructor) == 0)
            return &component_kinds[i];
    return NULL;
}

bool component_check(Component *component, Status *status)
{
    const ComponentKind *kind = component->kind;
    if (kind->check && !kind->check(component, status))
        return fail_within(status, "%s.%s", component_families[kind->family].name, kind->constructor);
    return true;
}

bool potential_check(Potential *potential, Status *status)
{
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (!component_check(&potential->parts[slot], status))
            return fail_within(status, "the potential's %s", potential_slots[slot].name);

    const Component *disk = &potential->parts[SLOT_DISK];
    if (disk->kind->shape == SHAPE_BAR)
        return fail(status, "the potential's disk cannot be a bar, which goes in disk2");
    if (!(isfinite(disk->value[PARAMETER_MASS]) && disk->value[PARAMETER_MASS] > 0.0))
        return fail(status, "the potential's disk: Disk.%s: mass must be finite and greater than 0",
                    disk->kind->constructor);
    return true;
}

void component_describe(const Component *component, char *text, size_t size)
{
    const ComponentKind *kind = component->kind;
    size_t used = (size_t)snprintf(text, size, "%s.%s{", component_families[kind->family].name, kind->constructor);
    for (const Parameter *key = kind->keys; *key && used < size; key++)
        used += (size_t)snprintf(text + used, size - used, " %s = %.14g%s", parameter_names[*key],
                                 maths_canonical(component->value[*key]), key[1] ? "," : " }");
}

Potential potential_empty(void)
{
    Potential potential = {0};
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        potential.parts[slot].kind = component_kind_find(potential_slots[slot].family, "none");
        potential.parts[slot].value[PARAMETER_MASS] = 1.0;
    }
    return potential;
}

bool potential_has_bar(const Potential *potential)
{
    return potential->parts[SLOT_DISK2].kind->shape == SHAPE_BAR;
}

/* Far out along a principal axis, the density has the sign of the other two axes' 1/q^2 less its own. */
bool potential_may_be_negative(const Potential *potential)
{
    const Component *halo = &potential->parts[SLOT_HALO];
    if (halo->kind != component_kind_find(FAMILY_HALO, "triaxial"))
        return false;
    const double x = halo->value[PARAMETER_FLATTEN_X], y = halo->value[PARAMETER_FLATTEN_Y];
    const double z = halo->value[PARAMETER_FLATTEN_Z];
    const double xx = 1.0 / (x * x), yy = 1.0 / (y * y), zz = 1.0 / (z * z);
    return xx > yy + zz || yy > xx + zz || zz > xx + yy;
}
