/* The scalar and SIMD back ends. */
#ifndef NBODY_ENGINE_CPU_CPU_H
#define NBODY_ENGINE_CPU_CPU_H

#include "nbody/engine/mover.h"
#include "nbody/engine/tree.h"

Mover cpu_mover_open(const EngineSetup *setup, Processors processors, Status *status);

/* The rest is for checks of the forces, which move nothing. */
typedef struct CpuMover CpuMover;

CpuMover *cpu_open(const EngineSetup *setup, Processors processors, Status *status);
void cpu_close(CpuMover *cpu);

/* Sorts the bodies and builds their tree, but works out no accelerations. */
bool cpu_prepare(CpuMover *cpu, const Body *bodies, EngineState state, Status *status);
const Tree *cpu_tree(const CpuMover *cpu);

/* After that, the accelerations of the run of sorted bodies from `first` (see pullers.h); returns their number. */
size_t cpu_sample(const CpuMover *cpu, size_t first, Surroundings now, Vec3 *accelerations);

#endif
