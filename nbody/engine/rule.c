#include "nbody/engine/rule.h"

#include "kernels/nbody/fast/terms.h"
#include "nbody/failure.h"

/* Below this angle the reference's errors come near those of single precision. */
static const double least_fast_theta = 0.25;

typedef struct {
    uint32_t massive;
    double least, total;
} Masses;

static bool weigh(Masses *masses, const Body *bodies, size_t count, Status *status)
{
    *masses = (Masses){.least = INFINITY};
    for (size_t i = 0; i < count; i++) {
        const double mass = bodies[i].mass;
        if (!isfinite(mass))
            return fail_point(status, ABOUT_TREE, "the mass of body %zu is not a finite number", i + 1);
        masses->massive += mass != 0.0;
        masses->total += mass;
        if (mass != 0.0 && mass < masses->least)
            masses->least = mass;
    }
    return true;
}

/* The power of two that takes `value` to between half of 2^exponent and that. */
static double unit_for(double value, int exponent)
{
    int own;
    frexp(value, &own);
    return ldexp(1.0, exponent - own);
}

static double least_of(Softening eps2)
{
    return fmin(eps2.mixed, fmin(eps2.light, eps2.dark));
}

static double spread_of(Softening eps2)
{
    return fmax(eps2.mixed, fmax(eps2.light, eps2.dark)) - least_of(eps2);
}

/* The units keep every product within the normal floats. The tolerances were fitted so that the errors for a dwarf
 * or a stream stay at least a tenth below the reference's: bench/accuracy shows both, and bench/clusters
 * those for a cluster inside a dwarf. */
static FastUnits fast_units(const Gravity *gravity, Masses masses)
{
    const double theta = gravity->theta, falloff = theta * theta * theta * theta * theta * sqrt(theta);
    const Softening eps2 = gravity->eps2;
    const double length = unit_for(sqrt(least_of(eps2)), -19), monopole_tolerance = 0.0022 * falloff * theta;
    const double spread = spread_of(eps2) * length * length;
    return (FastUnits){.length = length,
                       .mass = unit_for(masses.total, 30),
                       .eps2 = (float)(least_of(eps2) * length * length),
                       .light = (float)(eps2.light * length * length),
                       .mixed = (float)(eps2.mixed * length * length),
                       .dark = (float)(eps2.dark * length * length),
                       .far_floor = (float)(spread / monopole_tolerance),
                       .log_squared_spread = 2 * rough_log((float)spread),
                       .edge_tolerance = rough_log((float)(1.2 * falloff)),
                       .quadrupole_tolerance = rough_log((float)(0.012 * falloff)),
                       .monopole_tolerance = rough_log((float)monopole_tolerance),
                       .far_field_tolerance = rough_log((float)(0.0008 * falloff * theta))};
}

/* A softening towards dark mass is that towards light mass plus a difference, which must not cancel. */
bool softening_suits_fast(Softening eps2)
{
    return eps2.light <= 0x1p14 * eps2.mixed && eps2.mixed <= 0x1p14 * eps2.dark &&
           spread_of(eps2) <= 0x1p30 * least_of(eps2);
}

static bool suits_fast(const Gravity *gravity, Masses masses)
{
    const bool floats_hold_masses =
        masses.massive > 1 && masses.least > 0x1p-200 && masses.total < 0x1p200 && masses.total < 0x1p40 * masses.least;
    return gravity->method == GRAVITY_FAST && gravity->criterion != CRITERION_EXACT &&
           gravity->theta >= least_fast_theta && floats_hold_masses && softening_suits_fast(gravity->eps2);
}

bool gravity_is_fast(const Gravity *gravity, const Bodies *bodies)
{
    Status ignored = {0};
    Masses masses;
    return weigh(&masses, bodies->items, bodies->count, &ignored) && suits_fast(gravity, masses);
}

bool tree_rule_for(TreeRule *rule, const Gravity *gravity, const Body *bodies, size_t count, double side,
                   Status *status)
{
    static const uint32_t openings[CRITERION_EXACT + 1] = {
        [CRITERION_TREE_CODE] = OPEN_TREE_CODE, [CRITERION_SW93] = OPEN_SW93, [CRITERION_BH86] = OPEN_BH86};
    const bool has_tree = gravity->criterion != CRITERION_EXACT;
    Masses masses;
    if (!weigh(&masses, bodies, count, status))
        return false;
    if (has_tree && !(side > 0.0 && side <= 4.0 * LARGEST_REACH))
        return fail_point(status, ABOUT_TREE, "the tree's root cannot have a side of %g", side);
    while (side > 0.0 && side < 0x1p-500) /* root_side needs a normal number */
        side *= 2.0;
    *rule = (TreeRule){.theta = gravity->theta,
                       .eps2 = gravity->eps2,
                       .base_side = side,
                       .count = (uint32_t)count,
                       .massive = masses.massive,
                       .opening = openings[gravity->criterion],
                       .quadrupoles = gravity->quadrupoles,
                       .three_lengths = !softening_is_single(gravity->eps2)};
    if (suits_fast(gravity, masses)) {
        rule->opening = OPEN_FAST;
        rule->units = fast_units(gravity, masses);
    }
    return true;
}
