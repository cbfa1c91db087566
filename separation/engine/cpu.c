#include "separation/engine/cpu.h"

#include "common/base/array.h"
#include "separation/engine/routines.h"

enum { STARS_PER_TASK = 128 };

typedef struct {
    Cpu cpu;
    const Shape *shape;
    Batch *batch;
    const StarWork *work;
    double *densities;
    const double *known_densities;
} Task;

double cpu_tile_sum(Cpu cpu, const Shape *shape, const Batch *batch, size_t tile)
{
    return LANES_PICK(stripe_engine_routines, cpu.isa)
        ->tile_sum(&batch->term, &shape->frame, batch->nodes, &batch->tiles[tile]);
}

static void sum_tiles(void *context, size_t first, size_t end, unsigned worker)
{
    const Task *task = context;
    (void)worker;
    for (size_t tile = first; tile < end; tile++)
        task->batch->sums[tile] = cpu_tile_sum(task->cpu, task->shape, task->batch, tile);
}

void cpu_sum_tiles(Cpu cpu, const Shape *shape, Batch *batch)
{
    pool_for(cpu.pool, batch->tile_count, 1, sum_tiles, &(Task){.cpu = cpu, .shape = shape, .batch = batch});
}

static void find_densities(void *context, size_t first, size_t end, unsigned worker)
{
    const Task *task = context;
    (void)worker;
    LANES_PICK(stripe_engine_routines, task->cpu.isa)
        ->star_densities(task->shape, task->work, first, end, task->densities);
}

void cpu_star_densities(Cpu cpu, const Shape *shape, const StarWork *work, double *densities)
{
    if (!work->kept || memchr(work->kept, 0, shape_term_count(shape)))
        pool_for(cpu.pool, work->count, STARS_PER_TASK, find_densities,
                 &(Task){.cpu = cpu, .shape = shape, .work = work, .densities = densities});
}

static void score_blocks(void *context, size_t first, size_t end, unsigned worker)
{
    const Task *task = context;
    (void)worker;
    for (size_t block = first; block < end; block++)
        LANES_PICK(stripe_engine_routines, task->cpu.isa)
            ->block_scores(task->shape, task->work, block, task->known_densities);
}

void cpu_star_scores(Cpu cpu, const Shape *shape, const StarWork *work, const double *densities)
{
    pool_for(cpu.pool, pieces_of(work->count, BLOCK), 1, score_blocks,
             &(Task){.cpu = cpu, .shape = shape, .work = work, .known_densities = densities});
}
