/* --fit, --scan, --ensemble and --points as a job for the driver. */
#ifndef COMMON_DRIVER_FIT_JOB_H
#define COMMON_DRIVER_FIT_JOB_H

#include "common/driver/driver.h"
#include "common/fit/search.h"

/* How a program ends a fit. */
typedef struct {
    void *self;

    /* An ordinary run with those parameters, for its tags, files and pictures. It may call driver_run. */
    bool (*run)(void *self, const double *values, uint32_t seed, Status *status);

    /* The text of --fit-output. Write errors are left in the stream. */
    void (*write)(void *self, const double *values, FILE *file);

    /* Optional: sees what the search found, before that run. */
    void (*conclude)(void *self, const Findings *findings);

    bool keep_checkpoint;
} FitEnding;

bool fit_run(Driver *driver, const FitProblem *problem, const FitEnding *ending, Status *status);

#endif
