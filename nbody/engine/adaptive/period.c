#include "nbody/engine/adaptive/period.h"

#include "common/base/array.h"

/* These are for an accuracy of 1. The first, in Gyr, grows with the accuracy, and the others with its square. The
 * second is a share of a probe's distance from the Galactic centre. The third is in softening lengths, for compact
 * clusters. */
#define LONGEST_PERIOD 0.0044
#define LARGEST_MISS 2.4e-3
#define LARGEST_SOFT_MISS 1.0

enum { GROUP_PROBES = 8, STRATA = 8, MOST_GROUPS = 3 * STRATA, MOST_PROBES = MOST_GROUPS * GROUP_PROBES };

typedef struct {
    const Body *bodies[MOST_PROBES];
    size_t count;
} Probes;

static void add_group(Probes *probes, const Body *first, size_t count)
{
    for (size_t i = 0; i < GROUP_PROBES; i++)
        probes->bodies[probes->count++] = first + (2 * i + 1) * count / (2 * (size_t)GROUP_PROBES);
}

/* Each satellite may have an orbit of its own. So there is a group of probes for each eighth of the bodies, and one for
 * each shorter run of bodies with one mass, which is what a generator makes. */
static Probes choose_probes(const Body *bodies, size_t count)
{
    Probes probes = {0};
    const size_t stratum = size_max(pieces_of(count, STRATA), GROUP_PROBES);
    for (size_t first = 0; first < count; first += stratum)
        add_group(&probes, bodies + first, size_min(stratum, count - first));

    const size_t in_strata = probes.count;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && bodies[end].mass == bodies[first].mass)
            end++;
        if (end - first >= 2 * stratum)
            continue;
        if (probes.count == MOST_PROBES) { /* the masses tell nothing */
            probes.count = in_strata;
            break;
        }
        add_group(&probes, bodies + first, end - first);
    }
    return probes;
}

static bool fly(const Outer *outer, const Probes *probes, const Swarm *swarm, size_t period, Vec3 *ends, Status *status)
{
    for (size_t i = 0; i < probes->count; i++) {
        column_set(swarm->at, i, probes->bodies[i]->position);
        column_set(swarm->velocity, i, probes->bodies[i]->velocity);
    }
    OuterCourse course;
    Flight flight;
    outer_start(outer, &course, period, &flight);
    bool ok = outer_fly(outer, swarm, &flight, status);
    for (bool arrived = false; ok && !arrived;) {
        arrived = outer_plan(outer, &course, outer->clock.ticks, true, &flight);
        ok = outer_fly(outer, swarm, &flight, status);
    }
    for (size_t i = 0; i < probes->count; i++)
        ends[i] = column_get(swarm->at, i);
    return ok;
}

/* Three quarters of them and most of each group, since a stray body may be on an odd orbit. */
static bool agree(const Outer *outer, const Probes *probes, const Vec3 *right, const Vec3 *given)
{
    const double scale = outer->clock.accuracy * outer->clock.accuracy;
    const double softening = sqrt(outer->setup->gravity.eps2.light);
    size_t all_misses = 0;
    for (size_t i = 0, misses = 0; i < probes->count; i++) {
        const double distance = fmax(vec3_length(right[i]), vec3_length(probes->bodies[i]->position));
        const bool is_near = vec3_length(vec3_sub(given[i], right[i])) <=
                             scale * fmin(LARGEST_MISS * distance, LARGEST_SOFT_MISS * softening);
        misses = (i % GROUP_PROBES ? misses : 0) + !is_near;
        all_misses += !is_near;
        if (2 * misses >= GROUP_PROBES)
            return false;
    }
    return 4 * all_misses <= probes->count;
}

bool period_choose(const Outer *outer, const Body *bodies, size_t *period, Status *status)
{
    const Clock *clock = &outer->clock;
    const EngineSetup *setup = outer->setup;
    *period = size_max(clock->ticks, 1);
    if (!setup->field && !setup->host_field.accelerate && setup->lmc.kind == LMC_NONE)
        return true;
    for (*period = 1;
         *period < clock->ticks && 2.0 * (double)*period * clock->duration <= LONGEST_PERIOD * clock->accuracy;)
        *period *= 2;
    if (*period == 1)
        return true;

    const Probes probes = choose_probes(bodies, setup->count);
    Swarm swarm = {0};
    Vec3 right[MOST_PROBES], given[MOST_PROBES];
    bool ok = swarm_allocate(&swarm, probes.count, status) && fly(outer, &probes, &swarm, 1, right, status);
    for (; ok && *period > 1; *period /= 2) {
        ok = fly(outer, &probes, &swarm, *period, given, status);
        if (ok && agree(outer, &probes, right, given))
            break;
    }
    swarm_free(&swarm);
    return ok;
}
