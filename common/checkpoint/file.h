/* One checkpoint file on disk. */
#ifndef COMMON_CHECKPOINT_FILE_H
#define COMMON_CHECKPOINT_FILE_H

#include "common/checkpoint/container.h"

typedef struct {
    CheckpointCondition condition;
    CheckpointLabel label; /* if it is sound */
    unsigned char *bytes;  /* released with free */
    size_t size;
} CheckpointFile;

/* Whether it is a regular file that starts like a sound checkpoint. Only its header is read. */
bool checkpoint_file_label(const char *path, CheckpointLabel *label);

/* Reads the whole file only if it starts like a checkpoint. */
bool checkpoint_file_read(CheckpointFile *file, const char *path, Status *status);

/* For a file that is not sound: "is damaged", say. */
const char *checkpoint_file_fault(const CheckpointFile *file);

/* For --describe-checkpoint. */
bool checkpoint_file_describe(const char *path, FILE *listing, Status *status);

#endif
