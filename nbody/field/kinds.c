/* The tables of parameters and kinds. docs/contributors/adding-a-potential.md shows how to extend them. */
#include "common/base/array.h"
#include "common/maths/maths.h"
#include "kernels/nbody/field/field.h"
#include "nbody/field/potential.h"
#include "nbody/field/tabulator.h"

/* A row is a constant and its ParameterInfo. */
#define TO(member) offsetof(FieldPart, member)
#define PARAMETERS(ROW)                                                                                                \
    ROW(MASS, "mass", 2e5, TO(mass))                                                                                   \
    ROW(SCALE, "scale", 0.7, TO(length))                                                                               \
    ROW(LENGTH, "scaleLength", 4.0, TO(length))                                                                        \
    ROW(HEIGHT, "scaleHeight", 0.3, TO(height))                                                                        \
    ROW(PATTERN_SPEED, "patternSpeed", 39.0, 0)                                                                        \
    ROW(START_ANGLE, "startAngle", 0.5, 0)                                                                             \
    ROW(VHALO, "vhalo", 75.0, 0)                                                                                       \
    ROW(FLATTEN_X, "flattenX", 1.2, 0)                                                                                 \
    ROW(FLATTEN_Y, "flattenY", 1.0, 0)                                                                                 \
    ROW(FLATTEN_Z, "flattenZ", 1.1, 0)                                                                                 \
    ROW(TRIAX_ANGLE, "triaxAngle", 97.0, 0)                                                                            \
    ROW(GAMMA, "gamma", 2.02, TO(gamma))                                                                               \
    ROW(LAMBDA, "lambda", 8.0, TO(cutoff))                                                                             \
    ROW(RHO0, "rho0", 90.0, TO(mass))                                                                                  \
    ROW(ALPHA, "alpha", 1.8, TO(gamma))                                                                                \
    ROW(C1, "c1", 0.0, 0)                                                                                              \
    ROW(C2, "c2", 0.0, 0)                                                                                              \
    ROW(C3, "c3", 0.0, 0)

#define PARAMETER_NAME(parameter, ...) parameter,
#define PARAMETER_INFO(parameter, ...) [parameter] = {__VA_ARGS__},
enum { NO_PARAMETER, PARAMETERS(PARAMETER_NAME) };
const ParameterInfo parameter_infos[MAX_PARAMETERS] = {PARAMETERS(PARAMETER_INFO)};

const FamilyInfo component_families[FAMILY_COUNT] = {
    {"Spherical", "sphericalModels", true, {MASS, SCALE, ALPHA}},
    {"Disk", "diskModels", false, {MASS, LENGTH, HEIGHT, PATTERN_SPEED, START_ANGLE}},
    {"Halo",
     "haloModels",
     true,
     {VHALO, LENGTH, FLATTEN_X, FLATTEN_Y, FLATTEN_Z, TRIAX_ANGLE, MASS, GAMMA, LAMBDA, RHO0, C1, C2, C3}},
};

static bool all_finite(Component *component, Status *status)
{
    for (const Parameter *key = component->kind->keys; *key; key++)
        if (!isfinite(component->value[*key]))
            return fail(status, "%s must be finite", parameter_infos[*key].name);
    return true;
}

static bool all_positive(Component *component, Status *status)
{
    for (const Parameter *key = component->kind->keys; *key; key++)
        if (component->value[*key] <= 0.0)
            return fail(status, "%s must be greater than 0", parameter_infos[*key].name);
    return all_finite(component, status);
}

static bool check_disk(Component *component, Status *status)
{
    for (const Parameter *key = component->kind->keys; *key; key++)
        if ((*key == LENGTH || *key == HEIGHT) && component->value[*key] <= 0.0)
            return fail(status, "%s must be greater than 0", parameter_infos[*key].name);
    return all_finite(component, status);
}

static bool check_thick_disk(Component *component, Status *status)
{
    if (!check_disk(component, status))
        return false;
    const double aspect = component->value[HEIGHT] / component->value[LENGTH];
    if (!(aspect >= 1.0 / THICK_DISK_MAX_RATIO && aspect <= THICK_DISK_MAX_RATIO))
        return fail(status, "scaleHeight and scaleLength must be within a factor of %g", THICK_DISK_MAX_RATIO);
    return true;
}

static bool check_cut_power_law(Component *component, Status *status)
{
    const double *value = component->value;
    if (!(value[MASS] > 0.0 && value[SCALE] > 0.0 && value[SCALE] <= BULGE_MAX_CUTOFF))
        return fail(status, "mass and scale must be greater than 0, and scale at most %g", BULGE_MAX_CUTOFF);
    if (!(value[ALPHA] >= 0.0 && value[ALPHA] < 3.0))
        return fail(status, "alpha must be at least 0 and less than 3");
    return all_finite(component, status);
}

static bool check_logarithmic(Component *component, Status *status)
{
    if (component->value[FLATTEN_Z] < 1.0 / sqrt(2.0))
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
    const double angle = maths_radians(value[TRIAX_ANGLE]), c = maths_cos(angle), s = maths_sin(angle);
    const double first = inverse_square(value[FLATTEN_X]), second = inverse_square(value[FLATTEN_Y]);
    value[C1] = c * c * first + s * s * second;
    value[C2] = c * c * second + s * s * first;
    value[C3] = 2.0 * s * c * (first - second);
    return true;
}

/* `vhalo` is the peak of the rotation curve, where v^2 = 0.216 M/a. */
static void prepare_nfw(const Component *component, FieldPart *part)
{
    const double speed = component->value[VHALO];
    part->mass = speed * speed * part->length / 0.2162165954;
}

/* `mass` lies inside s = 15.3 scale lengths, where an NFW halo holds ln(1 + s) - s/(1 + s) of its own M. */
static void prepare_erkal(const Component *component, FieldPart *part)
{
    part->mass = component->value[MASS] / 1.8525148010642507;
}

static void prepare_flattened_nfw(const Component *component, FieldPart *part)
{
    part->zz = inverse_square(component->value[FLATTEN_Z]);
}

static void prepare_cut_power_law(const Component *component, FieldPart *part)
{
    const double a = part->length, order = (3.0 - component->value[ALPHA]) / 2.0;
    part->xx = part->mass / (2.0 * PI * a * a * a * maths_exp(maths_lgamma(order)));
}

static void prepare_sech2(const Component *component, FieldPart *part)
{
    (void)component;
    part->gamma = 2.0;
}

static void prepare_logarithmic(const Component *component, FieldPart *part)
{
    part->mass = component->value[VHALO] * component->value[VHALO];
    part->xx = part->yy = 1.0;
    part->zz = inverse_square(component->value[FLATTEN_Z]);
}

static void prepare_triaxial(const Component *component, FieldPart *part)
{
    prepare_logarithmic(component, part);
    part->xx = component->value[C1];
    part->yy = component->value[C2];
    part->xy = component->value[C3];
}

static double bar_azimuth(const Component *component, double time)
{
    return component->value[START_ANGLE] - component->value[PATTERN_SPEED] * time;
}

/* clang-format off */
const ComponentKind component_kinds[] = {
    {FAMILY_SPHERICAL, SHAPE_NONE, "none", "none", {MASS}, .known_answer = 0x4313689d},
    {FAMILY_SPHERICAL, SHAPE_HERNQUIST, "hernquist", "hernquist", {MASS, SCALE},
        .known_answer = 0xa5844c03, .check = all_positive},
    {FAMILY_SPHERICAL, SHAPE_PLUMMER, "plummer", "plummer", {MASS, SCALE},
        .known_answer = 0xb1715827, .check = all_positive},
    {FAMILY_SPHERICAL, SHAPE_CUT_POWER_LAW, "powerLawCutoff", "power-law-cutoff", {MASS, SCALE, ALPHA},
        .known_answer = 0x34b0c884, .check = check_cut_power_law, .prepare = prepare_cut_power_law,
        .tabulator = &cut_power_law_tabulator},

    {FAMILY_DISK, SHAPE_NONE, "none", "none", {MASS}, .known_answer = 0x4313689d},
    {FAMILY_DISK, SHAPE_MIYAMOTO_NAGAI, "miyamotoNagai", "miyamoto-nagai", {MASS, LENGTH, HEIGHT},
        .known_answer = 0x6178ed5c, .check = check_disk},
    {FAMILY_DISK, SHAPE_THICK_DISK, "doubleExponential", "double-exponential", {MASS, LENGTH, HEIGHT},
        .known_answer = 0x132ddf85, .check = check_thick_disk, .tabulator = &double_exponential_tabulator},
    {FAMILY_DISK, SHAPE_THICK_DISK, "sech2Exponential", "sech2-exponential", {MASS, LENGTH, HEIGHT},
        .known_answer = 0x6754483d, .check = check_thick_disk, .prepare = prepare_sech2,
        .tabulator = &sech2_exponential_tabulator},
    {FAMILY_DISK, SHAPE_FREEMAN, "freeman", "freeman", {MASS, LENGTH},
        .known_answer = 0xcc6af402, .check = check_disk, .tabulator = &freeman_tabulator},
    {FAMILY_DISK, SHAPE_BAR, "orbitingBar", "orbiting-bar", {MASS, LENGTH, PATTERN_SPEED, START_ANGLE},
        .known_answer = 0xc2d58155, .check = check_disk, .azimuth = bar_azimuth},

    {FAMILY_HALO, SHAPE_NONE, "none", "none", {MASS}, .known_answer = 0x4313689d},
    {FAMILY_HALO, SHAPE_LOGARITHMIC, "logarithmic", "logarithmic", {VHALO, LENGTH, FLATTEN_Z},
        .known_answer = 0xd6a9bc29, .check = check_logarithmic, .prepare = prepare_logarithmic},
    {FAMILY_HALO, SHAPE_LOGARITHMIC, "triaxial", "triaxial",
        {VHALO, LENGTH, FLATTEN_X, FLATTEN_Y, FLATTEN_Z, TRIAX_ANGLE},
        .known_answer = 0xc7951e56, .check = check_triaxial, .prepare = prepare_triaxial},
    {FAMILY_HALO, SHAPE_NFW, "nfw", "nfw", {VHALO, LENGTH},
        .known_answer = 0xb7d55094, .check = all_finite, .prepare = prepare_nfw},
    {FAMILY_HALO, SHAPE_NFW, "nfwmass", "nfwmass", {MASS, LENGTH},
        .known_answer = 0xede51bda, .check = all_finite},
    {FAMILY_HALO, SHAPE_NFW, "sphericalnfwerkal", "sphericalnfwerkal", {MASS, LENGTH},
        .known_answer = 0x4d6f7c42, .check = all_finite, .prepare = prepare_erkal},
    {FAMILY_HALO, SHAPE_FLATTENED_NFW, "nfwFlattened", "nfw-flattened", {MASS, LENGTH, FLATTEN_Z},
        .known_answer = 0x414219fd, .check = all_positive, .prepare = prepare_flattened_nfw},
    {FAMILY_HALO, SHAPE_PLUMMER, "plummer", "plummer", {MASS, LENGTH},
        .known_answer = 0x537d69ae, .check = all_finite},
    {FAMILY_HALO, SHAPE_HERNQUIST, "hernquist", "hernquist", {MASS, LENGTH},
        .known_answer = 0xeec02cb0, .check = all_finite},
    {FAMILY_HALO, SHAPE_WILKINSON_EVANS, "wilkinsonEvans", "wilkinsonEvans", {MASS, LENGTH},
        .known_answer = 0x915b899e, .check = all_finite},
    {FAMILY_HALO, SHAPE_ALLEN_SANTILLAN, "allenSantillan", "allenSantillan", {MASS, LENGTH, GAMMA, LAMBDA},
        .known_answer = 0xfc9af46e, .check = all_finite},
    {FAMILY_HALO, SHAPE_NINKOVIC, "ninkovic", "ninkovic", {RHO0, LENGTH, LAMBDA},
        .known_answer = 0xa945c22e, .check = all_finite},
    {FAMILY_HALO, SHAPE_CAUSTIC, "caustic", "caustic", {VHALO, LENGTH}, .known_answer = 0xca69ae19},
};
/* clang-format on */

const size_t component_kind_count = COUNT_OF(component_kinds);

/* Far out along a principal axis, the density has the sign of the other two axes' 1/q^2 less its own. */
bool potential_may_be_negative(const Potential *potential)
{
    for (const Component *part = potential->parts; part < potential->parts + potential->count; part++) {
        const double xx = inverse_square(part->value[FLATTEN_X]), yy = inverse_square(part->value[FLATTEN_Y]);
        const double zz = inverse_square(part->value[FLATTEN_Z]);
        if (part->kind->check == check_triaxial && (xx > yy + zz || yy > xx + zz || zz > xx + yy))
            return true;
    }
    return false;
}
