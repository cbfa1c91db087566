#include "nbody/score/mock.h"

#include "common/maths/maths.h"
#include "common/maths/random.h"
#include "nbody/units.h"

#define OWN_STREAM 0x9e3779b9U /* so that the errors owe nothing to the numbers that made the bodies */

static size_t count_light(const Bodies *bodies)
{
    size_t count = 0;
    for (size_t i = 0; i < bodies->count; i++)
        count += !bodies->items[i].dark;
    return count;
}

bool mock_check(const MockRecipe *recipe, const Bodies *bodies, Status *status)
{
    const size_t light = count_light(bodies);
    return (light > 0 && (recipe->count <= light || recipe->count == SIZE_MAX)) ||
           fail(status, "--mock-stars draws each star once, and the run has only %zu; ask for fewer, or for all",
                light);
}

static double normal(Random *random)
{
    const double radius = sqrt(-2.0 * maths_log(random_open_open(random)));
    return radius * maths_cos(2.0 * PI * random_open_open(random));
}

/* A distance is scattered by a factor with a mean of 1, and so stays positive. */
static Star measure(Astrometry seen, const MockRecipe *recipe, Random *random)
{
    seen.distance *= maths_exp(recipe->distance * (normal(random) - recipe->distance / 2.0));
    seen.pm_ra += recipe->proper_motion * normal(random);
    seen.pm_dec += recipe->proper_motion * normal(random);
    seen.radial_velocity += recipe->radial_velocity * normal(random);
    return (Star){seen,
                  {0.0, 0.0, recipe->distance * seen.distance, recipe->proper_motion, recipe->proper_motion,
                   recipe->radial_velocity},
                  1.0};
}

bool mock_catalogue(Stars *out, const MockRecipe *recipe, const Bodies *bodies, Sun sun, uint32_t seed, Status *status)
{
    const Observer observer = observer_make(sun, NULL);
    size_t left = count_light(bodies);
    const size_t wanted = size_min(recipe->count, left);
    Random random;

    *out = (Stars){.items = array_new(wanted, sizeof(Star), "stars", status)};
    random_start(&random, seed ^ OWN_STREAM);
    for (const Body *body = bodies->items; out->items && body < bodies->items + bodies->count; body++) {
        if (body->dark)
            continue;
        out->mass += body->mass * SOLAR_MASSES_PER_UNIT;
        if (random_close_open(&random) * (double)left-- < (double)(wanted - out->count))
            out->items[out->count++] =
                measure(astrometry_of(&observer, body->position, body->velocity), recipe, &random);
    }
    return out->items != NULL;
}
