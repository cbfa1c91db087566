#include "nbody/engine/force_error.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "nbody/engine/cpu/cpu.h"
#include "nbody/engine/cpu/pullers.h"

enum { MOST_SAMPLED = 8192 };

typedef struct {
    const CpuMover *cpu;
    const Puller *direct;
    Vec3 *pulls;      /* of all the sorted bodies, by the tree */
    Point *points;    /* the sampled bodies without their masses, then all the bodies */
    Motion *motions;  /* likewise, for their kinds */
    size_t stride;    /* between sampled bodies */
    Tree direct_tree; /* of those points */
    double *errors;
} Measurement;

static void pull_by_tree(void *context, size_t first, size_t end, unsigned worker)
{
    (void)end;
    (void)worker;
    const Measurement *measurement = context;
    cpu_sample(measurement->cpu, first, (Surroundings){0}, measurement->pulls + first);
}

static void compare_run(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    const Measurement *measurement = context;
    Vec3 exact[PULL_RUN];
    measurement->direct->pull(&measurement->direct_tree, (uint32_t)first, (uint32_t)end, exact, NULL);
    for (size_t i = first; i < end; i++) {
        const double miss = vec3_length(vec3_sub(measurement->pulls[i * measurement->stride], exact[i - first]));
        const double error = miss == 0.0 ? 0.0 : miss / vec3_length(exact[i - first]);
        measurement->errors[i] = isnan(error) ? INFINITY : error;
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static ForceError measure(Measurement *measurement, size_t sampled, Pool *pool)
{
    const Tree *tree = cpu_tree(measurement->cpu);
    for (size_t i = 0; i < sampled; i++) {
        measurement->points[i].at = tree->points[i * measurement->stride].at;
        measurement->motions[i] = tree->motions[i * measurement->stride];
    }
    memcpy(measurement->motions + sampled, tree->motions, tree->rule.count * sizeof(Motion));
    memcpy(measurement->points + sampled, tree->points, tree->rule.count * sizeof(Point));
    measurement->direct_tree =
        (Tree){.rule = tree->rule, .points = measurement->points, .motions = measurement->motions};
    measurement->direct_tree.rule.count += (uint32_t)sampled;

    pool_for(pool, tree->rule.count, PULL_RUN, pull_by_tree, measurement);
    pool_for(pool, sampled, PULL_RUN, compare_run, measurement);
    qsort(measurement->errors, sampled, sizeof(double), ascending);
    return (ForceError){sampled, measurement->errors[sampled / 2], measurement->errors[sampled * 99 / 100]};
}

bool force_error_measure(const Gravity *gravity, const Body *bodies, size_t count, Backend *backend, ForceError *error,
                         Status *status)
{
    const Processors on = {backend_isa(backend), backend_pool(backend), NULL};
    const size_t stride = pieces_of(count, MOST_SAMPLED), sampled = pieces_of(count, stride);
    CpuMover *cpu = cpu_open(&(EngineSetup){.count = count, .gravity = *gravity}, on, status);
    Measurement measurement = {.cpu = cpu,
                               .direct = LANES_PICK(direct_puller, on.isa),
                               .pulls = array_new(count, sizeof(Vec3), "forces", status),
                               .points = array_new(sampled + count, sizeof(Point), "bodies", status),
                               .motions = array_new(sampled + count, sizeof(Motion), "bodies", status),
                               .stride = stride,
                               .errors = array_new(sampled, sizeof(double), "errors", status)};
    const bool ok = cpu && measurement.pulls && measurement.points && measurement.motions && measurement.errors &&
                    cpu_prepare(cpu, bodies, (EngineState){gravity->root_side, false}, status);
    if (ok)
        *error = measure(&measurement, sampled, on.pool);
    cpu_close(cpu);
    free(measurement.pulls);
    free(measurement.points);
    free(measurement.motions);
    free(measurement.errors);
    return ok;
}
