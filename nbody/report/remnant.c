#include "nbody/report/remnant.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "nbody/report/depth.h"

enum { DEPTH_GRAIN = 64 };

struct RemnantFinder {
    size_t capacity;
    Softening eps2;
    Pool *pool;
    const DepthCode *code;

    size_t count; /* of members */
    Body *members, *leavers;
    double *depths; /* each member's, in the well of the others */
};

RemnantFinder *remnant_finder_new(size_t count, Softening eps2, Pool *pool, Isa isa, Status *status)
{
    const char *what = "bodies in a report";
    RemnantFinder *finder = array_new(1, sizeof *finder, "report", status);
    if (!finder)
        return NULL;
    *finder = (RemnantFinder){.capacity = count, .eps2 = eps2, .pool = pool, .code = LANES_PICK(depth_code, isa)};
    if ((finder->members = array_new(count, sizeof(Body), what, status)) &&
        (finder->leavers = array_new(count, sizeof(Body), what, status)) &&
        (finder->depths = array_new(count, sizeof(double), what, status)))
        return finder;
    remnant_finder_free(finder);
    return NULL;
}

void remnant_finder_free(RemnantFinder *finder)
{
    if (!finder)
        return;
    free(finder->members);
    free(finder->leavers);
    free(finder->depths);
    free(finder);
}

static void add_wells(RemnantFinder *finder, const Body *sources, size_t count, double sign)
{
    DepthJob job = {finder->members, sources, count, finder->eps2, sign, finder->depths};
    pool_for(finder->pool, finder->count, DEPTH_GRAIN, finder->code->run, &job);
}

/* The members as one body. */
static Body barycentre(const RemnantFinder *finder)
{
    Body sum = {0};
    for (const Body *body = finder->members; body < finder->members + finder->count; body++) {
        sum.position = vec3_add(sum.position, vec3_scale(body->mass, body->position));
        sum.velocity = vec3_add(sum.velocity, vec3_scale(body->mass, body->velocity));
        sum.mass += body->mass;
    }
    const double scale = sum.mass > 0.0 ? 1.0 / sum.mass : (double)NAN;
    return (Body){vec3_scale(scale, sum.position), vec3_scale(scale, sum.velocity), sum.mass, 0, false};
}

static double squared_gap(Vec3 a, Vec3 b)
{
    return vec3_dot(vec3_sub(a, b), vec3_sub(a, b));
}

static Energy energy_of(const RemnantFinder *finder)
{
    const Vec3 drift = barycentre(finder).velocity;
    Energy energy = {0.0, 0.0};
    for (size_t i = 0; i < finder->count; i++) {
        energy.kinetic += 0.5 * finder->members[i].mass * squared_gap(finder->members[i].velocity, drift);
        energy.potential -= 0.5 * finder->members[i].mass * finder->depths[i];
    }
    return energy;
}

/* The mean velocity round the deepest member. Debris all over the Galaxy would spoil a plain mean, so neighbours
 * are weighted by the square of their share in its depth, softened over the typical distance of that depth's
 * sources: sum(m/r) / sum(m/r^2). */
static Vec3 core_velocity(const RemnantFinder *finder)
{
    size_t deepest = 0;
    for (size_t i = 1; i < finder->count; i++)
        deepest = finder->depths[i] > finder->depths[deepest] ? i : deepest;
    const Body *core = &finder->members[deepest], *end = finder->members + finder->count;

    double steepness = 0.0;
    for (const Body *body = finder->members; body < end; body++) {
        const double square = squared_gap(body->position, core->position);
        steepness +=
            square > 0.0 ? body->mass / (square + softening_between(finder->eps2, core->dark, body->dark)) : 0.0;
    }
    const double size = finder->depths[deepest] / steepness;

    Vec3 momentum = {0.0, 0.0, 0.0};
    double total = 0.0;
    for (const Body *body = finder->members; body < end; body++) {
        const double softened = squared_gap(body->position, core->position) + size * size;
        const double weight = body->mass / (softened * softened);
        momentum = vec3_add(momentum, vec3_scale(weight, body->velocity));
        total += weight;
    }
    return total > 0.0 ? vec3_scale(1.0 / total, momentum) : core->velocity;
}

/* Returns how many left. */
static size_t drop_unbound(RemnantFinder *finder, Vec3 drift)
{
    size_t stayed = 0, left = 0;
    for (size_t i = 0; i < finder->count; i++) {
        const Body body = finder->members[i];
        if (0.5 * squared_gap(body.velocity, drift) < finder->depths[i]) {
            finder->depths[stayed] = finder->depths[i];
            finder->members[stayed++] = body;
        } else {
            finder->leavers[left++] = body;
        }
    }
    finder->count = stayed;
    add_wells(finder, finder->leavers, left, -1.0);
    return left;
}

Remnant remnant_find(RemnantFinder *finder, const Body *bodies)
{
    finder->count = finder->capacity;
    memcpy(finder->members, bodies, finder->count * sizeof *bodies);
    memset(finder->depths, 0, finder->count * sizeof *finder->depths);
    add_wells(finder, bodies, finder->count, 1.0);
    Remnant remnant = {.whole = energy_of(finder)};

    if (finder->count > 0)
        drop_unbound(finder, core_velocity(finder));
    while (drop_unbound(finder, barycentre(finder).velocity) > 0)
        continue;

    for (const Body *body = finder->members; body < finder->members + finder->count; body++)
        *(body->dark ? &remnant.dark_mass : &remnant.light_mass) += body->mass;
    remnant.centre = barycentre(finder).position;
    remnant.energy = energy_of(finder);
    return remnant;
}
