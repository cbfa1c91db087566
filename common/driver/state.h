/* The Driver's members, for driver.c and loop.c alone. */
#ifndef COMMON_DRIVER_STATE_H
#define COMMON_DRIVER_STATE_H

#include "common/checkpoint/store.h"
#include "common/driver/driver.h"
#include "common/grid/client.h"

typedef enum { STOP_NONE, STOP_SIGNAL, STOP_QUIT, STOP_ABORT, STOP_COUNTED } Stop;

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
    char **names; /* what driver_resolve has returned */
    size_t name_count, name_capacity;
    EcsvEntry provenance[5];
    DigestText inputs_text;

    Store store;
    bool keep_checkpoint;
    bool finishing; /* a job's `finish` is running */
    Stop stop;
    double stop_time; /* when a pulse first saw it */
    bool should_finish_piece;
};

#endif
