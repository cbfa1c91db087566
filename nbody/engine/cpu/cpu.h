/* The scalar and SIMD back ends. */
#ifndef NBODY_ENGINE_CPU_CPU_H
#define NBODY_ENGINE_CPU_CPU_H

#include "nbody/engine/engine.h"
#include "nbody/engine/tree.h"

/* Where the host's work is done. The pool and the profile may be NULL. */
typedef struct {
    Isa isa;
    Pool *pool;
    Profile *profile;
} Processors;

typedef struct CpuMover CpuMover;

CpuMover *cpu_open(const EngineSetup *setup, Processors processors, Status *status);
void cpu_close(CpuMover *cpu);

bool cpu_load(CpuMover *cpu, const Body *bodies, EngineState state, Surroundings now, Status *status);
bool cpu_step(CpuMover *cpu, const Step *step, Status *status);
void cpu_read(const CpuMover *cpu, Body *bodies, EngineState *state);

/* For checks, in place of cpu_load: sorts the bodies and builds their tree, but works out no accelerations. */
bool cpu_prepare(CpuMover *cpu, const Body *bodies, EngineState state, Status *status);
const Tree *cpu_tree(const CpuMover *cpu);

/* After that, the accelerations of the run of sorted bodies from `first` (see pullers.h); returns their number. */
size_t cpu_sample(const CpuMover *cpu, size_t first, Surroundings now, Vec3 *accelerations);

#endif
