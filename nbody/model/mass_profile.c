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

/* Beyond the taper's radius the density falls as r^delta exp(-r/decay), from the NFW profile's value and slope. */
static Shell tapered_shell(const MassProfile *profile, double r)
{
    const Shell edge = profile->kind->shell(profile, profile->taper);
    const double edge_decays = 10.0 / 3.0, decay = profile->taper / edge_decays;
    const double delta = edge_decays + nfw_shell(profile, profile->taper).slope, order = delta + 3.0;
    const double log_edge = maths_log(edge_decays), log_here = maths_log(r / decay);

    const double whole = 4.0 * PI * edge.density * decay * decay * decay *
                         maths_exp(edge_decays - delta * log_edge + maths_lgamma(order));
    const double share = maths_gamma_shares(order, log_edge).upper - maths_gamma_shares(order, log_here).upper;
    return (Shell){edge.enclosed + whole * share,
                   edge.density * maths_exp(delta * (log_here - log_edge) + edge_decays - r / decay),
                   delta - r / decay};
}

Shell mass_profile_shell(const MassProfile *profile, double r)
{
    return profile->taper > 0.0 && r > profile->taper ? tapered_shell(profile, r) : profile->kind->shell(profile, r);
}

void mass_profile_cut(MassProfile *profile, double radius)
{
    profile->cut = radius;
    profile->sampled_mass = profile->amplitude * mass_profile_shell(profile, radius).enclosed;
}

/* A Plummer or a Hernquist sphere, whose bodies share all of its mass. */
static bool size_finite(MassProfile *profile, const Dwarf *dwarf, Sizing sizing, Status *status)
{
    (void)status;
    profile->typical_radius = (profile->kind == &plummer_profile ? 1.3 : 1.0 + sqrt(2.0)) * profile->length;
    profile->amplitude = profile->sampled_mass = dwarf->value[DWARF_MASS];
    profile->cut = 50.0 * sizing.lengths;
    return true;
}

/* An NFW profile, with or without a core. The mass is that within r200, which since 1.94 is reckoned as if there were
 * no core. Bodies go five times as far, and so weigh more. */
static bool size_virial(MassProfile *profile, const Dwarf *dwarf, Sizing sizing, Status *status)
{
    (void)status;
    const bool cored = profile->kind == &cored_profile;
    if (cored) {
        profile->core = dwarf->value[DWARF_RC];
        profile->core_edge = dwarf->value[DWARF_R1];
    }
    profile->taper = dwarf->value[DWARF_RCUT];
    profile->typical_radius = fmax(profile->length, profile->core_edge);

    const double mass = dwarf->value[DWARF_MASS], r200 = maths_cbrt(mass / VIRIAL_UNIT_MASS);
    if (mass == 0.0)
        return true;
    const Shell virial =
        cored && sizing.rules < RULES_1_95 ? beyond_core_shell(profile, r200) : nfw_shell(profile, r200);
    profile->amplitude = mass / virial.enclosed;
    mass_profile_cut(profile, profile->taper > 0.0 ? 5.5 * profile->taper : 5.0 * r200);
    return true;
}

const MassProfileKind plummer_profile = {.shell = plummer_shell, .size = size_finite};
const MassProfileKind hernquist_profile = {.shell = hernquist_shell, .size = size_finite};
const MassProfileKind nfw_profile = {.shell = nfw_shell, .size = size_virial};
const MassProfileKind cored_profile = {.shell = cored_shell, .size = size_virial};

MassProfile mass_profile_of(const MassProfileKind *kind, double length)
{
    return (MassProfile){.kind = kind, .length = length, .core = length, .core_edge = length};
}

bool mass_profile_of_dwarf(const Dwarf *dwarf, Sizing sizing, MassProfile *profile, Status *status)
{
    *profile = mass_profile_of(dwarf->kind->profile, dwarf->value[DWARF_SCALE_LENGTH]);
    if (!dwarf_check(dwarf, status) || !profile->kind->size(profile, dwarf, sizing, status))
        return false;
    if (sizing.bound > 0.0)
        mass_profile_cut(profile, sizing.bound);
    if (!(profile->amplitude >= 0.0 && isfinite(profile->amplitude) && isfinite(profile->sampled_mass)))
        return fail(status, "no positive, finite density gives this mass with these radii");
    return true;
}

bool mass_profile_radius_enclosing(const MassProfile *profile, double mass, double *radius, Status *status)
{
    const double reach = 1e12;
    double low = profile->length / reach, high = profile->length * reach;
    if (!(profile->amplitude * mass_profile_shell(profile, high).enclosed >= mass))
        return fail(status, "the profile holds less than that mass within %g scale radii", reach);
    for (int i = 0; i < 64; i++) {
        const double middle = sqrt(low * high);
        if (profile->amplitude * mass_profile_shell(profile, middle).enclosed < mass)
            low = middle;
        else
            high = middle;
    }
    *radius = mass > 0.0 ? high : 0.0;
    return true;
}
