#include "nbody/engine/opencl/import.h"

#include <stdatomic.h>
#include <string.h>

enum { TASK_BODIES = 2048 };

typedef struct {
    const PhasePoint *phases;
    Body *bodies;
    atomic_uint checksum;
} Import;

static void import_some(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    Import *import = context;
    uint32_t checksum = 0;
    for (size_t i = first; i < end; i++) {
        const PhasePoint phase = import->phases[i];
        checksum += phase_checksum(phase, (uint32_t)i);
        import->bodies[i].position = phase.position;
        import->bodies[i].velocity = phase.velocity;
    }
    import->checksum += checksum;
}

uint32_t import_phases(Body *bodies, const PhasePoint *phases, size_t count, Pool *pool)
{
    Import import = {.phases = phases, .bodies = bodies};
    pool_for(pool, count, TASK_BODIES, import_some, &import);
    return import.checksum;
}

typedef struct {
    const Pull *from;
    Pull *to;
    atomic_uint checksum;
} PullImport;

static void import_some_pulls(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    PullImport *import = context;
    Pull *pulls = import->to;
    uint32_t checksum = 0;
    memcpy(pulls + first, import->from + first, (end - first) * sizeof *pulls);
    for (size_t i = first; i < end; i++)
        checksum += pull_checksum(pulls[i], (uint32_t)i);
    import->checksum += checksum;
}

uint32_t import_pulls(Pull *to, const Pull *from, size_t count, Pool *pool)
{
    PullImport import = {.from = from, .to = to};
    pool_for(pool, count, TASK_BODIES, import_some_pulls, &import);
    return import.checksum;
}
