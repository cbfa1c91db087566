/* BOINC's library, in its polling mode. boinc.cpp is the implementation. Only the main thread calls it, but for
 * `order`. */
#ifndef COMMON_GRID_CLIENT_H
#define COMMON_GRID_CLIENT_H

#include <stdbool.h>
#include <stddef.h>

/* What the client says about this task. The strings last as long as the process, and none is NULL. */
typedef struct {
    double cpus, gpus;
    const char *gpu_type;
    int gpu_index, gpu_number;
    const char *project_folder, *project_preferences;
} ClientTask;

typedef enum { CLIENT_RUN, CLIENT_SUSPEND, CLIENT_QUIT, CLIENT_ABORT } ClientOrder;

typedef struct {
    bool (*start)(bool diagnostics, ClientTask *task); /* before any other */

    /* A client that has died counts as CLIENT_QUIT. */
    ClientOrder (*order)(void);
    void (*report_progress)(double fraction);

    /* A true answer must be followed by checkpoint_done, which may also come unasked. */
    bool (*wants_checkpoint)(void);
    void (*checkpoint_done)(bool written);

    /* Before a quit: tells the client at once of the checkpoint that was made when this process had used that much CPU
     * time, and waits for at most `patience` seconds until it has been read. */
    void (*report_checkpoint)(double cpu_seconds, double patience);

    void (*resolve)(const char *logical_name, char *real_name, size_t size);
    const char *(*project_folder)(void);

    /* These two end the process. */
    void (*finish)(int exit_status);
    void (*retry_later)(int seconds, const char *reason);
} Client;

/* Only in a build that defines HALOSTREAM_BOINC. */
extern const Client boinc_client;

#endif
