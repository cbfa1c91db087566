/* A run's checkpoint files: the latest and the one before it. Trouble with them is never more than a warning,
 * and a file that belongs to something else is never overwritten. */
#ifndef COMMON_CHECKPOINT_STORE_H
#define COMMON_CHECKPOINT_STORE_H

#include "common/checkpoint/container.h"

enum { STORE_LATEST, STORE_PREVIOUS, STORE_FILES };

/* A zeroed one holds nothing. */
typedef struct {
    CheckpointLabel label; /* what is written. A file of an earlier revision is this run's too */
    char *paths[STORE_FILES], *temporary;
    bool complained; /* about a failed write, since the last one that worked */
} Store;

typedef bool CheckpointUser(void *context, Checkpoint *checkpoint, Status *status);

bool store_open(Store *store, const char *path, const CheckpointLabel *label, Status *status);
void store_close(Store *store);

/* Offers `restore` the latest sound checkpoint of this run, and if that is rejected, the one before, and then any that
 * were set aside. `*restored` is the name of the one that it took, or NULL. Only a failure of `restore` for some other
 * reason is a failure here. */
bool store_load(Store *store, CheckpointUser *restore, void *context, const char **restored, Status *status);

/* Only a failure of `save` itself is a failure; `*written` tells whether there is a new checkpoint. */
bool store_save(Store *store, CheckpointUser *save, void *context, bool *written, Status *status);

/* Removes this run's files, or all but the latest. */
void store_clean(Store *store, bool keep_latest);

/* For --describe-checkpoint. */
bool store_describe(const char *path, FILE *listing, Status *status);

#endif
