#include "nbody/model/mass_profile.h"

#include "common/maths/maths.h"

/* The mass of a sphere of radius 1 at 200 times the critical density. */
#define VIRIAL_UNIT_MASS 0.5689109045873972

/* m = s^3/(1 + s^2)^(3/2), where s = r/a. */
static Shell plummer_shell(const MassProfile *profile, double r)
{
    const double a = profile->length, s = r / a, softened = 1.0 + s * s, power = softened * sqrt(softened);
    return (Shell){s * s * s / power, 3.0 / (4.0 * PI * a * a * a * softened * power), -5.0 * s * s / softened};
}

/* m = s^2/(1 + s)^2 */
static Shell hernquist_shell(const MassProfile *profile, double r)
{
    const double a = profile->length, outer = r + a;
    return (Shell){r * r / (outer * outer), a / (2.0 * PI * r * outer * outer * outer), -1.0 - 3.0 * r / outer};
}

/* ln(1 + s) - s/(1 + s). With w = s/(1 + s) it is w^2/2 + w^3/3 + ..., which does not cancel for a small s. */
static double nfw_enclosed(double s)
{
    const double w = s / (1.0 + s);
    if (w > 0.1)
        return maths_log1p(s) - w;
    double sum = 0.0;
    for (int n = 18; n >= 2; n--)
        sum = sum * w + 1.0 / n;
    return sum * w * w;
}

static Shell nfw_shell(const MassProfile *profile, double r)
{
    const double outer = r + profile->length;
    return (Shell){nfw_enclosed(r / profile->length), 1.0 / (4.0 * PI * r * outer * outer), -1.0 - 2.0 * r / outer};
}

/* x - atan x, without cancellation for a small x. */
static double core_enclosed(double x)
{
    if (x > 0.1)
        return x - maths_atan(x);
    double sum = 0.0;
    for (int n = 19; n >= 3; n -= 2)
        sum = 1.0 / n - sum * x * x;
    return sum * x * x * x;
}

/* rho0/(1 + r^2/rc^2), with the rho0 that meets the NFW profile at the core's edge. */
static Shell core_shell(const MassProfile *profile, double r)
{
    const double rc = profile->core, edge = profile->core_edge / rc, x = r / rc;
    const double central = nfw_shell(profile, profile->core_edge).density * (1.0 + edge * edge);
    return (Shell){4.0 * PI * central * rc * rc * rc * core_enclosed(x), central / (1.0 + x * x),
                   -2.0 * x * x / (1.0 + x * x)};
}

/* The NFW branch of a cored profile, at any radius. */
static Shell beyond_core_shell(const MassProfile *profile, double r)
{
    Shell shell = nfw_shell(profile, r);
    shell.enclosed +=
        core_shell(profile, profile->core_edge).enclosed - nfw_shell(profile, profile->core_edge).enclosed;
    return shell;
}

static Shell cored_shell(const MassProfile *profile, double r)
{
    return r <= profile->core_edge ? core_shell(profile, r) : beyond_core_shell(profile, r);
}

static void size_finite(MassProfile *profile, double mass, double lengths)
{
    profile->amplitude = profile->sampled_mass = mass;
    profile->cut = 50.0 * lengths;
}

/* The mass is that within r200 by the formula `branch`. Bodies go five times as far, and so weigh more. */
static void size_virial(MassProfile *profile, double mass, Shell (*branch)(const MassProfile *, double))
{
    if (mass == 0.0)
        return;
    const double r200 = maths_cbrt(mass / VIRIAL_UNIT_MASS);
    profile->amplitude = mass / branch(profile, r200).enclosed;
    profile->cut = 5.0 * r200;
    profile->sampled_mass = profile->amplitude * profile->kind->shell(profile, profile->cut).enclosed;
}

static void size_nfw(MassProfile *profile, double mass, double lengths)
{
    (void)lengths;
    size_virial(profile, mass, nfw_shell);
}

static void size_cored(MassProfile *profile, double mass, double lengths)
{
    (void)lengths;
    size_virial(profile, mass, beyond_core_shell);
}

const MassProfileKind plummer_profile = {plummer_shell, size_finite};
const MassProfileKind hernquist_profile = {hernquist_shell, size_finite};
const MassProfileKind nfw_profile = {nfw_shell, size_nfw};
const MassProfileKind cored_profile = {cored_shell, size_cored};

MassProfile mass_profile_of(const MassProfileKind *kind, double length)
{
    return (MassProfile){.kind = kind, .length = length, .core = length, .core_edge = length};
}

static bool dwarf_check(const Dwarf *dwarf, Status *status)
{
    if (!dwarf->kind->profile)
        return fail(status, "bodies cannot be drawn from this profile");
    for (const DwarfKey *key = dwarf->kind->keys; *key; key++)
        if (!dwarf_number_check(dwarf_key_names[*key], dwarf->value[*key], status))
            return false;
    return true;
}

static bool profile_of_dwarf(const Dwarf *dwarf, double lengths, MassProfile *profile, Status *status)
{
    *profile = mass_profile_of(dwarf->kind->profile, dwarf->value[DWARF_SCALE_LENGTH]);
    if (profile->kind == &cored_profile) {
        profile->core = dwarf->value[DWARF_RC];
        profile->core_edge = dwarf->value[DWARF_R1];
    }
    profile->kind->size(profile, dwarf->value[DWARF_MASS], lengths);
    if (!(profile->amplitude >= 0.0 && isfinite(profile->amplitude) && isfinite(profile->sampled_mass)))
        return fail(status, "no positive, finite density gives this mass with these radii");
    return true;
}

bool mass_profiles_of_dwarf(const Dwarf components[2], MassProfile profiles[2], Status *status)
{
    const double lengths = components[0].value[DWARF_SCALE_LENGTH] + components[1].value[DWARF_SCALE_LENGTH];
    for (int i = 0; i < 2; i++)
        if (!dwarf_check(&components[i], status) || !profile_of_dwarf(&components[i], lengths, &profiles[i], status))
            return fail_within(status, "comp%d: Dwarf.%s", i + 1, components[i].kind->name);
    return true;
}

bool mass_profile_radius_enclosing(const MassProfile *profile, double mass, double *radius, Status *status)
{
    const double reach = 1e12;
    double low = profile->length / reach, high = profile->length * reach;
    if (!(profile->amplitude * profile->kind->shell(profile, high).enclosed >= mass))
        return fail(status, "the profile holds less than that mass within %g scale radii", reach);
    for (int i = 0; i < 64; i++) {
        const double middle = sqrt(low * high);
        if (profile->amplitude * profile->kind->shell(profile, middle).enclosed < mass)
            low = middle;
        else
            high = middle;
    }
    *radius = mass > 0.0 ? high : 0.0;
    return true;
}
