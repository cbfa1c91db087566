#include "common/text/text.h"

#define ZLIB_CONST
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "common/base/array.h"
#include "common/base/input.h"
#include "common/base/system.h"
#include "common/text/span.h"

enum {
    CHUNK = 1 << 16,
    LARGE = 1 << 24,
    SPARE = 2, /* for a last LF and the NUL */
    GZIP_WINDOW = MAX_WBITS + 16,
    DOS_END_OF_FILE = 0x1a,
};

/* A file's bytes on their way to becoming text. */
typedef struct {
    const char *name;
    uint64_t limit;
    char *data;
    size_t size, capacity;
} Buffer;

typedef struct {
    const char *bytes;
    size_t length;
    const char *meaning;
} Signature;

/* clang-format off */
#define SIGNATURE(bytes, meaning) {bytes, sizeof(bytes) - 1, meaning}
/* clang-format on */

static const Signature gzip = SIGNATURE("\x1f\x8b", "gzip");
static const Signature utf8_mark = SIGNATURE("\xef\xbb\xbf", "UTF-8");
static const Signature wide_marks[] = {
    SIGNATURE("\xff\xfe\0\0", "UTF-32LE"),
    SIGNATURE("\0\0\xfe\xff", "UTF-32BE"),
    SIGNATURE("\xff\xfe", "UTF-16LE"),
    SIGNATURE("\xfe\xff", "UTF-16BE"),
};
static const Signature foreign[] = {
    SIGNATURE("PK\3\4", "a zip archive or a spreadsheet"),
    SIGNATURE("\xd0\xcf\x11\xe0", "a spreadsheet"),
    SIGNATURE("\xfd\x37zXZ", "an xz archive"),
    SIGNATURE("BZh9", "a bzip2 archive"),
    SIGNATURE("\x28\xb5\x2f\xfd", "a zstd archive"),
    SIGNATURE("SIMPLE  =                    T", "a FITS file"),
    SIGNATURE("\x89HDF", "an HDF5 file"),
    SIGNATURE("\x93NUMPY", "a NumPy array"),
    SIGNATURE("PAR1\x15", "a Parquet file"),
    SIGNATURE("\x1bLua", "Lua byte code"),
};

static const Signature *find_signature(const Buffer *buffer, const Signature *signatures, size_t count)
{
    for (const Signature *signature = signatures; signature < signatures + count; signature++)
        if (buffer->size >= signature->length && memcmp(buffer->data, signature->bytes, signature->length) == 0)
            return signature;
    return NULL;
}

/* An allocation that the machine cannot honour may still succeed, and get the process killed later. */
static uint64_t most_in_memory(void)
{
    return size_max(LARGE, system_physical_memory() / 3 * 2);
}

static bool within_limit(const Buffer *buffer, uint64_t size, Status *status)
{
    if (size > LARGE && size <= buffer->limit && size > most_in_memory())
        return fail(status, "%s: too large to read with %.0f MiB of memory", buffer->name,
                    (double)system_physical_memory() / (1 << 20));
    return size <= buffer->limit || fail(status, "%s: found more than %.0f MiB, which is the limit for this file",
                                         buffer->name, (double)buffer->limit / (1 << 20));
}

static bool make_room(Buffer *buffer, size_t more, Status *status)
{
    if (!within_limit(buffer, buffer->size, status))
        return false;
    char *grown = array_grow(buffer->data, &buffer->capacity, buffer->size + more + SPARE, 1, "bytes", status);
    if (!grown)
        return fail_within(status, "%s", buffer->name);
    buffer->data = grown;
    return true;
}

/* Not gzread, which stops with no error at anything after a member that does not start another. It would lose the rest
 * of a file that is padded, damaged or cut short there. */
static bool inflate_all(z_stream *stream, const Buffer *packed, Buffer *plain, Status *status)
{
    const Bytef *end = (const Bytef *)packed->data + packed->size;
    stream->next_in = (const Bytef *)packed->data;
    for (;;) {
        if (!make_room(plain, CHUNK, status))
            return false;
        stream->avail_in = (uInt)size_min((size_t)(end - stream->next_in), CHUNK);
        stream->next_out = (Bytef *)plain->data + plain->size;
        stream->avail_out = CHUNK;
        const int outcome = inflate(stream, Z_NO_FLUSH);
        plain->size += CHUNK - stream->avail_out;
        if (outcome == Z_STREAM_END) {
            while (stream->next_in < end && *stream->next_in == 0) /* padding, which gzip allows */
                stream->next_in++;
            if (stream->next_in == end)
                return true;
            inflateReset(stream); /* files that were joined, or packed in blocks, have further members */
        } else if (outcome != Z_OK) {
            return fail(status, "%s: found damaged gzip data (%s)", plain->name,
                        stream->msg ? stream->msg : "it ends too soon");
        }
    }
}

static bool unpack(Buffer *buffer, Status *status)
{
    if (!find_signature(buffer, &gzip, 1))
        return true;
    z_stream stream = {0};
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return fail_with(status, ERROR_HOST, "%s: not enough memory to unpack it", buffer->name);
    Buffer plain = {.name = buffer->name, .limit = buffer->limit};
    const bool ok = inflate_all(&stream, buffer, &plain, status);
    inflateEnd(&stream);
    free(buffer->data);
    *buffer = plain;
    return ok;
}

/* NULL for the encodings in which ASCII stands for itself. Without a mark, the first character is taken for ASCII. */
static const char *wide_encoding(const Buffer *buffer)
{
    const Signature *mark = find_signature(buffer, wide_marks, COUNT_OF(wide_marks));
    if (mark)
        return mark->meaning;
    if (buffer->size < 2 || buffer->size % 2 != 0 || !buffer->data[0] == !buffer->data[1])
        return NULL;
    return buffer->data[0] ? "UTF-16LE" : "UTF-16BE";
}

static bool decode(Buffer *buffer, Status *status)
{
    const char *encoding = wide_encoding(buffer);
    if (!encoding)
        return true;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return fail(status, "%s: found %s, which this system cannot convert; expected UTF-8", buffer->name, encoding);

    Buffer narrow = {.name = buffer->name, .limit = buffer->limit};
    char *in = buffer->data;
    size_t in_left = buffer->size;
    bool ok = true;
    while (ok && in_left > 0 && (ok = make_room(&narrow, CHUNK, status))) {
        char *out = narrow.data + narrow.size;
        size_t out_left = CHUNK;
        if (iconv(converter, &in, &in_left, &out, &out_left) == (size_t)-1 && errno != E2BIG)
            ok = fail(status, "%s: found damaged %s at byte %zu, expected text", buffer->name, encoding,
                      buffer->size - in_left);
        narrow.size += CHUNK - out_left;
    }
    iconv_close(converter);
    free(buffer->data);
    *buffer = narrow;
    return ok;
}

static void normalise(Buffer *buffer)
{
    char *out = buffer->data;
    const char *in = out, *end = in + buffer->size;
    if (find_signature(buffer, &utf8_mark, 1))
        in += utf8_mark.length;
    if (in < end && end[-1] == DOS_END_OF_FILE)
        end--;
    while (in < end) {
        const char *stop = memchr(in, '\r', (size_t)(end - in));
        const size_t length = (size_t)((stop ? stop : end) - in);
        if (out != in)
            memmove(out, in, length);
        out += length;
        in += length;
        if (stop) {
            *out++ = '\n';
            in += stop + 1 < end && stop[1] == '\n' ? 2 : 1;
        }
    }
    if (out > buffer->data && out[-1] != '\n')
        *out++ = '\n';
    *out = '\0';
    buffer->size = (size_t)(out - buffer->data);
}

static bool check_is_text(const Buffer *buffer, Status *status)
{
    const char *nul = memchr(buffer->data, '\0', buffer->size);
    if (nul) {
        size_t line = 1;
        for (const char *c = buffer->data; c < nul; c++)
            line += *c == '\n';
        return fail(status, "%s:%zu: found binary data, expected text", buffer->name, line);
    }
    if (span_empty(span_trim((Span){buffer->data, buffer->data + buffer->size})))
        return fail(status, "%s: found an empty file, expected data", buffer->name);
    return true;
}

/* Other markup passes, because a task's web page serves as a reference. */
static bool check_not_markup(const Buffer *buffer, Status *status)
{
    Span start = span_trim((Span){buffer->data, buffer->data + buffer->size});
    if (span_take(&start, "<soft_link>")) {
        const Span target = {start.start, start.start + strcspn(start.start, "<\n")};
        return fail(status, "%s: found a BOINC link to %s, expected that file itself", buffer->name,
                    span_show(target).text);
    }
    if (span_take(&start, "<") && strstr(buffer->data, "<VOTABLE"))
        return fail(status, "%s: found a VOTable (astropy and TOPCAT can save it as ECSV), expected plain text",
                    buffer->name);
    return true;
}

static bool become_text(Text *out, Buffer *buffer, Status *status)
{
    if (!unpack(buffer, status))
        return false;
    const Signature *kind = find_signature(buffer, foreign, COUNT_OF(foreign));
    if (kind)
        return fail(status, "%s: found %s, expected text (plain or gzipped)", buffer->name, kind->meaning);
    if (!decode(buffer, status) || !make_room(buffer, 0, status))
        return false;
    normalise(buffer);
    if (!check_is_text(buffer, status) || !check_not_markup(buffer, status))
        return false;
    char *name = array_new(strlen(buffer->name) + 1, 1, "bytes of a file's name", status);
    if (!name)
        return false;
    *out = (Text){.name = strcpy(name, buffer->name), .data = buffer->data, .size = buffer->size};
    buffer->data = NULL;
    return true;
}

bool text_load(Text *out, const char *path, uint64_t limit, Status *status)
{
    *out = (Text){0};
    Buffer buffer = {.name = path, .limit = limit};
    if (!within_limit(&buffer, system_file_size(path), status)) /* what is too large is refused unread */
        return false;
    Contents file;
    if (!input_read(path, size_min(limit, most_in_memory()) + 1, &file, status))
        return false;
    buffer = (Buffer){path, limit, file.bytes, file.size, file.capacity};
    const bool ok = within_limit(&buffer, file.size, status) && become_text(out, &buffer, status);
    free(buffer.data);
    return ok;
}

bool text_from_bytes(Text *out, const char *name, const void *bytes, size_t size, uint64_t limit, Status *status)
{
    *out = (Text){0};
    Buffer buffer = {.name = name, .limit = limit};
    if (!within_limit(&buffer, size, status) || !make_room(&buffer, size, status))
        return false;
    if (size > 0)
        memcpy(buffer.data, bytes, size);
    buffer.size = size;
    const bool ok = become_text(out, &buffer, status);
    free(buffer.data);
    return ok;
}

void text_free(Text *text)
{
    free(text->name);
    free(text->data);
    *text = (Text){0};
}
