/* The series of states that --snapshots and a workunit's MultiOutput ask for. A series never mixes two runs: a run
 * holds its folder while it lives, replaces an earlier series when it starts afresh, and knows its own files again. */
#ifndef NBODY_RUN_SNAPSHOTS_H
#define NBODY_RUN_SNAPSHOTS_H

#include "common/base/claim.h"
#include "nbody/run/files.h"

/* Start one as `Snapshots snapshots = {.files = ...}`. */
typedef struct {
    RunFiles *files;
    Claim folders[2];
    uint64_t *prints; /* of each file written so far: its name and its first bytes */
    size_t print_count, print_capacity;
    bool knows_files; /* false if it was resumed from a checkpoint without prints */
} Snapshots;

bool snapshots_checkpoint(Snapshots *snapshots, Checkpoint *checkpoint, Status *status);

/* `resumed` is NULL for a run that starts afresh. */
bool snapshots_begin(Snapshots *snapshots, const SimulationProgress *resumed, Status *status);

Watcher snapshots_watcher(Snapshots *snapshots);
void snapshots_free(Snapshots *snapshots);

#endif
