/* The table of kinds. A new one takes a row here and, unless it shares a shape, a function in kernels/nbody/. */
#include "common/base/array.h"
#include "common/maths/maths.h"
#include "nbody/field/potential.h"
#include "nbody/field/tabulator.h"

static bool all_finite(Component *component, Status *status)
{
    for (const Parameter *key = component->kind->keys; *key; key++)
        if (!isfinite(component->value[*key]))
            return fail(status, "%s must be finite", parameter_names[*key]);
    return true;
}

static bool all_positive(Component *component, Status *status)
{
    for (const Parameter *key = component->kind->keys; *key; key++)
        if (component->value[*key] <= 0.0)
            return fail(status, "%s must be greater than 0", parameter_names[*key]);
    return all_finite(component, status);
}

static bool check_disk(Component *component, Status *status)
{
    for (const Parameter *key = component->kind->keys; *key; key++)
        if ((*key == PARAMETER_SCALE_LENGTH || *key == PARAMETER_SCALE_HEIGHT) && component->value[*key] <= 0.0)
            return fail(status, "%s must be greater than 0", parameter_names[*key]);
    if (component->value[PARAMETER_MASS] < 0.0)
        return fail(status, "mass must not be negative");
    return all_finite(component, status);
}

static bool check_thick_disk(Component *component, Status *status)
{
    if (!check_disk(component, status))
        return false;
    if (!thick_disk_fits(component->value[PARAMETER_SCALE_HEIGHT] / component->value[PARAMETER_SCALE_LENGTH]))
        return fail(status, "scaleHeight and scaleLength must be within a factor of %g", THICK_DISK_MAX_RATIO);
    return true;
}

static bool check_logarithmic(Component *component, Status *status)
{
    if (component->value[PARAMETER_FLATTEN_Z] < 1.0 / sqrt(2.0))
        return fail(status, "flattenZ must be at least 1/sqrt(2), or the density would be negative");
    return all_finite(component, status);
}

static double inverse_square(double value)
{
    return 1.0 / (value * value);
}

static bool check_triaxial(Component *component, Status *status)
{
    if (!all_finite(component, status))
        return false;
    double *value = component->value;
    const double angle = maths_radians(value[PARAMETER_TRIAX_ANGLE]), c = maths_cos(angle), s = maths_sin(angle);
    const double first = inverse_square(value[PARAMETER_FLATTEN_X]),
                 second = inverse_square(value[PARAMETER_FLATTEN_Y]);
    value[PARAMETER_C1] = c * c * first + s * s * second;
    value[PARAMETER_C2] = c * c * second + s * s * first;
    value[PARAMETER_C3] = 2.0 * s * c * (first - second);
    return true;
}

static void prepare_bulge(const Component *component, FieldPart *part)
{
    part->length = component->value[PARAMETER_SCALE];
}

/* `vhalo` is the peak of the rotation curve, where v^2 = 0.216 M/a. */
static void prepare_nfw(const Component *component, FieldPart *part)
{
    const double speed = component->value[PARAMETER_VHALO];
    part->mass = speed * speed * part->length / 0.2162165954;
}

static void prepare_ninkovic(const Component *component, FieldPart *part)
{
    part->mass = component->value[PARAMETER_RHO0];
}

static void prepare_logarithmic(const Component *component, FieldPart *part)
{
    part->mass = component->value[PARAMETER_VHALO] * component->value[PARAMETER_VHALO];
    part->xx = part->yy = 1.0;
    part->zz = inverse_square(component->value[PARAMETER_FLATTEN_Z]);
}

static void prepare_triaxial(const Component *component, FieldPart *part)
{
    prepare_logarithmic(component, part);
    part->xx = component->value[PARAMETER_C1];
    part->yy = component->value[PARAMETER_C2];
    part->xy = component->value[PARAMETER_C3];
}

#define MASS PARAMETER_MASS
#define LENGTH PARAMETER_SCALE_LENGTH
#define HEIGHT PARAMETER_SCALE_HEIGHT
#define VHALO PARAMETER_VHALO

/* clang-format off */
const ComponentKind component_kinds[] = {
    {FAMILY_SPHERICAL, SHAPE_NONE, "none", "none", {MASS}, NULL, NULL, NULL},
    {FAMILY_SPHERICAL, SHAPE_HERNQUIST, "hernquist", "hernquist",
        {MASS, PARAMETER_SCALE}, all_positive, prepare_bulge, NULL},
    {FAMILY_SPHERICAL, SHAPE_PLUMMER, "plummer", "plummer",
        {MASS, PARAMETER_SCALE}, all_positive, prepare_bulge, NULL},

    {FAMILY_DISK, SHAPE_NONE, "none", "none", {MASS}, NULL, NULL, NULL},
    {FAMILY_DISK, SHAPE_MIYAMOTO_NAGAI, "miyamotoNagai", "miyamoto-nagai",
        {MASS, LENGTH, HEIGHT}, check_disk, NULL, NULL},
    {FAMILY_DISK, SHAPE_DOUBLE_EXPONENTIAL, "doubleExponential", "double-exponential",
        {MASS, LENGTH, HEIGHT}, check_thick_disk, NULL, &double_exponential_tabulator},
    {FAMILY_DISK, SHAPE_SECH2_EXPONENTIAL, "sech2Exponential", "sech2-exponential",
        {MASS, LENGTH, HEIGHT}, check_thick_disk, NULL, &sech2_exponential_tabulator},
    {FAMILY_DISK, SHAPE_FREEMAN, "freeman", "freeman",
        {MASS, LENGTH}, check_disk, NULL, &freeman_tabulator},
    {FAMILY_DISK, SHAPE_BAR, "orbitingBar", "orbiting-bar",
        {MASS, LENGTH, PARAMETER_PATTERN_SPEED, PARAMETER_START_ANGLE}, check_disk, NULL, NULL},

    {FAMILY_HALO, SHAPE_NONE, "none", "none", {MASS}, NULL, NULL, NULL},
    {FAMILY_HALO, SHAPE_LOGARITHMIC, "logarithmic", "logarithmic",
        {VHALO, LENGTH, PARAMETER_FLATTEN_Z}, check_logarithmic, prepare_logarithmic, NULL},
    {FAMILY_HALO, SHAPE_LOGARITHMIC, "triaxial", "triaxial",
        {VHALO, LENGTH, PARAMETER_FLATTEN_X, PARAMETER_FLATTEN_Y, PARAMETER_FLATTEN_Z, PARAMETER_TRIAX_ANGLE},
        check_triaxial, prepare_triaxial, NULL},
    {FAMILY_HALO, SHAPE_NFW, "nfw", "nfw",
        {VHALO, LENGTH}, all_finite, prepare_nfw, NULL},
    {FAMILY_HALO, SHAPE_NFW, "nfwmass", "nfwmass",
        {MASS, LENGTH}, all_finite, NULL, NULL},
    {FAMILY_HALO, SHAPE_PLUMMER, "plummer", "plummer",
        {MASS, LENGTH}, all_finite, NULL, NULL},
    {FAMILY_HALO, SHAPE_HERNQUIST, "hernquist", "hernquist",
        {MASS, LENGTH}, all_finite, NULL, NULL},
    {FAMILY_HALO, SHAPE_WILKINSON_EVANS, "wilkinsonEvans", "wilkinsonEvans",
        {MASS, LENGTH}, all_finite, NULL, NULL},
    {FAMILY_HALO, SHAPE_ALLEN_SANTILLAN, "allenSantillan", "allenSantillan",
        {MASS, LENGTH, PARAMETER_GAMMA, PARAMETER_LAMBDA}, all_finite, NULL, NULL},
    {FAMILY_HALO, SHAPE_NINKOVIC, "ninkovic", "ninkovic",
        {PARAMETER_RHO0, LENGTH, PARAMETER_LAMBDA}, all_finite, prepare_ninkovic, NULL},
    {FAMILY_HALO, SHAPE_CAUSTIC, "caustic", "caustic",
        {VHALO, LENGTH}, NULL, NULL, NULL},
};
/* clang-format on */

const size_t component_kind_count = COUNT_OF(component_kinds);
