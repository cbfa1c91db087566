/* The bytes of a checkpoint; docs/contributors/checkpoint-format.md describes them. */
#ifndef COMMON_CHECKPOINT_CONTAINER_H
#define COMMON_CHECKPOINT_CONTAINER_H

#include <stdio.h>

#include "common/checkpoint/checkpoint.h"
#include "common/maths/digest.h"

enum { CHECKPOINT_VERSION = 1, CHECKPOINT_HEADER_SIZE = 48, CHECKPOINT_PROGRAM_SIZE = 24 };

/* Whose checkpoint it is. */
typedef struct {
    char program[CHECKPOINT_PROGRAM_SIZE + 1];
    uint32_t physics_revision;
    Digest identity;
} CheckpointLabel;

typedef enum {
    CHECKPOINT_SOUND,
    CHECKPOINT_DAMAGED,
    CHECKPOINT_NEWER,   /* in a later format */
    CHECKPOINT_UNKNOWN, /* some other kind of file */
} CheckpointCondition;

/* Judges a file by its first bytes alone, and fills in the label if they are sound. */
CheckpointCondition checkpoint_read_header(const void *bytes, size_t size, CheckpointLabel *label);

/* The same for a whole file, with its checksum. */
CheckpointCondition checkpoint_examine(const void *bytes, size_t size, CheckpointLabel *label);

/* The bytes must outlive the reader, and should have been found sound. NULL on failure. */
Checkpoint *checkpoint_reader(const void *bytes, size_t size, Status *status);

const CheckpointLabel *checkpoint_label(const Checkpoint *reader);

/* Reads every field, whatever its name, and lists them on `listing` unless that is NULL. */
bool checkpoint_list(Checkpoint *reader, FILE *listing, Status *status);

/* Fields go to the file as they come, so that no copy of the state is needed. NULL on failure. */
Checkpoint *checkpoint_writer(FILE *file, const CheckpointLabel *label, Status *status);
bool checkpoint_end_writing(Checkpoint *writer, Status *status);

void checkpoint_free(Checkpoint *checkpoint);

#endif
