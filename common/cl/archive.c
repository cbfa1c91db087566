#include "common/cl/archive.h"

#include <string.h>
#include <zlib.h>

enum { NUMBER_SIZE = 8 };

static void put(ArchiveWriter *writer, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    fwrite(bytes, 1, size, writer->output.file);
    writer->crc = crc32_z(writer->crc, bytes, size);
}

bool archive_create(ArchiveWriter *writer, const char *path, const char *kind, Status *status)
{
    writer->crc = 0;
    if (!output_open(&writer->output, path, status))
        return false;
    put(writer, kind, strlen(kind));
    return true;
}

void archive_put_number(ArchiveWriter *writer, uint64_t number)
{
    unsigned char bytes[NUMBER_SIZE];
    for (int i = 0; i < NUMBER_SIZE; i++)
        bytes[i] = (unsigned char)(number >> 8 * i);
    put(writer, bytes, sizeof bytes);
}

void archive_put_bytes(ArchiveWriter *writer, const void *bytes, size_t size)
{
    archive_put_number(writer, size);
    put(writer, bytes, size);
}

void archive_put_text(ArchiveWriter *writer, const char *text)
{
    archive_put_bytes(writer, text, strlen(text) + 1);
}

bool archive_close(ArchiveWriter *writer, Status *status)
{
    archive_put_number(writer, writer->crc);
    return output_close(&writer->output, status);
}

static const unsigned char *take(ArchiveReader *reader, uint64_t size)
{
    const unsigned char *start = reader->at;
    reader->damaged |= size > (uint64_t)(reader->end - start);
    if (reader->damaged)
        return NULL;
    reader->at += size;
    return start;
}

bool archive_open(ArchiveReader *reader, const void *bytes, size_t size, const char *kind, Status *status)
{
    const unsigned char *start = bytes;
    const size_t kind_size = strlen(kind);
    if (size < kind_size + NUMBER_SIZE || memcmp(bytes, kind, kind_size) != 0)
        return fail(status, "it does not begin with \"%.*s\"", (int)strcspn(kind, "\n"), kind);
    ArchiveReader tail = {.at = start + size - NUMBER_SIZE, .end = start + size};
    *reader = (ArchiveReader){.at = start + kind_size, .end = tail.at};
    return archive_get_number(&tail) == crc32_z(0, start, size - NUMBER_SIZE) ||
           fail(status, "it is damaged or cut short");
}

uint64_t archive_get_number(ArchiveReader *reader)
{
    const unsigned char *bytes = take(reader, NUMBER_SIZE);
    uint64_t number = 0;
    for (int i = 0; bytes && i < NUMBER_SIZE; i++)
        number |= (uint64_t)bytes[i] << 8 * i;
    return number;
}

const void *archive_get_bytes(ArchiveReader *reader, size_t *size)
{
    const uint64_t length = archive_get_number(reader);
    const void *bytes = take(reader, length);
    *size = bytes ? (size_t)length : 0;
    return bytes ? bytes : "";
}

const char *archive_get_text(ArchiveReader *reader)
{
    size_t size = 0;
    const char *text = archive_get_bytes(reader, &size);
    reader->damaged |= size == 0 || memchr(text, '\0', size) != text + size - 1;
    return reader->damaged ? "" : text;
}
