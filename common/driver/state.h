/* The Driver's members, for the files of this folder alone. */
#ifndef COMMON_DRIVER_STATE_H
#define COMMON_DRIVER_STATE_H

#include "common/checkpoint/store.h"
#include "common/driver/driver.h"
#include "common/grid/client.h"

typedef enum { STOP_NONE, STOP_SIGNAL, STOP_QUIT, STOP_ABORT, STOP_COUNTED } Stop;

typedef struct {
    char *path;
    bool is_output;
} NamedFile;

struct Driver {
    const Program *program;
    SharedOptions options;
    const Client *client; /* NULL unless one started us */
    Backend *backend;
    Result result, reference;
    Report *report;
    double start_time;
    uint32_t seed;

    char *command_line;
    NamedFile *files; /* those of the flags, and then what driver_resolve has returned */
    size_t flag_file_count, file_count, file_capacity;
    EcsvEntry provenance[5];
    DigestText inputs_text;

    Store store;
    bool keep_checkpoint;
    bool finishing; /* a job's `finish` is running */

    /* Any thread may beat the pulse. */
    _Atomic Stop stop;
    _Atomic double stop_time; /* when a pulse first saw it */
    double grace_seconds;     /* how long the piece in hand may go on after that */
};

/* Resolves every FLAG_FILE member, and checks the outputs that both programs have. */
bool driver_take_files(Driver *driver, void *own, Status *status);
void driver_free_files(Driver *driver);

#endif
