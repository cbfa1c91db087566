/* Einasto's (1965) profile: the density falls as exp(-x), with x = (r/h)^(1/n). The scale length is the half-mass
 * radius. h can be far smaller, so this works in logarithms. */
#include "common/maths/maths.h"
#include "nbody/model/mass_profile.h"

/* The formulas for the half-mass radius and the cut are fits, which hold this far. */
#define LEAST_INDEX 0.01
#define MOST_INDEX 100.0

/* ln x at the half-mass radius. The series is that of Retana-Montenegro et al. (2012), A&A 540, A70. */
static double log_x_of_half_mass(double n)
{
    if (n <= 1.0)
        return maths_log(maths_cbrt(0.5) + n * (-0.4977745 + n * (2.894682 + n * (-2.369477 + n * 1.852409)))) / n;
    const double tail = 184.0 / 229635.0 + (1048.0 / 31000725.0 - 17557576.0 / 1242974068875.0 / n) / n;
    return maths_log(3.0 * n - 1.0 / 3.0 + (8.0 / 1215.0 + tail / n) / n);
}

static Shell einasto_shell(const MassProfile *profile, double r)
{
    const double n = profile->shape, log_x = log_x_of_half_mass(n) + maths_log(r / profile->length) / n;
    const double x = fmin(maths_exp(log_x), 1e300); /* the density is 0 long before */
    const double mass_per_log_r = maths_exp(3.0 * n * log_x - x - maths_lgamma(3.0 * n)) / n;
    return (Shell){maths_gamma_shares(3.0 * n, log_x).lower, mass_per_log_r / (4.0 * PI * r * r * r), -x / n};
}

static bool size_einasto(MassProfile *profile, const Dwarf *dwarf, Sizing sizing, Status *status)
{
    (void)sizing;
    const double n = profile->shape = dwarf->value[DWARF_N];
    if (n < LEAST_INDEX || n > MOST_INDEX)
        return fail(status, "n must be from %g to %g", LEAST_INDEX, MOST_INDEX);
    profile->typical_radius = profile->length;
    profile->amplitude = dwarf->value[DWARF_MASS];

    /* 99.9 % of the mass, by Wilson and Hilferty's (1931) quantile of the gamma distribution. */
    const double root = 1.0 - 1.0 / (27.0 * n) + 3.0902323061678135 / (3.0 * sqrt(3.0 * n));
    const double reach = maths_exp(n * (maths_log(3.0 * n * root * root * root) - log_x_of_half_mass(n)));
    mass_profile_cut(profile, profile->length * reach);
    profile->innermost = profile->length / reach;
    return true;
}

const MassProfileKind einasto_profile = {.shell = einasto_shell, .size = size_einasto};
