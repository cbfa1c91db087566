/* The flags that both programs take. They have long names here; each program's Syntax lends them letters. */
#ifndef COMMON_CLI_SHARED_H
#define COMMON_CLI_SHARED_H

#include "common/backend/backend.h"
#include "common/cli/fit_options.h"
#include "common/cli/flags.h"

/* A flag that was not given leaves zero or NULL, unless a comment says otherwise. */
struct SharedOptions {
    Parameters parameters;
    WordList settings; /* of --set */
    Seed seed;
    double lua_budget;
    bool help, usage, version, copyright;
    bool verbose, progress, debug_boinc, estimate;

    const char *checkpoint, *describe_checkpoint;
    int checkpoint_interval;          /* seconds; negative for no checkpoints at all */
    int checkpoint_every, stop_after; /* pieces of work */
    bool ignore_checkpoint, no_gpu_checkpoints;

    const char *result, *validate;
    WordPair compare;
    double tolerance; /* negative if not given */

    const char *report;
    FitOptions fit; /* its method is FIT_NONE if not given */

    BackendOptions backend;         /* see shared_defaults */
    const char *backend_name, *isa; /* flags_parse has copied these into `backend` */
    int priority;                   /* negative if not given */
    bool list_devices, self_test, profile;
    const char *replay;
};

extern const FlagTopic shared_topics[];

SharedOptions shared_defaults(void);

/* Checks the flags against one another, and fills in what follows from them. */
bool shared_complete(SharedOptions *options, Status *status);

#endif
