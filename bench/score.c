/* Times the scoring of one state, as the best-likelihood window does it, on each instruction set.
 *     cmake --build build --target bench_score && build/bench_score [THREADS]
 * The state has 20,000 light and 20,000 dark bodies, with the components that orphan.lua uses. */
#include <stdio.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/base/system.h"
#include "common/maths/maths.h"
#include "common/maths/random.h"
#include "nbody/score/scorer.h"

enum { BODIES = 40000 };

typedef struct {
    const char *name;
    uint32_t lambda_bins, beta_bins;
    double spread; /* of the stream across the sky, in degrees */
    int repeats;
} Case;

/* A band along the equator of the unturned frame, crowded towards `centre`. */
static void make_stream(Body *bodies, uint32_t seed, double centre, double spread)
{
    Random random;
    random_start(&random, seed);
    for (size_t i = 0; i < BODIES; i++) {
        const Vec3 a = random_cube_point(&random), b = random_cube_point(&random);
        const double lambda = maths_radians(centre + 150.0 * a.x * fabs(a.x));
        const double beta = maths_radians(spread * (a.y + b.y * b.x * b.z)), r = 20.0 + a.z / (1.1 + b.z);
        bodies[i] = (Body){
            .position = {r * maths_cos(lambda) - 8.0, r * maths_sin(lambda), r * maths_tan(beta)},
            .velocity = vec3_scale(10.0 / (1.1 + a.z), b),
            .mass = 6e-4,
            .dark = i >= BODIES / 2,
        };
    }
}

/* The shortest of the repeats, which is the one least disturbed by other work. */
static double shortest_time(Scorer *scorer, const Body *bodies, int repeats, double *total)
{
    double shortest = INFINITY;
    for (int i = 0; i < repeats; i++) {
        const double start = system_seconds();
        *total = scorer_score(scorer, bodies).total;
        const double seconds = system_seconds() - start;
        shortest = seconds < shortest ? seconds : shortest;
    }
    return shortest;
}

static bool time_case(const Case *c, Isa isa, Pool *pool, const Bodies *bodies, Status *status)
{
    ScorerSetup setup = {.params = {0.0, 0.0, 0.0, -150.0, 150.0, -15.0, 15.0, c->lambda_bins, c->beta_bins, {0}},
                         .settings = score_settings_default(),
                         .pool = pool,
                         .isa = isa};
    const char *const keys[] = {"useBetaComp", "useVlos", "useDist"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        setup.settings.switches[component_of_key(keys[i])] = true;
    make_stream(bodies->items, 1, 0.0, c->spread);
    Scorer *source = scorer_new(&setup, bodies, status);
    if (!source)
        return false;
    Histogram data = *scorer_histogram(source, bodies->items);
    data.has_ranges = true;
    setup.data = &data;

    make_stream(bodies->items, 2, 10.0, c->spread);
    Scorer *scorer = scorer_new(&setup, bodies, status);
    const bool ok = scorer;
    if (ok) {
        double total = 0.0;
        const double seconds = shortest_time(scorer, bodies->items, c->repeats, &total);
        printf("%-18s %-7s %9.3f ms   score %.15f\n", c->name, isa_name(isa), 1e3 * seconds, total);
    }
    scorer_free(scorer);
    scorer_free(source);
    return ok;
}

int main(int argc, char **argv)
{
    static const Case cases[] = {
        {"50 x 1", 50, 1, 2.0, 300},
        {"34 x 10, stream", 34, 10, 2.0, 100},
        {"50 x 50, stream", 50, 50, 2.0, 10},
        {"50 x 50, filled", 50, 50, 15.0, 3},
    };
    Status status = {0};
    Pool *pool = pool_new(argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 1, &status);
    const Bodies bodies = {array_new(BODIES, sizeof(Body), "bodies", &status), BODIES};
    bool ok = pool && bodies.items;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (Isa isa = ISA_SCALAR; ok && isa < ISA_COUNT; isa++)
            ok = !isa_available(isa) || time_case(&cases[i], isa, pool, &bodies, &status);
    if (!ok)
        log_error("%s", status.message);
    free(bodies.items);
    pool_free(pool);
    return !ok;
}
