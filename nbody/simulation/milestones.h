/* Digests of the state at a few fixed steps, which show when two hosts' runs parted. */
#ifndef NBODY_SIMULATION_MILESTONES_H
#define NBODY_SIMULATION_MILESTONES_H

#include "common/checkpoint/checkpoint.h"
#include "common/result/result.h"
#include "nbody/body.h"

/* Only a run with over 20 calibration passes has more. Its result file lists the first 32: released ones do, and the
 * lists are compared. Its final state is digested all the same. */
enum { MILESTONES_MAX = 32 };

typedef struct {
    size_t count;
    uint64_t passes[MILESTONES_MAX], steps[MILESTONES_MAX], digests[MILESTONES_MAX];
} Milestones;

void digest_bodies(Digest *digest, const Bodies *bodies);

/* In the first pass: steps 0, 1, 10 and 100, and each eighth of the run. In later ones, the last step. */
bool milestone_is_at(uint64_t pass, uint64_t step, uint64_t steps);

void milestones_add(Milestones *milestones, uint64_t pass, uint64_t step, const Bodies *bodies);
void milestones_transfer(Milestones *milestones, Checkpoint *checkpoint);
bool milestones_record(const Milestones *milestones, Result *result, Status *status);

#endif
