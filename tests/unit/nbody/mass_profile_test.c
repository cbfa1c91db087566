/* The check values of the profiles that came with versions 1.94 to 1.97. */
#include "nbody/model/mass_profile.h"

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "tests/support/suite.h"

#define CORE [DWARF_R1] = 0.7, [DWARF_RC] = 0.6
#define HALO [DWARF_MASS] = 48.0, [DWARF_SCALE_LENGTH] = 0.8
#define CLUSTER [DWARF_MASS] = 12.0, [DWARF_SCALE_LENGTH] = 0.2

typedef struct {
    const char *name;
    double value[DWARF_KEY_COUNT];
} Model;

static MassProfile sized(Model model)
{
    Dwarf dwarf = {.kind = dwarf_kind_find(model.name)};
    memcpy(dwarf.value, model.value, sizeof dwarf.value);
    Status status = {0};
    MassProfile profile;
    REQUIRE_OK(mass_profile_of_dwarf(&dwarf, (Sizing){.rules = RULES_NEWEST}, &profile, &status), &status);
    return profile;
}

/* The integral of m(u)/u^2 from r outwards, in panels of ln u that end at the profile's kinks. */
static double psi_at(const MassProfile *profile, double r)
{
    enum { ORDER = 8 };
    double offsets[ORDER], weights[ORDER], sum = 0.0;
    maths_gauss_legendre(ORDER, offsets, weights);
    const double kinks[] = {profile->core_edge, profile->taper, profile->length};
    while (r < 1e14) {
        double end = 1.3 * r;
        for (size_t k = 0; k < COUNT_OF(kinks); k++)
            end = kinks[k] > r ? fmin(end, kinks[k]) : end;
        const double half = log(end / r) / 2.0;
        for (size_t i = 0; i < ORDER; i++) {
            const double u = r * exp(half * (1.0 + offsets[i]));
            sum += half * weights[i] * mass_profile_shell(profile, u).enclosed / u;
        }
        r = end;
    }
    return profile->amplitude * sum;
}

static void profiles_have_their_check_values(void)
{
    static const struct {
        Model model;
        double r, density, enclosed, psi, tolerance;
    } rows[] = {
        {{"cored", {HALO, CORE}}, 0.5, 3.30225243989, 2.10498478464, 39.6786287035, 1e-9},
        {{"cored", {HALO, CORE}}, 2.0, 0.238043144629, 22.2857811079, 27.8943854686, 1e-9},
        {{"nfw", {HALO, [DWARF_RCUT] = 1.2}}, 0.5, 4.41717929916, 4.73227733331, 29.9644939986, 1e-9},
        {{"nfw", {HALO, [DWARF_RCUT] = 1.2}}, 2.0, 0.150345430855, 23.813553119, 13.8982326904, 1e-9},
        {{"cored", {HALO, CORE, [DWARF_RCUT] = 1.2}}, 0.5, 3.30225243989, 2.10498478464, 24.0984251423, 1e-9},
        {{"cored", {HALO, CORE, [DWARF_RCUT] = 1.2}}, 2.0, 0.150345430855, 20.8424970673, 12.4127046645, 1e-9},
        {{"einasto", {HALO, [DWARF_N] = 6.0}}, 0.5, 7.90528080627, 17.8744097752, 58.5140595544, 1e-9},
        {{"einasto", {HALO, [DWARF_N] = 6.0}}, 2.0, 0.11318860093, 35.7726350384, 21.1575887123, 1e-9},
        {{"einasto", {HALO, [DWARF_N] = 0.7}}, 0.5, 13.7414731348, 9.86708942588, 63.3481953619, 1e-9},
        {{"einasto", {HALO, [DWARF_N] = 0.7}}, 2.0, 0.0472699437982, 47.4088494946, 23.9713910415, 1e-9},
        {{"king", {CLUSTER, [DWARF_W0] = 5.0}}, 0.02, 44192.069, 2.3971131, 352.30483, 1e-6},
        {{"king", {CLUSTER, [DWARF_W0] = 5.0}}, 0.1, 229.30408, 11.286851, 118.89783, 1e-6},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const MassProfile profile = sized(rows[i].model);
        const Shell shell = mass_profile_shell(&profile, rows[i].r);
        CHECK_NEAR(profile.amplitude * shell.density / rows[i].density, 1.0, rows[i].tolerance);
        CHECK_NEAR(profile.amplitude * shell.enclosed / rows[i].enclosed, 1.0, rows[i].tolerance);
        CHECK_NEAR(psi_at(&profile, rows[i].r) / rows[i].psi, 1.0, rows[i].tolerance);
        if (profile.kind == &king_profile)
            continue;
        const double rise = mass_profile_shell(&profile, rows[i].r * exp(1e-5)).density /
                            mass_profile_shell(&profile, rows[i].r * exp(-1e-5)).density;
        CHECK_NEAR(shell.slope, log(rise) / 2e-5, 1e-7);
    }
}

static void cuts_have_their_check_values(void)
{
    static const struct {
        Model model;
        double cut, mass;
    } rows[] = {
        {{"cored", {HALO, CORE}}, 21.9298501, 108.755587},
        {{"nfw", {HALO, [DWARF_RCUT] = 1.2}}, 6.6, 28.7801167},
        {{"cored", {HALO, CORE, [DWARF_RCUT] = 1.2}}, 6.6, 25.8090607},
        {{"einasto", {HALO, [DWARF_N] = 6.0}}, 40.9144762, 47.9531611},
        {{"king", {CLUSTER, [DWARF_W0] = 5.0}}, 0.2, 12.0},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const MassProfile profile = sized(rows[i].model);
        CHECK_NEAR(profile.cut / rows[i].cut, 1.0, 1e-8);
        CHECK_NEAR(profile.sampled_mass / rows[i].mass, 1.0, 1e-8);
    }
}

/* At the half-mass radius x is d, and the slope is -x/n. */
static void einastos_d_has_its_check_values(void)
{
    const MassProfile steep = sized((Model){"einasto", {HALO, [DWARF_N] = 6.0}});
    const MassProfile flat = sized((Model){"einasto", {HALO, [DWARF_N] = 0.7}});
    CHECK_NEAR(-6.0 * mass_profile_shell(&steep, 0.8).slope, 17.6677864635, 1e-9);
    CHECK_NEAR(-0.7 * mass_profile_shell(&flat, 0.8).slope, 1.77734513381, 1e-10);
}

static void king_models_have_their_check_values(void)
{
    static const double rows[][4] = {{3, 4.69940743, 5.18510413, 8.71369011},
                                     {5, 10.6970495, 11.8171698, 8.70832377},
                                     {7, 33.7085703, 24.9399752, 10.6409759},
                                     {9, 131.380696, 69.8859129, 12.5496109}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const MassProfile profile = sized((Model){"king", {CLUSTER, [DWARF_W0] = rows[i][0]}});
        const double r0 = profile.core, central = 12.0 * mass_profile_shell(&profile, 1e-12).density;
        CHECK_NEAR(0.2 / r0 / rows[i][1], 1.0, 1e-6);
        CHECK_NEAR(12.0 / (central * r0 * r0 * r0) / rows[i][2], 1.0, 1e-6);
        CHECK_NEAR(sqrt(4.0 * PI * central * r0 * r0 / 9.0) / rows[i][3], 1.0, 1e-6);
    }
}

/* Q(1, x) = exp(-x) and Q(1/2, x) = erfc(sqrt x), on both sides of the change of method. */
static void the_incomplete_gamma_function_has_its_closed_forms(void)
{
    for (int k = -20; k <= 12; k++) {
        const double x = exp(0.5 * k);
        CHECK_NEAR(maths_gamma_shares(1.0, 0.5 * k).upper / exp(-x), 1.0, 1e-12);
        CHECK_NEAR(maths_gamma_shares(0.5, 0.5 * k).upper / erfc(sqrt(x)), 1.0, 1e-12);
        CHECK_NEAR(maths_gamma_shares(0.5, 0.5 * k).lower / erf(sqrt(x)), 1.0, 1e-13);
    }
    CHECK_NEAR(maths_gamma_shares(0.01, -1000.0).lower * tgamma(1.01) / exp(-10.0), 1.0, 1e-13);
    CHECK_NEAR(maths_gamma_shares(3.0, 1000.0).lower, 1.0, 0.0);
}

SUITE(TEST(profiles_have_their_check_values), TEST(cuts_have_their_check_values), TEST(einastos_d_has_its_check_values),
      TEST(king_models_have_their_check_values), TEST(the_incomplete_gamma_function_has_its_closed_forms))
