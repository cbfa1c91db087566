/* The file that holds a captured launch, and the patterns that pick launches. */
#include "common/cl/capture.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/cl/archive.h"

static const char kind[] = "Halostream captured launch 1\n";

bool capture_write(const Capture *capture, const char *path, Status *status)
{
    ArchiveWriter writer;
    if (!archive_create(&writer, path, kind, status))
        return false;
    archive_put_text(&writer, capture->device);
    archive_put_text(&writer, capture->driver);
    archive_put_text(&writer, capture->recipe.name);
    archive_put_text(&writer, capture->recipe.source);
    archive_put_text(&writer, capture->recipe.defines);
    archive_put_number(&writer, capture->recipe.group_size);
    archive_put_number(&writer, capture->recipe.variant_vendor);
    archive_put_text(&writer, capture->recipe.variant_defines);
    archive_put_text(&writer, capture->kernel);
    archive_put_number(&writer, capture->offset);
    archive_put_number(&writer, capture->items);
    archive_put_number(&writer, capture->group_size);
    archive_put_number(&writer, capture->buffer_count);
    for (const CapturedBuffer *buffer = capture->buffers; buffer < capture->buffers + capture->buffer_count; buffer++) {
        archive_put_text(&writer, buffer->name);
        archive_put_number(&writer, buffer->item_size);
        archive_put_bytes(&writer, buffer->before, buffer->size);
        archive_put_bytes(&writer, buffer->after, buffer->size);
    }
    archive_put_number(&writer, capture->argument_count);
    for (size_t i = 0; i < capture->argument_count; i++) {
        const CapturedArgument *argument = &capture->arguments[i];
        archive_put_number(&writer, argument->kind);
        archive_put_number(&writer, argument->buffer);
        archive_put_bytes(&writer, argument->value, argument->size);
    }
    return archive_close(&writer, status);
}

static size_t get_within(ArchiveReader *reader, size_t least, size_t most)
{
    const uint64_t number = archive_get_number(reader);
    reader->damaged |= number < least || number > most;
    return reader->damaged ? least : (size_t)number;
}

static void parse_buffer(ArchiveReader *reader, CapturedBuffer *buffer)
{
    size_t size_after = 0;
    buffer->name = archive_get_text(reader);
    buffer->item_size = get_within(reader, 1, SIZE_MAX);
    buffer->before = archive_get_bytes(reader, &buffer->size);
    buffer->after = archive_get_bytes(reader, &size_after);
    reader->damaged |= size_after != buffer->size || buffer->size % buffer->item_size != 0;
}

static void parse_argument(ArchiveReader *reader, size_t buffer_count, CapturedArgument *argument)
{
    argument->kind = (ArgumentKind)get_within(reader, ARGUMENT_VALUE, ARGUMENT_IN_OUT);
    argument->buffer = get_within(reader, 0, CAPTURE_NO_BUFFER);
    argument->value = archive_get_bytes(reader, &argument->size);
    reader->damaged |= argument->buffer >= buffer_count && argument->buffer != CAPTURE_NO_BUFFER;
    reader->damaged |= (argument->kind == ARGUMENT_VALUE) != (argument->size > 0);
}

bool capture_parse(Capture *capture, const void *bytes, size_t size, Status *status)
{
    enum { LARGEST_GROUP = 1 << 16 };
    ArchiveReader reader;
    if (!archive_open(&reader, bytes, size, kind, status))
        return false;
    *capture = (Capture){0};
    capture->device = archive_get_text(&reader);
    capture->driver = archive_get_text(&reader);
    capture->recipe.name = archive_get_text(&reader);
    capture->recipe.source = archive_get_text(&reader);
    capture->recipe.defines = archive_get_text(&reader);
    capture->recipe.group_size = get_within(&reader, 1, LARGEST_GROUP);
    capture->recipe.variant_vendor = (DeviceVendor)get_within(&reader, VENDOR_OTHER, VENDOR_APPLE);
    capture->recipe.variant_defines = archive_get_text(&reader);
    capture->kernel = archive_get_text(&reader);
    capture->offset = get_within(&reader, 0, SIZE_MAX / 2);
    capture->items = get_within(&reader, 1, SIZE_MAX / 2);
    capture->group_size = get_within(&reader, 1, LARGEST_GROUP);
    capture->buffer_count = get_within(&reader, 0, DEVICE_MAX_ARGUMENTS);
    for (size_t i = 0; i < capture->buffer_count; i++)
        parse_buffer(&reader, &capture->buffers[i]);
    capture->argument_count = get_within(&reader, 0, DEVICE_MAX_ARGUMENTS);
    for (size_t i = 0; i < capture->argument_count; i++)
        parse_argument(&reader, capture->buffer_count, &capture->arguments[i]);
    if (reader.damaged || reader.at != reader.end || capture->items % capture->group_size != 0)
        return fail(status, "its contents do not describe a launch");
    return true;
}

/* ---- Patterns ---- */

typedef struct {
    const char *kernel;
    size_t length;
    uint64_t first, last;
} PatternItem;

static const char *parse_launch_number(const char *text, uint64_t *number)
{
    char *end = NULL;
    if (!isdigit((unsigned char)*text))
        return NULL;
    *number = strtoull(text, &end, 10);
    return *number > 0 ? end : NULL;
}

/* Returns where the next item starts, or NULL if this one is malformed. */
static const char *parse_item(const char *text, PatternItem *item)
{
    *item = (PatternItem){.kernel = text, .length = strcspn(text, ":,"), .first = 1};
    text += item->length;
    if (*text == ':')
        text = parse_launch_number(text + 1, &item->first);
    item->last = item->first;
    if (text && *text == '-')
        text = parse_launch_number(text + 1, &item->last);
    if (!text || item->length == 0 || item->last < item->first)
        return NULL;
    return *text == '\0' ? text : *text == ',' && text[1] ? text + 1 : NULL;
}

bool capture_pattern_check(const char *pattern, Status *status)
{
    PatternItem item;
    for (const char *text = pattern; text && (text = parse_item(text, &item));)
        if (*text == '\0')
            return true;
    return !pattern || fail(status, "'%s' is not a list of launches, such as 'walk:3-5,sort' or '*:100'", pattern);
}

bool capture_pattern_wants(const char *pattern, const char *kernel, uint64_t launch)
{
    PatternItem item;
    for (const char *text = pattern ? pattern : "*"; (text = parse_item(text, &item));) {
        const bool named = item.length == strlen(kernel) && memcmp(item.kernel, kernel, item.length) == 0;
        if ((named || (item.length == 1 && *item.kernel == '*')) && launch >= item.first && launch <= item.last)
            return true;
    }
    return false;
}
