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
} RecordWriter;

bool record_create(RecordWriter *writer, const char *path, const char *kind, Status *status);
void record_put_number(RecordWriter *writer, uint64_t number);
void record_put_bytes(RecordWriter *writer, const void *bytes, size_t size);
void record_put_text(RecordWriter *writer, const char *text);
bool record_close(RecordWriter *writer, Status *status);

/* A read past the end, or of a text that is none, sets `damaged` and gives 0 or something empty. */
typedef struct {
    const unsigned char *at, *end;
    bool damaged;
} RecordReader;

/* A whole file, to be released with free. NULL on failure. */
void *record_load(const char *path, size_t *size, Status *status);

/* Checks the kind and the CRC. What is then read points into `bytes`. */
bool record_open(RecordReader *reader, const void *bytes, size_t size, const char *kind, Status *status);
uint64_t record_get_number(RecordReader *reader);
const void *record_get_bytes(RecordReader *reader, size_t *size);
const char *record_get_text(RecordReader *reader);

#endif
