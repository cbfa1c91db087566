/* The files that the command line and the workunit ask a simulation for. */
#ifndef NBODY_RUN_FILES_H
#define NBODY_RUN_FILES_H

#include "common/driver/driver.h"
#include "nbody/format/histogram.h"
#include "nbody/run/options.h"
#include "nbody/score/mock.h"
#include "nbody/simulation/simulation.h"

typedef struct {
    Driver *driver;
    const NbodyOptions *options;
    const Setup *setup;
    uint64_t snapshot_count;
    const char *mock_path; /* NULL for none */
    MockRecipe mock;
    Status lost_snapshot; /* the first that could not be written; the run goes on */
} RunFiles;

/* Checks what the command line names. The setup may come later. */
bool files_prepare(RunFiles *files, Driver *driver, const NbodyOptions *options, Status *status);

/* Writes the workunit's initial output, unless the run is resumed. */
bool files_begin(RunFiles *files, const Setup *setup, bool resumed, Status *status);

/* The path for a file that the workunit asks for. NULL on failure. */
const char *files_workunit_output(const RunFiles *files, const char *name, Status *status);

bool files_write_bodies(const RunFiles *files, const char *path, const Moment *moment, Status *status);

/* An empty path is stderr. `origin` may be NULL. */
bool files_write_histogram(Driver *driver, const char *path, const Histogram *histogram, const HistogramParams *params,
                           const HistogramOrigin *origin, Status *status);

/* Writes the bodies, the histograms and any mock. It tries them all, and reports the first failure. */
bool files_finish(RunFiles *files, const Outcome *outcome, Status *status);

#endif
