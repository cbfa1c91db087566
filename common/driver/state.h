/* The Driver's members, for the files of this folder alone. */
#ifndef COMMON_DRIVER_STATE_H
#define COMMON_DRIVER_STATE_H

#include <stdatomic.h>

#include "common/checkpoint/store.h"
#include "common/driver/driver.h"
#include "common/driver/watchdog.h"
#include "common/grid/client.h"
#include "common/report/warnings.h"

typedef enum { STOP_NONE, STOP_SIGNAL, STOP_QUIT, STOP_ABORT, STOP_COUNTED } Stop;

typedef struct {
    char *path;
    bool is_output;
    bool is_logical; /* driver_resolve made it, and it says nothing of how the file is used */
} NamedFile;

struct Driver {
    const Program *program;
    SharedOptions options;
    const Client *client; /* NULL unless one started us */
    Backend *backend;
    Result result, reference;
    Report *report;
    Warnings *warnings; /* only for a report */
    double start_time;
    uint32_t seed;

    char *command_line;
    NamedFile *files; /* those of the flags, and then those that were named at run time */
    size_t file_count, file_capacity;
    EcsvEntry provenance[5];
    DigestText inputs_text;

    Store store;
    bool keep_checkpoint;
    bool finishing; /* a job's `finish` is running */

    /* Any thread may beat the pulse. */
    _Atomic Stop stop;
    _Atomic double stop_time; /* when a pulse first saw it */
    double grace_seconds;     /* how long the piece in hand may go on after that */
    Watchdog *watchdog;
    const char *_Atomic last_words; /* if it gives up */
};

/* Notes any request to stop, and waits while the task is suspended. */
void driver_obey(Driver *driver);
bool driver_fail_as_stopped(Status *status);
int driver_stop_status(const Driver *driver);

/* From now on a request to stop ends the process in time, whatever it is doing. */
void driver_watch(Driver *driver);

/* Begins a phase that may go on for that long after a request to stop. If it is cut off, any last words are said. */
void driver_allow(Driver *driver, double seconds, const char *last_words);

/* Resolves every FLAG_FILE member, and checks the outputs that both programs have. */
bool driver_take_files(Driver *driver, void *own, Status *status);
void driver_free_files(Driver *driver);

#endif
