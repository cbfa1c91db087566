/* The files that the command line and the workunit ask a simulation for. Failures carry NBODY_EXIT_OUTPUT. */
#ifndef NBODY_RUN_FILES_H
#define NBODY_RUN_FILES_H

#include "common/driver/driver.h"
#include "nbody/run/options.h"
#include "nbody/simulation/simulation.h"

typedef struct {
    Driver *driver;
    const NbodyOptions *options;
    const Setup *setup;
    uint64_t snapshot_count;
    Status lost_snapshot; /* the first that could not be written; the run goes on */
} RunFiles;

/* Checks what the command line names. The setup may come later. */
bool files_prepare(RunFiles *files, Driver *driver, const NbodyOptions *options, Status *status);

/* Checks what the workunit asks for, and writes its initial output unless the run is resumed. */
bool files_begin(RunFiles *files, const Setup *setup, bool resumed, Status *status);

/* Warns if a run that resumes its last pass after `step` lacks snapshots that it will not come to again. */
void files_check_earlier(const RunFiles *files, uint64_t step);

/* Writes the workunit's MultiOutput and the command line's snapshots. */
Watcher files_watcher(RunFiles *files);

/* Writes the bodies and the histograms. It tries them all, and reports the first failure. */
bool files_finish(RunFiles *files, const Outcome *outcome, Status *status);

#endif
