/* The container of cached programs and captured launches: a line that names the kind of file, then numbers (8 bytes,
 * little-endian) and fields (a number, then so many bytes), and last the CRC-32 of all that, as a number. */
#ifndef COMMON_CL_ARCHIVE_H
#define COMMON_CL_ARCHIVE_H

#include <stddef.h>
#include <stdint.h>

#include "common/base/output.h"

typedef struct {
    Output output;
    unsigned long crc;
} ArchiveWriter;

bool archive_create(ArchiveWriter *writer, const char *path, const char *kind, Status *status);
void archive_put_number(ArchiveWriter *writer, uint64_t number);
void archive_put_bytes(ArchiveWriter *writer, const void *bytes, size_t size);
void archive_put_text(ArchiveWriter *writer, const char *text);
bool archive_close(ArchiveWriter *writer, Status *status);

/* A read past the end, or of a text that is none, sets `damaged` and gives 0 or something empty. */
typedef struct {
    const unsigned char *at, *end;
    bool damaged;
} ArchiveReader;

/* Checks the kind and the CRC. What is then read points into `bytes`. */
bool archive_open(ArchiveReader *reader, const void *bytes, size_t size, const char *kind, Status *status);
uint64_t archive_get_number(ArchiveReader *reader);
const void *archive_get_bytes(ArchiveReader *reader, size_t *size);
const char *archive_get_text(ArchiveReader *reader);

#endif
