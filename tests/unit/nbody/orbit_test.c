#include <stdlib.h>

#include "nbody/model/formulas.h"
#include "nbody/model/orbit.h"
#include "tests/unit/nbody/galaxies.h"

static const PartRecipe milky_way[] = {{FAMILY_SPHERICAL, "hernquist", {152954.402, 0.7}},
                                       {FAMILY_DISK, "miyamotoNagai", {445865.888, 6.5, 0.26}},
                                       {FAMILY_HALO, "logarithmic", {74.61, 12.0, 1.0}}};

static const LmcOrbit orphan = {.dwarf = {{-13.1, -14.7, 15.4}, {-185.5, 54.7, 147.4}},
                                .cloud = {{-1.1, -41.1, -27.9}, {-57, -226, 221}},
                                .lmc = {{449865.888, 15.0, 0.0, LMC_PLUMMER}, 0.470003629, true, RULES_1_93}};

typedef struct {
    size_t count;
    double last[ORBIT_COLUMNS];
} Lines;

static bool keep_line(void *context, const double columns[ORBIT_COLUMNS], Status *status)
{
    (void)status;
    Lines *lines = context;
    lines->count++;
    memcpy(lines->last, columns, sizeof lines->last);
    return true;
}

static void a_leg_overshoots_and_prints_each_step(void)
{
    Field *field = field_of(NULL, 0);
    Status status = {0};
    Lines lines = {0};
    Phase phase = {{-8.0, 0.0, 0.0}, {0.0, 4.0, -4.0}};
    const Leg leg = {1.0, 0.25, false};
    REQUIRE_OK(
        orbit_follow(&(Galaxy){.field = field}, leg, &phase, &(OrbitPrinter){keep_line, &lines}, (Pulse){0}, &status),
        &status);
    CU_ASSERT(lines.count == 5 && orbit_steps(leg) == 5.0);
    const double want[ORBIT_COLUMNS] = {-8.0, -5.0, 5.0, 270.0, 45.0, sqrt(50.0), 0.0, -4.0, 4.0};
    for (size_t i = 0; i < ORBIT_COLUMNS; i++)
        CHECK_NEAR(lines.last[i], want[i], 1e-12);
    field_free(field);
}

static bool stop(void *context, Status *status)
{
    (void)context;
    return fail(status, "stopped");
}

static void legs_without_end_are_refused_or_stopped(void)
{
    static const Leg bad[] = {{1, 0, false}, {1, -1, false}, {1, NAN, false}, {INFINITY, 1, false}, {1, 1e-300, false}};
    Field *field = field_of(milky_way, COUNT_OF(milky_way));
    Status status = {0};
    Phase phase = orphan.dwarf;
    LmcOrbit orbit = orphan;
    LmcTrack track = {0};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        orbit.back = bad[i].duration;
        orbit.step = bad[i].step;
        CU_ASSERT(!orbit_follow(&(Galaxy){.field = field}, bad[i], &phase, NULL, (Pulse){0}, &status));
        CU_ASSERT(!orbit_reverse_with_lmc(&(Galaxy){.field = field}, &orbit, &phase, &track, (Pulse){0}, &status));
        CU_ASSERT(orbit_follow_cost(&(Galaxy){.field = field}, bad[i]) == 0.0 &&
                  orbit_reverse_with_lmc_cost(&(Galaxy){.field = field}, &orbit) == 0.0);
    }
    orbit.step = 1e-11;
    CU_ASSERT(orbit_reverse_with_lmc_cost(&(Galaxy){.field = field}, &orbit) > 1e13);
    CU_ASSERT(!orbit_reverse_with_lmc(&(Galaxy){.field = field}, &orbit, &phase, &track, (Pulse){stop, NULL}, &status));
    CU_ASSERT_STRING_EQUAL(status.message, "stopped");
    CU_ASSERT_PTR_NULL(track.frames);
    field_free(field);
}

/* The run's LMC, started from the track, must come back to where it is today. Its step is of first order. */
static void the_run_retraces_the_lmcs_track(void)
{
    enum { STEPS = 2048 };
    const double step = 0.5 / (double)STEPS;
    Field *field = field_of(milky_way, COUNT_OF(milky_way));
    Status status = {0};
    LmcOrbit orbit = orphan;
    orbit.step = step / 10.0;
    orbit.back = 0.5 - 0.5 * orbit.step;
    orbit.forward = 0.75;
    Phase dwarf;
    LmcTrack track;
    REQUIRE_OK(orbit_reverse_with_lmc(&(Galaxy){.field = field}, &orbit, &dwarf, &track, (Pulse){0}, &status), &status);
    CHECK_NEAR((double)track.frame_count, 1.5 * (double)STEPS + 1.0, 2.0);
    CHECK_VECTOR(lmc_track_frame(&track, 0), lmc_frame_term(&orbit.lmc, track.start.position), 0.0);
    CHECK_VECTOR(lmc_track_frame(&track, UINT64_MAX), track.frames[track.frame_count - 1], 0.0);

    Phase cloud = track.start;
    for (uint64_t n = 0; n < STEPS; n++)
        REQUIRE_OK(lmc_step(&orbit.lmc, &(Galaxy){.field = field}, (Epoch){.time = (double)n * step - 0.5}, step,
                            lmc_track_frame(&track, n), lmc_track_frame(&track, n + 1), &cloud, &status),
                   &status);
    CHECK_VECTOR(cloud.position, orphan.cloud.position, 1e-3);
    CHECK_VECTOR(cloud.velocity, orphan.cloud.velocity, 1e-3);
    free(track.frames);
    field_free(field);
}

static Vec3 friction_at(const Field *field, Phase at)
{
    Status status = {0};
    const FieldInstant now = field_instant(field, 0.0);
    Vec3 total;
    REQUIRE_OK(lmc_acceleration(&orphan.lmc, &(Galaxy){.field = field}, (Epoch){0}, at, &total, &status), &status);
    return vec3_sub(total, field_at(field, now, at.position));
}

/* A Plummer sphere has sigma^2 = M/(6 sqrt(r^2 + a^2)). The tolerance is that of the defining 50-point rule. */
static void friction_in_a_plummer_halo_has_its_closed_form(void)
{
    const double mass = 4e6, a = 10.0, r = 80.0, speed = 150.0, softened = hypot(r, a);
    Field *field = field_of(&(PartRecipe){FAMILY_HALO, "plummer", {mass, a}}, 1);
    const double xi = speed / sqrt(mass / (3.0 * softened)),
                 density = 3.0 * mass * a * a / (4.0 * PI * pow(softened, 5));
    const double drag = 4.0 * PI * orphan.lmc.profile.mass * orphan.lmc.coulomb_log * density *
                        (erf(xi) - 2.0 * xi * exp(-xi * xi) / sqrt(PI)) / (speed * speed);
    CHECK_VECTOR(friction_at(field, (Phase){{0.6 * r, 0, 0.8 * r}, {0, speed, 0}}), vec3(0, -drag, 0), 1e-4);
    CHECK_NEAR(vec3_length(friction_at(field, (Phase){{50.0 * a, 0, 0}, {0, speed, 0}})), 0.0, 0.0);
    CHECK_NEAR(vec3_length(friction_at(field, (Phase){{r, 0, 0}, {0, 0, 0}})), 0.0, 0.0);
    field_free(field);
}

static void friction_in_a_negative_density_is_an_error(void)
{
    Field *field = field_of(&(PartRecipe){FAMILY_HALO, "plummer", {-1e6, 10.0}}, 1);
    Status status = {0};
    Vec3 total;
    CU_ASSERT(!lmc_acceleration(&orphan.lmc, &(Galaxy){.field = field}, (Epoch){0}, orphan.cloud, &total, &status));
    CU_ASSERT_PTR_NOT_NULL(strstr(status.message, "negative"));
    field_free(field);
}

static void formulas_meet_their_closed_forms(void)
{
    Status status = {0};
    double value;
    for (int decade = -12; decade <= 12; decade += 6) { /* the radius of a sphere without mass does not matter */
        REQUIRE_OK(formula_eps2(1000.9, (PlummerPair){0.3, pow(10.0, decade), 5.0, 0.0}, false, &value, &status),
                   &status);
        CHECK_NEAR(sqrt(value) / (0.98 * pow(1000.0, -0.26) * 16.0 * 0.3 / (3.0 * PI)), 1.0, 1e-8);
    }
    REQUIRE_OK(formula_eps2(100.0, (PlummerPair){1.0, 5.0, 3.0, 1.0}, true, &value, &status), &status);
    CHECK_NEAR(value, 4e-4, 1e-18);
    CU_ASSERT(!formula_eps2(100.0, (PlummerPair){1.0, 1.0, 0.0, 0.0}, false, &value, &status));

    REQUIRE_OK(formula_plummer_mass(3.0, 4.0, 125.0, 1e-5, &value, (Pulse){0}, &status), &status);
    CHECK_NEAR(value, 27.0, 2e-4);
    CU_ASSERT(!formula_plummer_mass(3.0, 4.0, 125.0, 1e-15, &value, (Pulse){0}, &status));
    CHECK_NEAR(formula_timestep(4.0 * PI / 3.0, 4.0), 0.08, 1e-16);
    CHECK_NEAR(formula_correct_timestep(1.0, 0.3), 0.25, 0.0);
}

SUITE(TEST(a_leg_overshoots_and_prints_each_step), TEST(legs_without_end_are_refused_or_stopped),
      TEST(the_run_retraces_the_lmcs_track), TEST(friction_in_a_plummer_halo_has_its_closed_form),
      TEST(friction_in_a_negative_density_is_an_error), TEST(formulas_meet_their_closed_forms))
