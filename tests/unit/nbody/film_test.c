#include "nbody/report/film.h"

#include <stdlib.h>

#include "common/maths/random.h"
#include "tests/support/suite.h"

/* A Plummer sphere of unit mass and radius in virial balance, in orbit, with every fourth body dark. After it come
 * `strays` more, of the same mass each, that are far off and going the other way. */
static Bodies make_dwarf(size_t count, size_t strays)
{
    Random random;
    random_start(&random, 1);
    Bodies bodies = {calloc(count + strays, sizeof(Body)), count + strays};
    REQUIRE(bodies.items);
    for (size_t i = 0; i < bodies.count; i++) {
        const double r = 1.0 / sqrt(pow(random_between(&random, 0.0, 0.999), -2.0 / 3.0) - 1.0);
        const Vec3 offset = vec3_scale(i < count ? r : 40.0 * r, random_direction(&random));
        const Vec3 motion = vec3_scale(sqrt(0.5 / sqrt(1.0 + r * r)), random_direction(&random));
        bodies.items[i] = (Body){.position = vec3_add(offset, vec3(30.0, 0.0, 0.0)),
                                 .velocity = vec3_add(motion, vec3(0.0, i < count ? 200.0 : -200.0, 0.0)),
                                 .mass = 1.0 / (double)count,
                                 .dark = i % 4 == 0};
    }
    return bodies;
}

static Film *open_film(const Bodies *bodies, uint32_t steps)
{
    Status status = {0};
    const Context context = {.steps = steps, .timestep = 0.5, .gravity.eps2 = softening_of(1e-4)};
    Film *film = film_new(&context, bodies, NULL, isa_widest(), &status);
    REQUIRE_OK(film, &status);
    return film;
}

static void a_sample_finds_the_dwarf_among_its_debris(void)
{
    const Bodies bodies = make_dwarf(10000, 20000);
    Film *film = open_film(&bodies, 0);
    film_record(film, 0, bodies.items, vec3(0.0, 0.0, 0.0));
    REQUIRE(film->frame_count == 1 && film->count == FILM_SAMPLE);
    const Remnant found = film->frames[0].remnant;
    CHECK_NEAR(film->light_mass, 2.25, 1e-9);
    CHECK_NEAR(found.light_mass, 0.75, 0.01);
    CHECK_NEAR(found.dark_mass, 0.25, 0.01);
    CHECK_NEAR(found.centre.x, 30.0, 0.2);
    CHECK_NEAR(found.energy.potential, -3.0 * PI / 32.0, 0.02);
    CHECK_NEAR(found.energy.kinetic, 3.0 * PI / 64.0, 0.01);
    CHECK_NEAR(found.whole.kinetic, 0.5 * (2.0 / 3.0) * 400.0 * 400.0, 200.0);
    film_free(film);
    free(bodies.items);
}

static void a_lone_body_is_not_bound(void)
{
    const Bodies bodies = make_dwarf(1, 0);
    Film *film = open_film(&bodies, 0);
    film_record(film, 0, bodies.items, vec3(0.0, 0.0, 0.0));
    CU_ASSERT(film->frames[0].remnant.dark_mass == 0.0 && isnan(film->frames[0].remnant.centre.x));
    film_free(film);
    free(bodies.items);
}

static void frames_span_a_run_of_any_length(void)
{
    const Bodies bodies = make_dwarf(5, 0);
    const uint32_t lengths[] = {1, 59, 60, 61, 7801};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        Film *film = open_film(&bodies, lengths[i]);
        for (int pass = 0; pass < 2; pass++)
            for (uint32_t step = 0; step <= lengths[i]; step++)
                film_record(film, step, bodies.items, vec3(0.0, 0.0, 0.0));
        CU_ASSERT_EQUAL(film->frame_count, 1 + (lengths[i] < FILM_INTERVALS ? lengths[i] : FILM_INTERVALS));
        CU_ASSERT(film->frames[0].time == 0.0 && film->frames[film->frame_count - 1].time == 0.5 * lengths[i]);
        film_free(film);
    }
    free(bodies.items);
}

SUITE(TEST(a_sample_finds_the_dwarf_among_its_debris), TEST(a_lone_body_is_not_bound),
      TEST(frames_span_a_run_of_any_length))
