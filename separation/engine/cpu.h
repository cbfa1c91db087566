/* The kernels on a processor's threads. */
#ifndef SEPARATION_ENGINE_CPU_H
#define SEPARATION_ENGINE_CPU_H

#include "common/cpu/isa.h"
#include "common/cpu/pool.h"
#include "separation/engine/work.h"
#include "separation/quadrature/batch.h"

typedef struct {
    Pool *pool;
    Isa isa;
} Cpu;

double cpu_tile_sum(Cpu cpu, const Shape *shape, const Batch *batch, size_t tile);
void cpu_sum_tiles(Cpu cpu, const Shape *shape, Batch *batch);

/* The second needs what the first leaves in `densities`. */
void cpu_star_densities(Cpu cpu, const Shape *shape, const StarWork *work, double *densities);
void cpu_star_scores(Cpu cpu, const Shape *shape, const StarWork *work, const double *densities);

#endif
