#include "nbody/model/dwarf_formulas.h"

#include "common/maths/maths.h"
#include "nbody/model/formulas.h"
#include "nbody/model/mass_profile.h"

static bool size_pair(const Dwarf pair[2], MassProfile profiles[2], Status *status)
{
    for (int i = 0; i < 2; i++)
        if (!mass_profile_of_dwarf(&pair[i], (Sizing){.rules = RULES_NEWEST}, &profiles[i], status))
            return fail_within(status, "comp%d: Dwarf.%s", i + 1, pair[i].kind->name);
    return true;
}

static double mass_within(const MassProfile *profile, double r)
{
    return profile->amplitude * mass_profile_shell(profile, r).enclosed;
}

/* The diameter of the sphere that holds one body. */
static double spacing_at(const MassProfile *profile, double body_mass, double r)
{
    return 2.0 * maths_cbrt(3.0 * body_mass / (4.0 * PI * profile->amplitude * mass_profile_shell(profile, r).density));
}

bool formula_dwarf_eps2(const Dwarf *dwarf, double count, double *eps2, Status *status)
{
    const double mass = dwarf->value[DWARF_MASS];
    MassProfile profile;
    if (dwarf->kind->profile != &plummer_profile && dwarf->kind->profile != &hernquist_profile)
        return fail(status,
                    "the form with two arguments is for plummer and general_hernquist; for %s, give (comp1, comp2, "
                    "nbody_baryon, nbody)",
                    dwarf->kind->name);
    if (!(isfinite(count) && count >= 1.0))
        return fail(status, "the number of bodies must be finite and at least 1");
    if (!mass_profile_of_dwarf(dwarf, (Sizing){.rules = RULES_NEWEST}, &profile, status))
        return false;
    if (mass == 0.0)
        return fail(status, "the component's mass must be greater than 0");
    const double body_mass = mass / trunc(count), typical = profile.typical_radius;
    const double deflection = 12.0 * body_mass * sqrt(typical * typical + profile.length * profile.length) / mass;
    *eps2 = spacing_at(&profile, body_mass, 1e-5) * deflection;
    return true;
}

bool formula_pair_eps2(const Dwarf pair[2], double light_count, double count, double eps2[3], Status *status)
{
    const double counts[2] = {trunc(light_count), trunc(count) - trunc(light_count)};
    MassProfile profiles[2];
    if (!(isfinite(count) && count >= 1.0 && counts[0] >= 0.0 && counts[1] >= 0.0))
        return fail(status, "nbody must be finite and at least 1, and nbody_baryon from 0 to nbody");
    if (!size_pair(pair, profiles, status))
        return false;

    double spacing[2], deflection[2];
    for (int place = 0; place < 2; place++) {
        const int i = counts[place] > 0.0 ? place : !place;
        const double body_mass = pair[i].value[DWARF_MASS] / counts[i], typical = profiles[i].typical_radius;
        if (body_mass == 0.0)
            return fail(status, "comp%d has bodies, so its mass must be greater than 0", i + 1);
        /* The two radii differ as they do in the stock client. */
        const double other = counts[!i] > 0.0 ? mass_within(&profiles[!i], typical) : 0.0;
        spacing[place] = spacing_at(&profiles[i], body_mass, profiles[i].length / 10.0);
        deflection[place] = 4.0 * body_mass * typical / (mass_within(&profiles[i], 2.0 * typical) + other);
    }
    eps2[0] = spacing[0] * deflection[0];
    eps2[1] = fmin(spacing[0], spacing[1]) * fmax(deflection[0], deflection[1]);
    eps2[2] = spacing[1] * deflection[1];
    return true;
}

bool formula_pair_timestep(const Dwarf pair[2], double *step, Status *status)
{
    MassProfile profiles[2];
    if (!size_pair(pair, profiles, status))
        return false;
    *step = INFINITY;
    for (int i = 0; i < 2; i++) {
        const double mass = pair[i].value[DWARF_MASS], length = profiles[i].core;
        if (mass > 0.0)
            *step = fmin(*step, formula_timestep(mass + mass_within(&profiles[!i], length), length));
    }
    return isfinite(*step) || fail(status, "one component must have a mass greater than 0");
}

double formula_dwarf_cost(const Dwarf *dwarf)
{
    return FORMULA_COST + dwarf->kind->profile->cost;
}
