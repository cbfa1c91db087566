/* Reduced quadrature against direct, term by term. A thorough run has 25 times the random cases. */
#include <stdio.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "common/maths/random.h"
#include "separation/engine/cpu.h"
#include "separation/quadrature/bounds.h"
#include "separation/quadrature/integrator.h"
#include "tests/support/suite.h"

#define PROMISE 1e-12
#define LEAST_PROMISED 1e-290

typedef struct {
    Area area;
    int wedge;
    uint32_t convolve;
    bool modfit;
    Background background;
    Stream stream;
} Case;

static const Case usual = {.area = {{{16.0, 22.5, 60}, {140.0, 230.0, 100}, {-1.25, 1.25, 40}}},
                           .wedge = 15,
                           .convolve = 20,
                           .modfit = true,
                           .background = {.halo_weight = 0.9, .q = 0.6, .inner_power = 1.0, .outer_power = 1.0},
                           .stream = {0.0, 190.0, 20.0, 1.0, 0.5, 2.0}};

typedef struct {
    double value, samples;
} Outcome;

static int rounds(int quick)
{
    const char *thorough = getenv("HALOSTREAM_THOROUGH");
    return thorough && *thorough ? 25 * quick : quick;
}

/* If `interrupted`, every batch is made by a new integrator from the state alone. */
static Outcome integrate(const Case *which, size_t slot, Quadrature quadrature, double budget, bool interrupted)
{
    Case own = *which;
    const Survey survey = {own.wedge, own.convolve, own.modfit, &own.area, 1};
    const Model model = {own.background, &own.stream, 1};
    Shape shape;
    Term terms[BACKGROUND_TERMS + 1];
    shape_init(&shape, &survey, &model);
    model_terms(&model, &shape.frame, terms);

    Status status = {0};
    Outcome outcome = {0};
    IntegralState state = {0};
    for (bool done = false; !done;) {
        Integrator *integrator = integrator_new(&survey, quadrature, isa_widest(), NULL, &status);
        REQUIRE_OK(integrator && integrator_start(integrator, &terms[slot], 0, state, &status), &status);
        while (!(done = integrator_is_done(integrator))) {
            Batch *batch = integrator_next(integrator, budget, &status);
            REQUIRE_OK(batch, &status);
            cpu_sum_tiles((Cpu){NULL, isa_widest()}, &shape, batch);
            outcome.samples += batch->samples;
            REQUIRE_OK(integrator_accept(integrator, &status), &status);
            if (interrupted && !integrator_is_done(integrator) && integrator_state(integrator).tiles > 0)
                break;
        }
        state = integrator_state(integrator);
        integrator_free(integrator);
    }
    outcome.value = sum_value(state.sum);
    return outcome;
}

typedef struct {
    double worst, reduced_samples, direct_samples;
    double least; /* of the integrals that were compared */
} Tally;

static void compare(const Case *which, size_t slot, Tally *tally)
{
    const Outcome direct = integrate(which, slot, QUADRATURE_DIRECT, 1e9, false);
    const Outcome reduced = integrate(which, slot, QUADRATURE_REDUCED, 1e9, false);
    CHECK_NEAR(reduced.value, direct.value, PROMISE * fmax(fabs(direct.value), LEAST_PROMISED));
    tally->reduced_samples += reduced.samples;
    tally->direct_samples += direct.samples;
    if (fabs(direct.value) > LEAST_PROMISED) {
        tally->worst = fmax(tally->worst, fabs(reduced.value / direct.value - 1.0));
        tally->least = tally->least > 0.0 ? fmin(tally->least, fabs(direct.value)) : fabs(direct.value);
    }
}

/* The comparison is worth something only if most nodes were indeed replaced. */
static void conclude(const Tally *tally, double most_share)
{
    printf("worst error %.1e, least integral %.0e, %.3f of the samples: ", tally->worst, tally->least,
           tally->reduced_samples / tally->direct_samples);
    CU_ASSERT(tally->reduced_samples < most_share * tally->direct_samples);
}

static double log_uniform(Random *random, double low, double high)
{
    return maths_exp(random_between(random, maths_log(low), maths_log(high)));
}

static uint32_t whole_up_to(Random *random, double most)
{
    return (uint32_t)log_uniform(random, 1.0, most + 1.0);
}

static Range random_range(Random *random, double centre, double least_width, double most_width, uint32_t steps)
{
    const double half = 0.5 * log_uniform(random, least_width, most_width);
    return (Range){centre - half, centre + half, steps};
}

static Case random_case(Random *random)
{
    Case made = usual;
    made.wedge = (int)random_between(random, 1.0, 87.0);
    made.modfit = random_open_open(random) < 0.7;
    made.area.ranges[AXIS_MU] = random_range(random, random_between(random, 0.0, 360.0), 4.0, 120.0, 100);
    made.background.q = random_between(random, 0.25, 1.5);
    made.stream.mu = random_between(random, made.area.ranges[AXIS_MU].min - 5.0, made.area.ranges[AXIS_MU].max + 5.0);
    made.stream.r = log_uniform(random, 1.0, 130.0);
    made.stream.theta = random_between(random, -PI, PI);
    made.stream.phi = random_between(random, -PI, PI);
    made.stream.sigma = log_uniform(random, 0.02, 30.0);
    return made;
}

static void random_streams_agree(void)
{
    Random random;
    Tally tally = {0};
    random_start(&random, 1);
    for (int round = 0; round < rounds(150); round++) {
        const Case made = random_case(&random);
        compare(&made, BACKGROUND_TERMS, &tally);
    }
    conclude(&tally, 0.2);
}

static void random_backgrounds_agree(void)
{
    Random random;
    Tally tally = {0};
    random_start(&random, 2);
    for (int round = 0; round < rounds(18); round++) {
        Case made = random_case(&random);
        made.background.broken = round % 3 == 2;
        if (round % 3 != 0) {
            made.background.inner_power = random_between(&random, -1.0, 4.0);
            made.background.outer_power = random_between(&random, -1.0, 6.0);
        }
        compare(&made, SLOT_HALO, &tally);
        if (!made.background.broken)
            compare(&made, SLOT_DISK, &tally);
    }
    conclude(&tally, 0.4);
}

/* The stream lies in the stripe's plane, and the area is moved off that plane by up to 36 of its widths. */
static void grazing_streams_agree(void)
{
    Random random;
    Tally tally = {0};
    random_start(&random, 3);
    for (int round = 0; round < rounds(60); round++) {
        Case made = random_case(&random);
        const Frame frame = sky_frame(made.wedge);
        const Vec3 axis = sky_from_survey(&frame, made.stream.mu + random_between(&random, 0.0, 180.0), 0.0);
        made.stream.theta = maths_acos(axis.z);
        made.stream.phi = maths_atan2(axis.y, axis.x);
        made.stream.r = random_between(&random, 10.0, 100.0);
        made.stream.sigma = made.stream.r * log_uniform(&random, 1e-3, 1e-2);
        const double gap = maths_degrees(random_between(&random, 0.0, 36.0) * made.stream.sigma / made.stream.r);
        made.area.ranges[AXIS_NU] = (Range){gap, gap + log_uniform(&random, 0.05, 2.5), 40};
        compare(&made, BACKGROUND_TERMS, &tally);
    }
    conclude(&tally, 0.2);
    CU_ASSERT(tally.least < 1e-100);
}

static void the_galactic_centre_and_plane_agree(void)
{
    Tally tally = {0};
    for (int wedge = 49; wedge <= 55; wedge += 3) {
        Case made = usual;
        const Frame frame = sky_frame(made.wedge = wedge);
        double mu = 0.0, nu = 0.0;
        sky_to_survey(&frame, vec3(1.0, 0.0, 0.0), &mu, &nu);
        made.area.ranges[AXIS_MU] = (Range){mu - 17.0, mu + 30.0, 100};
        made.area.ranges[AXIS_NU] = (Range){nu - 1.0, nu + 1.5, 40};
        compare(&made, SLOT_HALO, &tally);
        compare(&made, SLOT_DISK, &tally);
        made.background = (Background){.q = 0.6, .inner_power = 2.6, .outer_power = 3.8, .broken = wedge == 52};
        compare(&made, SLOT_HALO, &tally);
    }
    conclude(&tally, 0.7);
}

/* Single steps, backward ranges, the whole sky, and magnitudes at which the completeness turns negative. */
static void odd_grids_agree(void)
{
    Random random;
    Tally tally = {0};
    random_start(&random, 4);
    for (int round = 0; round < rounds(150); round++) {
        Case made = random_case(&random);
        Range *ranges = made.area.ranges;
        made.convolve = 2 * whole_up_to(&random, 128.0);
        const double centres[AXES] = {random_between(&random, 14.0, 23.0), made.stream.mu, 0.3};
        const double widths[AXES] = {10.0, 400.0, 200.0}, steps[AXES] = {4000.0 / made.convolve, 300.0, 100.0};
        for (int axis = 0; axis < AXES; axis++) {
            const uint32_t count = whole_up_to(&random, steps[axis]);
            ranges[axis] = random_range(&random, centres[axis], round % 5 == 0 ? 1e-14 : 0.1, widths[axis], count);
            if (random_open_open(&random) < 0.2)
                ranges[axis] = (Range){ranges[axis].max, ranges[axis].min, count};
        }
        made.background.broken = round % 4 == 0;
        made.background.outer_power = made.background.broken ? 3.0 : 1.0;
        for (size_t slot = 0; slot <= BACKGROUND_TERMS; slot++)
            compare(&made, slot, &tally);
    }
    conclude(&tally, 0.7);
}

static void an_area_without_volume_sums_to_zero(void)
{
    for (int axis = 0; axis < AXES; axis++) {
        Case made = usual;
        made.area.ranges[axis].max = made.area.ranges[axis].min;
        CU_ASSERT(integrate(&made, SLOT_HALO, QUADRATURE_REDUCED, 1e9, false).value == 0.0);
        CU_ASSERT(integrate(&made, SLOT_HALO, QUADRATURE_DIRECT, 1e9, false).value == 0.0);
    }
}

static void a_production_grid_needs_few_samples(void)
{
    Case made = usual;
    made.convolve = 120;
    made.area = (Area){{{16.0, 22.5, 700}, {135.0, 240.0, 800}, {-1.25, 1.25, 320}}};
    CU_ASSERT(integrate(&made, SLOT_HALO, QUADRATURE_REDUCED, 1e9, false).samples < 2e6);
    CU_ASSERT(integrate(&made, BACKGROUND_TERMS, QUADRATURE_REDUCED, 1e9, false).samples < 2e6);
}

static void batches_and_interruptions_leave_the_bits_alone(void)
{
    Case made = usual;
    made.stream.r = 125.0; /* so faint that it takes several passes */
    for (Quadrature quadrature = QUADRATURE_REDUCED; quadrature <= QUADRATURE_DIRECT; quadrature++)
        for (size_t slot = SLOT_DISK; slot <= BACKGROUND_TERMS; slot += 2) {
            const double whole = integrate(&made, slot, quadrature, 1e9, false).value;
            CU_ASSERT(whole > 0.0);
            CU_ASSERT(integrate(&made, slot, quadrature, 1.0, false).value == whole);
            CU_ASSERT(integrate(&made, slot, quadrature, 3e4, true).value == whole);
        }
}

static double density_at(const Term *term, const Frame *frame, const double at[AXES])
{
    const double node[QUAD * DISTANCE_WIDTH] = {at[0], 1.0, at[0], 0.0, at[0], 0.0, at[0], 0.0};
    return line_sum(term, sky_from_survey(frame, NODE_MU + maths_degrees(at[1]), maths_degrees(at[2])), node, QUAD);
}

/* Barycentric interpolation along one axis, through the line that holds `at`. */
static double interpolated(const Term *term, const Frame *frame, AxisInterval extent, int axis, size_t order,
                           const double *at)
{
    double above = 0.0, below = 0.0, node[AXES] = {at[0], at[1], at[2]};
    for (size_t i = 0; i < order; i++) {
        const double angle = PI * ((double)i + 0.5) / (double)order;
        node[axis] = extent.centre + extent.half * maths_cos(angle);
        const double weight = (i % 2 ? -1.0 : 1.0) * maths_sin(angle) / (at[axis] - node[axis]);
        above += weight * density_at(term, frame, node);
        below += weight;
    }
    return above / below;
}

/* With a loose allowance the true errors stand far above rounding, so the bounds themselves are on trial. */
static void bounds_hold_at_random_points(void)
{
    Random random;
    int tried = 0;
    random_start(&random, 5);
    for (int round = 0; round < rounds(6000); round++) {
        Case made = random_case(&random);
        made.background.inner_power = random_between(&random, -1.0, 4.0);
        made.background.broken = round % 2 == 0;
        const Frame frame = sky_frame(made.wedge);
        Term terms[BACKGROUND_TERMS + 1];
        model_terms(&(Model){made.background, &made.stream, 1}, &frame, terms);
        const Term *term = &terms[round % 3 == 2 ? BACKGROUND_TERMS : round % 3];
        const double centres[AXES] = {made.stream.r, maths_radians(made.stream.mu - NODE_MU) + 0.01, round % 7 * 0.03};
        AxisInterval box[AXES];
        double at[AXES];
        for (int axis = 0; axis < AXES; axis++) {
            const double half = log_uniform(&random, 1e-3, 0.6) * (axis == AXIS_DISTANCE ? centres[axis] : 1.0);
            box[axis] = extent_between(centres[axis] - half, centres[axis] + half, axis);
            at[axis] = centres[axis] + half * maths_cos(random_between(&random, 0.0, PI));
        }
        if (term->kind == TERM_NONE)
            continue;
        const Enclosure enclosure = enclose(term, &frame, (const AxisInterval *const[]){box, box + 1, box + 2});
        const double log_peak = enclosure_log_peak(&enclosure), density = density_at(term, &frame, at);
        CU_ASSERT(density <= 1.001 * maths_exp2(log_peak));
        for (int axis = 0; axis < AXES && isfinite(log_peak) && log_peak > -900.0; axis++) {
            double log_error = 0.0;
            const size_t order = enclosure_order(&enclosure, axis, log_peak - 20.0, 1, 32, &log_error);
            if (order > 0)
                CHECK_NEAR(interpolated(term, &frame, box[axis], axis, order, at), density, maths_exp2(log_error));
            tried += order > 0;
        }
    }
    CU_ASSERT(tried > 5000);
}

static void the_kernels_exponential_is_accurate(void)
{
    for (int i = 0; i < 20000; i++)
        CHECK_NEAR(falloff(0.05003 * i) / maths_exp2(-0.05003 * i), 1.0, 4.5e-15);
    CU_ASSERT(falloff(1075.0) == 0.0 && falloff(1e300) == 0.0 && falloff(INFINITY) == 0.0);
}

SUITE(TEST(the_kernels_exponential_is_accurate), TEST(bounds_hold_at_random_points), TEST(random_streams_agree),
      TEST(random_backgrounds_agree), TEST(grazing_streams_agree), TEST(the_galactic_centre_and_plane_agree),
      TEST(odd_grids_agree), TEST(an_area_without_volume_sums_to_zero), TEST(a_production_grid_needs_few_samples),
      TEST(batches_and_interruptions_leave_the_bits_alone))
