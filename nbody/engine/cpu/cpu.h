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

/* With `pulls_only`, in this order: as a load, then the tree of those places, and then the pulls of the run of sorted
 * bodies from `first`, each at its body's place in the workunit's order. The last returns whether it met incest. */
bool cpu_take_bodies(CpuMover *cpu, const Body *bodies, EngineState state, Status *status);
bool cpu_place(CpuMover *cpu, const Point *points, Status *status);
bool cpu_pull_run(const CpuMover *cpu, size_t first, Pull *pulls);

#endif
