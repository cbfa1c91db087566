/* The flags for fits, scans and ensembles, as they were typed. */
#ifndef COMMON_CLI_FIT_OPTIONS_H
#define COMMON_CLI_FIT_OPTIONS_H

#include "common/cli/flags.h"

enum { FIT_MAX_EVALUATIONS = 1000000 }; /* in each of a search, a scan, an ensemble and a table */

typedef enum { FIT_NONE = -1, FIT_LOCAL, FIT_GLOBAL, FIT_POSTERIOR } FitMethod;

typedef struct {
    int method; /* a FitMethod */
    WordList vary, scan;
    int evaluations, ensemble, jobs; /* 0 if not given */
    const char *points, *log, *output, *samples;
    bool log_is_default;
} FitOptions;

static inline bool fit_is_wanted(const FitOptions *options)
{
    return options->method != FIT_NONE || options->scan.count > 0 || options->ensemble > 0 || options->points;
}

/* Checks these flags against the others, and sets the defaults that a fit changes. */
bool fit_complete_options(SharedOptions *shared, Status *status);

#endif
