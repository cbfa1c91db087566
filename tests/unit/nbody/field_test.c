/* Every row of the table of kinds, against definitions that share no code with the kernels. */
#include <complex.h>
#include <stdio.h>

#include "common/maths/maths.h"
#include "tests/unit/nbody/field_examples.h"

static const Vec3 places[] = {{0.3, -0.2, 0.25}, {1.7, 2.1, -0.9}, {-8.2, 0.6, 1.3}, {5.0, -7.0, -6.0},
                              {0.0, 0.0, 2.2},   {-21, 12, 0.7},   {-25, 60, 110},   {310, -150, 44}};

/* ---- Potentials, each up to a constant ---- */

static double integrate(double (*function)(double x, double parameter), double parameter, double from, double to)
{
    enum { ORDER = 96 };
    static double offsets[ORDER], weights[ORDER];
    if (weights[0] == 0.0)
        maths_gauss_legendre(ORDER, offsets, weights);
    double sum = 0.0;
    for (size_t i = 0; i < ORDER; i++)
        sum += weights[i] * function(from + 0.5 * (to - from) * (1.0 + offsets[i]), parameter);
    return 0.5 * (to - from) * sum;
}

static double no_potential(Vec3 at)
{
    return 0.0 * at.x;
}

static double hernquist(Vec3 at)
{
    return -MASS / (vec3_length(at) + LENGTH);
}

static double plummer(Vec3 at)
{
    return -MASS / hypot(vec3_length(at), LENGTH);
}

static double nfw_by_mass(Vec3 at)
{
    return -MASS * log1p(vec3_length(at) / LENGTH) / vec3_length(at);
}

static double nfw_flattened(Vec3 at)
{
    return nfw_by_mass(vec3(at.x, at.y, at.z / example("flattenZ")));
}

static double nfw_by_speed(Vec3 at)
{
    return nfw_by_mass(at) / MASS * SPEED * SPEED * LENGTH / 0.2162165954;
}

/* The mass inside, as a point, and the shells outside. */
static double cut_power_law(Vec3 at)
{
    const double s = vec3_length(at) / LENGTH, order = (3.0 - example("alpha")) / 2.0, log_x = 2.0 * log(s);
    const double outside = maths_gamma_shares(order - 0.5, log_x).upper * tgamma(order - 0.5) / tgamma(order);
    return -MASS / LENGTH * (maths_gamma_shares(order, log_x).lower / s + outside);
}

static double nfw_by_inner_mass(Vec3 at)
{
    return nfw_by_mass(at) / (log(16.3) - 15.3 / 16.3);
}

static double wilkinson_evans(Vec3 at)
{
    return -MASS / LENGTH * asinh(LENGTH / vec3_length(at));
}

/* These two are m/r, as functions of ln r. */
static double allen_santillan_speed2(double log_r, double gamma)
{
    const double s = fmin(exp(log_r), CUTOFF) / LENGTH;
    return MASS * pow(s, gamma) / (1.0 + pow(s, gamma - 1.0)) / exp(log_r);
}

static double ninkovic_speed2(double log_r, double rho0)
{
    const double cube = pow(fmin(exp(log_r), CUTOFF) / LENGTH, 3);
    return 4.0 * PI / 3.0 * rho0 * pow(LENGTH, 3) * (log1p(cube) - cube / (1.0 + pow(CUTOFF / LENGTH, 3))) / exp(log_r);
}

static double allen_santillan(Vec3 at)
{
    return integrate(allen_santillan_speed2, GAMMA, log(CUTOFF), log(vec3_length(at)));
}

static double ninkovic(Vec3 at)
{
    return integrate(ninkovic_speed2, RHO0, log(CUTOFF), log(vec3_length(at)));
}

static Vec3 turned_back(Vec3 at, double angle)
{
    return vec3(at.x * cos(angle) + at.y * sin(angle), at.y * cos(angle) - at.x * sin(angle), at.z);
}

static double logarithmic(Vec3 at)
{
    at.z /= example("flattenZ");
    return SPEED * SPEED * log(LENGTH * LENGTH + vec3_dot(at, at));
}

static double triaxial(Vec3 at)
{
    at = turned_back(at, example("triaxAngle") * PI / 180.0);
    return logarithmic(vec3(at.x / example("flattenX"), at.y / example("flattenY"), at.z));
}

static double miyamoto_nagai(Vec3 at)
{
    return -MASS / hypot(hypot(at.x, at.y), LENGTH + hypot(at.z, HEIGHT));
}

static double bar(Vec3 at)
{
    at = turned_back(at, example("startAngle") - example("patternSpeed") * TIME);
    const double across = hypot(at.y, 1.4 + hypot(at.z, 1.0));
    return MASS / (2.0 * LENGTH) * (asinh((at.x - LENGTH) / across) - asinh((at.x + LENGTH) / across));
}

/* The mass in a ring of the thin disk, times R^power, per unit of ln R. */
static double ring_moment(double log_radius, double power)
{
    return exp((power + 2.0) * log_radius - exp(log_radius));
}

static double freeman(Vec3 at)
{
    const double u = vec3_length(at) / LENGTH, mu = at.z / vec3_length(at), middle = log(fmin(u, 80.0));
    double sum = 0.0, here[10] = {1.0, mu}, in_plane = 1.0;
    for (int l = 2; l < 10; l++)
        here[l] = ((2 * l - 1) * mu * here[l - 1] - (l - 1) * here[l - 2]) / l;
    for (int l = 0; l <= 8; l += 2) {
        sum += in_plane * here[l] *
               (integrate(ring_moment, l, middle - 16.0, middle) / pow(u, l + 1) +
                integrate(ring_moment, -l - 1.0, middle, log(80.0)) * pow(u, l));
        in_plane *= -(l + 1.0) / (l + 2.0);
    }
    return -MASS / LENGTH * sum;
}

static double outside_ring(const CausticRing *ring, Vec3 at)
{
    const double e = ring->radius + ring->width / 4.0;
    return 0.5 * ring->strength * log(2.0 * e * e + hypot(vec3_dot(at, at) - e * e, 2.0 * e * at.z));
}

static double caustic(Vec3 at)
{
    double sum = 0.0;
    for (size_t i = 0; i < CAUSTIC_RINGS; i++)
        sum += outside_ring(&caustic_rings[i], at);
    return sum;
}

typedef struct {
    const char *constructor;
    double (*potential)(Vec3 at); /* NULL where field_reference_test.c has the gradient instead */
    bool density_counts_as_zero;
} Definition;

static const Definition *definition_of(const ComponentKind *kind)
{
    static const Definition definitions[] = {
        {"none", no_potential, true},
        {"hernquist", hernquist, false},
        {"plummer", plummer, false},
        {"nfwmass", nfw_by_mass, false},
        {"sphericalnfwerkal", nfw_by_inner_mass, false},
        {"nfw", nfw_by_speed, false},
        {"nfwFlattened", nfw_flattened, false},
        {"powerLawCutoff", cut_power_law, false},
        {"wilkinsonEvans", wilkinson_evans, false},
        {"allenSantillan", allen_santillan, false},
        {"ninkovic", ninkovic, false},
        {"logarithmic", logarithmic, false},
        {"triaxial", triaxial, false},
        {"miyamotoNagai", miyamoto_nagai, false},
        {"orbitingBar", bar, false},
        {"freeman", freeman, true},
        {"caustic", caustic, true},
        {"doubleExponential", NULL, false},
        {"sech2Exponential", NULL, false},
    };
    size_t i = 0;
    while (i < COUNT_OF(definitions) && strcmp(definitions[i].constructor, kind->constructor) != 0)
        i++;
    REQUIRE(i < COUNT_OF(definitions));
    return &definitions[i];
}

/* ---- Derivatives, by a rule of fourth order ---- */

static const Vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
static const double stencil[4][2] = {{-2, 1.0 / 12}, {-1, -8.0 / 12}, {1, 8.0 / 12}, {2, -1.0 / 12}};

static Vec3 downhill(double (*potential)(Vec3), Vec3 at)
{
    const double step = 3e-4 * vec3_length(at);
    Vec3 sum = {0};
    for (size_t i = 0; i < 3; i++)
        for (size_t k = 0; k < 4; k++) {
            const double value = potential(vec3_add(at, vec3_scale(stencil[k][0] * step, axes[i])));
            sum = vec3_sub(sum, vec3_scale(stencil[k][1] * value / step, axes[i]));
        }
    return sum;
}

static Vec3 change_along(const Field *field, Vec3 at, Vec3 axis)
{
    const double step = 1e-3 * vec3_length(at);
    Vec3 sum = {0};
    for (size_t k = 0; k < 4; k++) {
        const Vec3 g =
            field_at(field, field_instant(field, TIME), vec3_add(at, vec3_scale(stencil[k][0] * step, axis)));
        sum = vec3_add(sum, vec3_scale(stencil[k][1] / step, g));
    }
    return sum;
}

/* ---- What must hold for each kind ---- */

static void check_derivatives(const Field *field, const Definition *definition, Vec3 at)
{
    const FieldInstant now = field_instant(field, TIME);
    const Vec3 g = field_at(field, now, at);
    if (definition->potential)
        CHECK_VECTOR(g, downhill(definition->potential, at), 1e-8);

    const Vec3 x = change_along(field, at, axes[0]), y = change_along(field, at, axes[1]);
    const Vec3 z = change_along(field, at, axes[2]);
    const double tolerance = 1e-5 * vec3_length(g) / vec3_length(at), density = field_density_at(field, now, at);
    CHECK_NEAR(vec3_length(vec3(y.z - z.y, z.x - x.z, x.y - y.x)), 0.0, tolerance);
    if (definition->density_counts_as_zero)
        CU_ASSERT(density == 0.0)
    else if (definition->potential || at.x != 0.0) /* a difference across exp(-R)'s cusp is of first order */
        CHECK_NEAR(x.x + y.y + z.z, -4.0 * PI * density, tolerance);
}

static void check_axes(const Field *field)
{
    static const double distances[] = {0.0, 1e-300, 1e-9, 0x1p-8, 0.5, LENGTH, 13.6, CUTOFF, 64 * LENGTH, 1e4, 1e12};
    const FieldInstant unturned = {{{1.0, 0.0}}};
    for (size_t i = 0; i < COUNT_OF(distances); i++)
        for (size_t axis = 0; axis < 3; axis++) {
            const Vec3 at = vec3_scale(distances[i], axes[axis]), g = field_at(field, unturned, at);
            const double density = field_density_at(field, unturned, at);
            CU_ASSERT(isfinite(vec3_length(g)) && isfinite(density) && density >= 0.0);
            CHECK_VECTOR(field_at(field, unturned, vec3_scale(-1.0, at)), vec3_scale(-1.0, g), 1e-14);
        }
}

static void every_kind_is_consistent(void)
{
    for (size_t i = 0; i < component_kind_count; i++) {
        const unsigned failures = CU_get_number_of_failures();
        Field *field = field_with(&component_kinds[i]);
        for (size_t k = 0; k < COUNT_OF(places); k++)
            check_derivatives(field, definition_of(&component_kinds[i]), places[k]);
        check_axes(field);
        field_free(field);
        if (CU_get_number_of_failures() > failures)
            printf("  ... for %s\n", component_kinds[i].constructor);
    }
}

/* ---- Inside a caustic ring ---- */

/* The root of T^2 ((T - 1)^2 - x) = z^2/4 between a point where the left side is larger and one where it is not. */
static double quartic_root(double x, double z, double above, double below)
{
    for (int i = 0; i < 80; i++) {
        const double t = 0.5 * (above + below);
        *(t * t * ((t - 1.0) * (t - 1.0) - x) > z * z / 4.0 ? &above : &below) = t;
    }
    return above;
}

static double other_rings(Vec3 at)
{
    return caustic(at) - outside_ring(&caustic_rings[2], at);
}

static void caustic_rings_follow_their_flows_inside(void)
{
    static const double offsets[][2] = {{0.5, 0.1},   {0.9, 0.01},    {0.01, 0.48},
                                        {-0.05, 0.5}, {-0.12, 0.641}, {0.3, 1e-3}};
    const CausticRing *ring = &caustic_rings[2];
    Field *field = field_with(component_kind_named(FAMILY_HALO, "caustic"));
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        const double x = offsets[i][0], z = offsets[i][1], spread = sqrt(1.0 + 8.0 * x) / 4.0;
        const double roots[4] = {quartic_root(x, z, -2.0, 0.0), quartic_root(x, z, 0.75 - spread, 0.0),
                                 quartic_root(x, z, 0.75 - spread, 0.75 + spread),
                                 quartic_root(x, z, 3.0, 0.75 + spread)};
        double complex flows = -0.5;
        for (size_t k = 0; k < 4; k++)
            flows += (k % 2 ? 0.5 : -0.5) * csqrt(2.0 * roots[k] - 1.0 + x - z * (double complex)I);

        const Vec3 at = vec3(ring->radius + x * ring->width, 0.0, z * ring->width);
        const Vec3 own = vec3_scale(-ring->strength / at.x, vec3(creal(flows), 0.0, cimag(flows)));
        CHECK_VECTOR(field_at(field, field_instant(field, 0.0), at), vec3_add(own, downhill(other_rings, at)), 1e-9);
    }
    field_free(field);
}

/* ---- Checks and the cache ---- */

static bool refused(PartRecipe part, const char *word)
{
    Status status = {0};
    const Component component = component_of(part);
    return !potential_add(&(Potential){0}, &component, &status) && strstr(status.message, word);
}

static void bad_numbers_are_refused_by_name(void)
{
    for (size_t i = 0; i < component_kind_count; i++) {
        const ComponentKind *kind = &component_kinds[i];
        for (size_t k = 0; kind->keys[k]; k++) {
            PartRecipe part = example_of(kind);
            part.values[k] = NAN;
            const bool unused = kind->shape == SHAPE_NONE || kind->shape == SHAPE_CAUSTIC;
            CU_ASSERT(unused ? !refused(part, "") : refused(part, parameter_infos[kind->keys[k]].name));
            CU_ASSERT_PTR_NOT_NULL(memchr(component_families[kind->family].fields, kind->keys[k], MAX_PARAMETERS));
        }
    }
    CU_ASSERT(refused((PartRecipe){FAMILY_SPHERICAL, "plummer", {1, 0}}, "scale"));
    CU_ASSERT(!refused((PartRecipe){FAMILY_DISK, "freeman", {0, 1}}, ""));
    CU_ASSERT(!refused((PartRecipe){FAMILY_DISK, "freeman", {-1, 1}}, "")); /* for Potential.sum */
    CU_ASSERT(!refused((PartRecipe){FAMILY_DISK, "orbitingBar", {1, 1, -1, 0}}, ""));
    CU_ASSERT(refused((PartRecipe){FAMILY_DISK, "sech2Exponential", {1, 1, 1e-7}}, "factor"));
    CU_ASSERT(refused((PartRecipe){FAMILY_HALO, "logarithmic", {1, 1, 0.7}}, "flattenZ"));
}

static void a_halo_that_is_too_flat_is_noticed(void)
{
    for (int flat = 0; flat < 2; flat++) {
        Field *field = field_of(&(PartRecipe){FAMILY_HALO, "triaxial", {100, 1, 1, 1, flat ? 0.70 : 0.71, 0}}, 1);
        CU_ASSERT(potential_may_be_negative(&field->potential) == flat);
        CU_ASSERT((field_density_at(field, field_instant(field, 0.0), vec3(0, 0, 1e3)) < 0.0) == flat);
        field_free(field);
    }
}

static void parts_are_described_as_they_are_written(void)
{
    const PartRecipe parts[] = {{FAMILY_DISK, "freeman", {3e5, 2.5}}, {FAMILY_HALO, "none", {1}}};
    Potential potential = potential_of(parts, 2);
    potential.parts[0].label = "disk";
    char text[POTENTIAL_TEXT_SIZE];
    potential_describe(&potential, text);
    CU_ASSERT_STRING_EQUAL(text, "disk = Disk.freeman{ mass = 300000, scaleLength = 2.5 }\nHalo.none{ mass = 1 }");
}

static void a_part_too_many_is_refused(void)
{
    for (int bars = 0; bars < 2; bars++) {
        const Component part = component_of((PartRecipe){FAMILY_DISK, bars ? "orbitingBar" : "freeman", {1, 1}});
        Potential potential = {0};
        Status status = {0};
        while (potential_add(&potential, &part, &status))
            continue;
        CU_ASSERT(potential.count == (bars ? FIELD_MAX_TURNS : FIELD_MAX_PARTS) && strstr(status.message, "at most"));
    }
}

/* A rescaled disk shares its table. More shapes pass through than the cache holds. */
static void the_cache_gives_what_a_new_field_would(void)
{
    FieldCache cache = {0};
    for (int i = 0; i < 2 * (FIELD_CACHE_SIZE + 1); i++) {
        const int shape = i / 2;
        const double size = 1 + i % 2;
        const PartRecipe parts[] = {{FAMILY_DISK, "freeman", {1e5 * (i + 1), 2.0}},
                                    {FAMILY_DISK, "sech2Exponential", {4e4, size, size * (0.5 + 0.1 * shape)}}};
        Status status = {0};
        const Potential potential = potential_of(parts, 2);
        CU_ASSERT((field_cache_cost(&cache, &potential) < 1e4) == i % 2);
        const Field *cached = field_cache_get(&cache, &potential, &status);
        REQUIRE_OK(cached, &status);
        if (i < 2 * FIELD_CACHE_SIZE + 1)
            continue;
        Field *fresh = field_of(parts, 2);
        const FieldInstant now = field_instant(fresh, 0.0);
        CHECK_VECTOR(field_at(cached, now, places[1]), field_at(fresh, now, places[1]), 0.0);
        field_free(fresh);
    }
    field_cache_clear(&cache);
}

SUITE(TEST(every_kind_is_consistent), TEST(caustic_rings_follow_their_flows_inside),
      TEST(bad_numbers_are_refused_by_name), TEST(a_halo_that_is_too_flat_is_noticed),
      TEST(parts_are_described_as_they_are_written), TEST(a_part_too_many_is_refused),
      TEST(the_cache_gives_what_a_new_field_would))
