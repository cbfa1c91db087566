/* The named fields of a checkpoint. Each call below writes its field or reads it, as the checkpoint's direction
 * says, so one function lists a job's state for both. Fields are read in the order in which they were written.
 * A failure sticks: later calls leave their values alone, and checkpoint_ok tells. */
#ifndef COMMON_CHECKPOINT_CHECKPOINT_H
#define COMMON_CHECKPOINT_CHECKPOINT_H

#include <stddef.h>
#include <stdint.h>

#include "common/base/status.h"

typedef struct Checkpoint Checkpoint;

bool checkpoint_is_reading(const Checkpoint *checkpoint);

void checkpoint_bool(Checkpoint *checkpoint, const char *name, bool *value);
void checkpoint_integer(Checkpoint *checkpoint, const char *name, uint64_t *value);
void checkpoint_double(Checkpoint *checkpoint, const char *name, double *value);

/* For a count or an index: a value above `most` is refused. */
void checkpoint_size(Checkpoint *checkpoint, const char *name, size_t *value, size_t most);

/* The stored count must equal `count`. */
void checkpoint_integers(Checkpoint *checkpoint, const char *name, uint64_t *values, size_t count);
void checkpoint_doubles(Checkpoint *checkpoint, const char *name, double *values, size_t count);

/* For a list that later releases make longer: the entries that an older checkpoint lacks are read as 0. */
void checkpoint_growing_list(Checkpoint *checkpoint, const char *name, double *values, size_t count);

/* Whether to transfer a field that is written only when it is `in_use`, and that older checkpoints lack. */
bool checkpoint_has(Checkpoint *checkpoint, const char *name, bool in_use);

/* `width` adjacent doubles from each of `count` structs that lie `stride` bytes apart. */
void checkpoint_strided(Checkpoint *checkpoint, const char *name, void *first, size_t width, size_t count,
                        size_t stride);

/* Says that what was read does not fit this run. The driver then sets the file aside and starts without it. */
void checkpoint_reject(Checkpoint *checkpoint, const char *format, ...) PRINTF_LIKE(2);

bool checkpoint_ok(const Checkpoint *checkpoint, Status *status);

#endif
