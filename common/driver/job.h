/* A job is work that comes in short pieces. The driver calls it, and between pieces does all that has to do with
 * progress, checkpoints, signals and BOINC. */
#ifndef COMMON_DRIVER_JOB_H
#define COMMON_DRIVER_JOB_H

#include "common/checkpoint/checkpoint.h"
#include "common/maths/digest.h"
#include "common/result/result.h"

typedef struct {
    void *self; /* the first argument of each callback */

    /* All that decides the result: a checkpoint is offered only to a job with the same. Leave out a seed that was
     * drawn at random, and save it instead. The driver adds the program. */
    Digest identity;

    /* Optional, for a job with inputs that show only once it is set up, such as files that a script names. The first
     * tells whether a checkpoint is this run's, as `start` would, but has no effect outside the job. After either has
     * succeeded, the second gives those inputs' digest, or 0 for none. It becomes part of the checkpoint's identity. */
    bool (*recognise)(void *self, Checkpoint *saved, Status *status);
    Digest (*late_identity)(const void *self);

    /* Sets up, and restores what `save` wrote unless `saved` is NULL. If it fails because the checkpoint did (end
     * with checkpoint_ok), it is called again with another or with none, and must then start cleanly. So too after
     * any callback but `finish` has failed with ERROR_TAINTED. */
    bool (*start)(void *self, Checkpoint *saved, Status *status);

    bool (*is_done)(const void *self);

    /* One piece: at most about 0.2 s. The driver's own work between pieces takes under a microsecond. */
    bool (*advance)(void *self, Status *status);

    /* 0 to 1, in proportion to time. */
    double (*progress)(const void *self);

    /* Called between pieces, and once when it is done. */
    bool (*save)(void *self, Checkpoint *checkpoint, Status *status);

    /* Fills in the result and writes the output files. Tags that it has added are printed even if it then fails. */
    bool (*finish)(void *self, Result *result, Status *status);

    /* Whether `save` still works after a failed pulse or a failure of the host cut a piece short; if not, the work
     * since the last checkpoint is lost. The pulse lets a piece go on for a moment after a request to stop, so that
     * this is rare. */
    bool saves_within_piece;

    /* Optional: whether it has finished a part that no checkpoint holds. One is then written soon. */
    bool (*has_news)(const void *self);

    /* Optional: a few words for the progress line, such as "step 12 of 7800". */
    void (*describe)(const void *self, char *text, size_t size);
} Job;

#endif
