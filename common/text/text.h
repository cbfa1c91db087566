/* The one way in for every input file. A file is read once, into memory, and parsers work from there. */
#ifndef COMMON_TEXT_TEXT_H
#define COMMON_TEXT_TEXT_H

#include <stddef.h>
#include <stdint.h>

#include "common/base/status.h"

/* The most bytes that a file may unpack to. */
#define TEXT_LIMIT_TABLE ((uint64_t)4 << 30)   /* stars and bodies */
#define TEXT_LIMIT_SMALL ((uint64_t)512 << 20) /* everything else */

/* Text without a byte-order mark or a NUL, in which every line, the last included, ends with LF alone. UTF-16 and
 * UTF-32 have become UTF-8; other bytes are as the file had them. */
typedef struct {
    char *name; /* for messages */
    char *data; /* data[size] is NUL */
    size_t size;
} Text;

/* Reads a file or a pipe, gzipped or not. A folder, a binary file and one with nothing but blanks are errors. */
bool text_load(Text *out, const char *path, uint64_t limit, Status *status);

/* The same for a file's contents, which are copied. */
bool text_from_bytes(Text *out, const char *name, const void *bytes, size_t size, uint64_t limit, Status *status);

/* Harmless on a zeroed Text, and on one that failed to load. */
void text_free(Text *text);

#endif
