/* A run's checkpoint files: the latest and the one before it. Trouble with them is never more than a warning.
 *
 * Runs that share a folder each have a slot: NAME or NAME.aside-N, with the same name plus .previous beside it. A run
 * holds a claim on its latest file for as long as it lives, and no other run touches a file that is held. A file that
 * nobody holds is never overwritten either, but a run that starts afresh moves it from NAME to another slot. */
#ifndef COMMON_CHECKPOINT_STORE_H
#define COMMON_CHECKPOINT_STORE_H

#include "common/base/claim.h"
#include "common/checkpoint/container.h"

/* A zeroed one holds nothing. */
typedef struct {
    const char *name;
    CheckpointLabel label; /* what is written. A file of an earlier revision is this run's too */
    Claim latest;          /* empty until a checkpoint has been resumed or written */
    Digest resumed;        /* the identity in the file that was resumed */
    char *temporary;       /* the stem of the names that a checkpoint has while it is written */
    Status objection;      /* why the file NAME was not resumed */
    bool complained;       /* about a failed write, since the last one that worked */
} Store;

typedef bool CheckpointUser(void *context, Checkpoint *checkpoint, Status *status);

/* `name` must outlive the store. */
bool store_open(Store *store, const char *name, const CheckpointLabel *label, Status *status);
void store_close(Store *store);

/* Each callback refuses a checkpoint with checkpoint_reject. Only a failure for some other reason fails the search. */
typedef struct {
    /* NULL if the label alone tells whose a file is. Otherwise only the upper half of its identity must match, and
     * this decides. The file is not claimed yet. */
    CheckpointUser *recognise;
    CheckpointUser *restore; /* NULL to take over the run's slot but start afresh */
    void *context;
} StoreSearch;

/* Looks for this run's latest sound checkpoint that no other run holds. If it finds one, that is `store->latest`. */
bool store_find(Store *store, StoreSearch search, Status *status);

/* Once the run has started: makes NAME its own, if it can. */
void store_settle(Store *store);

/* Only a failure of `save` itself is a failure; `*written` tells whether there is a new checkpoint. */
bool store_save(Store *store, CheckpointUser *save, void *context, bool *written, Status *status);

/* Removes this run's files, or all but the latest. */
void store_clean(Store *store, bool keep_latest);

#endif
