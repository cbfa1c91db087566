#include "common/checkpoint/container.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"

static const char magic[8] = {'H', 'A', 'L', 'O', 'C', 'K', 'P', 'T'};

enum { VERSION_AT = 8, REVISION_AT = 12, IDENTITY_AT = 16, PROGRAM_AT = 24, CHECKSUM_SIZE = 4 };
enum { TYPE_INTEGER = 'u', TYPE_DOUBLE = 'f', VALUE_SIZE = 8, BATCH = 2048 };

typedef struct {
    char name[UCHAR_MAX + 1]; /* empty after the last field */
    char type;
    uint64_t count;
} FieldHead;

struct Checkpoint {
    z_stream stream;
    bool failed;
    Status failure;
    FILE *file;     /* NULL for a reader */
    uLong crc;      /* of what has been written */
    size_t unread;  /* bytes that inflate has yet to be shown */
    FieldHead next; /* read ahead, if `has_next` */
    bool has_next;
    CheckpointLabel label;
};

static void store_little(unsigned char *bytes, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)(value >> (8 * i));
}

static uint64_t load_little(const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)bytes[i] << (8 * i);
    return value;
}

bool checkpoint_is_reading(const Checkpoint *checkpoint)
{
    return !checkpoint->file;
}

void checkpoint_reject(Checkpoint *checkpoint, const char *format, ...)
{
    if (checkpoint->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(checkpoint->failure.message, sizeof checkpoint->failure.message, format, arguments);
    va_end(arguments);
    checkpoint->failed = true;
}

bool checkpoint_ok(const Checkpoint *checkpoint, Status *status)
{
    if (checkpoint->failed)
        *status = checkpoint->failure;
    return !checkpoint->failed;
}

void checkpoint_free(Checkpoint *checkpoint)
{
    if (checkpoint)
        (checkpoint->file ? deflateEnd : inflateEnd)(&checkpoint->stream);
    free(checkpoint);
}

/* Writing */

static void emit(Checkpoint *writer, const unsigned char *bytes, size_t size)
{
    writer->crc = crc32_z(writer->crc, bytes, size);
    if (fwrite(bytes, 1, size, writer->file) != size)
        checkpoint_reject(writer, "%s", strerror(errno));
}

static void compress_bytes(Checkpoint *writer, const void *bytes, size_t size, int flush)
{
    unsigned char packed[BATCH * VALUE_SIZE];
    writer->stream.next_in = bytes;
    writer->stream.avail_in = (uInt)size;
    do {
        writer->stream.next_out = packed;
        writer->stream.avail_out = sizeof packed;
        deflate(&writer->stream, flush);
        emit(writer, packed, sizeof packed - writer->stream.avail_out);
    } while (writer->stream.avail_out == 0 && !writer->failed);
}

Checkpoint *checkpoint_writer(FILE *file, const CheckpointLabel *label, Status *status)
{
    Checkpoint *writer = array_new(1, sizeof *writer, "checkpoints", status);
    if (!writer)
        return NULL;
    /* Doubles hold few repeated strings, and searching for them would take most of the time. */
    if (deflateInit2(&writer->stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, 8, Z_RLE) != Z_OK) {
        status_set(status, ERROR_HOST, "no memory to compress a checkpoint");
        free(writer);
        return NULL;
    }
    writer->file = file;

    unsigned char header[CHECKPOINT_HEADER_SIZE] = {0};
    memcpy(header, magic, sizeof magic);
    store_little(header + VERSION_AT, CHECKPOINT_VERSION, 4);
    store_little(header + REVISION_AT, label->physics_revision, 4);
    store_little(header + IDENTITY_AT, label->identity.value, 8);
    memcpy(header + PROGRAM_AT, label->program, strlen(label->program));
    emit(writer, header, sizeof header);
    return writer;
}

bool checkpoint_end_writing(Checkpoint *writer, Status *status)
{
    unsigned char checksum[CHECKSUM_SIZE];
    compress_bytes(writer, "", 1, Z_FINISH);
    store_little(checksum, writer->crc, sizeof checksum);
    emit(writer, checksum, sizeof checksum);
    return checkpoint_ok(writer, status);
}

static void write_head(Checkpoint *writer, const char *name, char type, size_t count)
{
    unsigned char head[UCHAR_MAX + 2 + VALUE_SIZE];
    const size_t length = size_min(strlen(name), UCHAR_MAX);

    head[0] = (unsigned char)length;
    memcpy(head + 1, name, length);
    head[1 + length] = (unsigned char)type;
    store_little(head + 2 + length, count, VALUE_SIZE);
    compress_bytes(writer, head, 2 + length + VALUE_SIZE, Z_NO_FLUSH);
}

/* Reading */

CheckpointCondition checkpoint_read_header(const void *bytes, size_t size, CheckpointLabel *label)
{
    const unsigned char *header = bytes;
    if (size > 0 && memcmp(header, magic, size_min(size, sizeof magic)) != 0)
        return CHECKPOINT_UNKNOWN;
    const uint64_t version = size >= REVISION_AT ? load_little(header + VERSION_AT, 4) : 0;
    if (version > CHECKPOINT_VERSION)
        return CHECKPOINT_NEWER;
    if (version == 0 || size < CHECKPOINT_HEADER_SIZE)
        return CHECKPOINT_DAMAGED;

    *label = (CheckpointLabel){.physics_revision = (uint32_t)load_little(header + REVISION_AT, 4),
                               .identity = {load_little(header + IDENTITY_AT, 8)}};
    memcpy(label->program, header + PROGRAM_AT, CHECKPOINT_PROGRAM_SIZE);
    return CHECKPOINT_SOUND;
}

CheckpointCondition checkpoint_examine(const void *bytes, size_t size, CheckpointLabel *label)
{
    const CheckpointCondition condition = checkpoint_read_header(bytes, size, label);
    if (condition != CHECKPOINT_SOUND)
        return condition;
    const size_t covered = size - CHECKSUM_SIZE;
    const bool intact = covered > CHECKPOINT_HEADER_SIZE &&
                        crc32_z(0, bytes, covered) == load_little((const unsigned char *)bytes + covered, 4);
    return intact ? CHECKPOINT_SOUND : CHECKPOINT_DAMAGED;
}

Checkpoint *checkpoint_reader(const void *bytes, size_t size, Status *status)
{
    Checkpoint *reader = array_new(1, sizeof *reader, "checkpoints", status);
    if (!reader)
        return NULL;
    if (inflateInit(&reader->stream) != Z_OK) {
        status_set(status, ERROR_HOST, "no memory to unpack a checkpoint");
        free(reader);
        return NULL;
    }
    if (size > CHECKPOINT_HEADER_SIZE + CHECKSUM_SIZE) {
        reader->stream.next_in = (const unsigned char *)bytes + CHECKPOINT_HEADER_SIZE;
        reader->unread = size - CHECKPOINT_HEADER_SIZE - CHECKSUM_SIZE;
        checkpoint_read_header(bytes, size, &reader->label);
    }
    return reader;
}

const CheckpointLabel *checkpoint_label(const Checkpoint *reader)
{
    return &reader->label;
}

static bool unpack(Checkpoint *reader, void *bytes, size_t size)
{
    z_stream *stream = &reader->stream;
    stream->next_out = bytes;
    stream->avail_out = (uInt)size;
    while (stream->avail_out > 0 && !reader->failed) {
        if (stream->avail_in == 0) {
            stream->avail_in = (uInt)size_min(reader->unread, UINT_MAX);
            reader->unread -= stream->avail_in;
        }
        const int outcome = inflate(stream, Z_NO_FLUSH);
        if (outcome != Z_OK && (outcome != Z_STREAM_END || stream->avail_out > 0))
            checkpoint_reject(reader, "its fields cannot be unpacked");
    }
    return !reader->failed;
}

static bool read_head(Checkpoint *reader, FieldHead *head)
{
    unsigned char length = 0, count[VALUE_SIZE] = {0};
    *head = (FieldHead){0};
    if (unpack(reader, &length, 1) && length > 0 && unpack(reader, head->name, length) &&
        unpack(reader, &head->type, 1) && unpack(reader, count, sizeof count))
        head->count = load_little(count, sizeof count);
    return !reader->failed;
}

static bool next_is(Checkpoint *reader, const char *name)
{
    if (!reader->has_next)
        reader->has_next = read_head(reader, &reader->next);
    return reader->has_next && strcmp(reader->next.name, name) == 0;
}

bool checkpoint_has(Checkpoint *checkpoint, const char *name, bool in_use)
{
    return checkpoint_is_reading(checkpoint) ? next_is(checkpoint, name) : in_use;
}

static void expect_head(Checkpoint *reader, const char *name, char type, size_t count)
{
    const bool is_there = next_is(reader, name);
    const FieldHead head = reader->next;
    reader->has_next = false;
    if (reader->failed)
        return;
    if (!is_there || head.type != type)
        checkpoint_reject(reader, "it lacks the field '%s'", name);
    else if (head.count != count)
        checkpoint_reject(reader, "its field '%s' has %" PRIu64 " values, not %zu", name, head.count, count);
}

static void list_field(FILE *listing, const FieldHead *head, uint64_t last)
{
    fprintf(listing, "%-24s", head->name);
    if (head->count != 1)
        fprintf(listing, "%" PRIu64 " %s\n", head->count, head->type == TYPE_DOUBLE ? "reals" : "integers");
    else if (head->type == TYPE_DOUBLE)
        fprintf(listing, "= %.17g\n", double_from_bits(last));
    else
        fprintf(listing, "= %" PRIu64 "\n", last);
}

bool checkpoint_list(Checkpoint *reader, FILE *listing, Status *status)
{
    FieldHead head;
    while (read_head(reader, &head) && head.name[0]) {
        unsigned char batch[BATCH * VALUE_SIZE] = {0};
        if (head.type != TYPE_INTEGER && head.type != TYPE_DOUBLE)
            checkpoint_reject(reader, "a field has an unknown type");
        for (uint64_t left = head.count; left > 0 && !reader->failed; left -= size_min(left, BATCH))
            unpack(reader, batch, size_min(left, BATCH) * VALUE_SIZE);
        if (listing && !reader->failed)
            list_field(listing, &head, load_little(batch, VALUE_SIZE));
    }
    return checkpoint_ok(reader, status);
}

/* Fields, in either direction */

typedef struct {
    unsigned char *first;
    size_t width, stride;
} Layout;

static unsigned char *value_at(Layout layout, size_t index)
{
    return layout.first + index / layout.width * layout.stride + index % layout.width * VALUE_SIZE;
}

static void transfer(Checkpoint *checkpoint, const char *name, char type, Layout layout, size_t count)
{
    const bool reading = checkpoint_is_reading(checkpoint);
    if (!checkpoint->failed)
        (reading ? expect_head : write_head)(checkpoint, name, type, count);

    for (size_t first = 0; first < count && !checkpoint->failed; first += BATCH) {
        unsigned char batch[BATCH * VALUE_SIZE];
        const size_t size = size_min(BATCH, count - first);
        uint64_t value;

        if (reading && !unpack(checkpoint, batch, size * VALUE_SIZE))
            return;
        for (size_t i = 0; i < size; i++) {
            if (reading) {
                value = load_little(batch + i * VALUE_SIZE, VALUE_SIZE);
                memcpy(value_at(layout, first + i), &value, VALUE_SIZE);
            } else {
                memcpy(&value, value_at(layout, first + i), VALUE_SIZE);
                store_little(batch + i * VALUE_SIZE, value, VALUE_SIZE);
            }
        }
        if (!reading)
            compress_bytes(checkpoint, batch, size * VALUE_SIZE, Z_NO_FLUSH);
    }
}

void checkpoint_strided(Checkpoint *checkpoint, const char *name, void *first, size_t width, size_t count,
                        size_t stride)
{
    transfer(checkpoint, name, TYPE_DOUBLE, (Layout){first, width, stride}, width * count);
}

void checkpoint_doubles(Checkpoint *checkpoint, const char *name, double *values, size_t count)
{
    checkpoint_strided(checkpoint, name, values, 1, count, sizeof *values);
}

void checkpoint_growing_list(Checkpoint *checkpoint, const char *name, double *values, size_t count)
{
    if (checkpoint_is_reading(checkpoint) && next_is(checkpoint, name))
        while (count > checkpoint->next.count)
            values[--count] = 0;
    checkpoint_doubles(checkpoint, name, values, count);
}

void checkpoint_integers(Checkpoint *checkpoint, const char *name, uint64_t *values, size_t count)
{
    transfer(checkpoint, name, TYPE_INTEGER, (Layout){(unsigned char *)values, 1, sizeof *values}, count);
}

void checkpoint_double(Checkpoint *checkpoint, const char *name, double *value)
{
    checkpoint_doubles(checkpoint, name, value, 1);
}

void checkpoint_integer(Checkpoint *checkpoint, const char *name, uint64_t *value)
{
    checkpoint_integers(checkpoint, name, value, 1);
}

void checkpoint_size(Checkpoint *checkpoint, const char *name, size_t *value, size_t most)
{
    uint64_t stored = *value;
    checkpoint_integer(checkpoint, name, &stored);
    if (stored > most)
        checkpoint_reject(checkpoint, "its field '%s' is %" PRIu64 ", more than %zu", name, stored, most);
    if (!checkpoint->failed)
        *value = (size_t)stored;
}

void checkpoint_bool(Checkpoint *checkpoint, const char *name, bool *value)
{
    size_t stored = *value;
    checkpoint_size(checkpoint, name, &stored, 1);
    *value = stored;
}
