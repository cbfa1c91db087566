#include "common/base/input.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/system.h"

enum { CHUNK = 1 << 16 };

static bool read_stream(FILE *file, const char *path, size_t most, Contents *contents, Status *status)
{
    /* A file of known size takes one allocation, with little to spare. */
    for (size_t more = (size_t)system_file_size(path) + CHUNK; !feof(file) && contents->size < most; more = CHUNK) {
        more = size_min(more, most - contents->size);
        char *grown = array_grow(contents->bytes, &contents->capacity, contents->size + more, 1, "bytes", status);
        if (!grown)
            return fail_within(status, "%s", path);
        contents->bytes = grown;
        contents->size += fread(grown + contents->size, 1, more, file);
        if (ferror(file))
            return errno == EISDIR ? fail(status, "%s: found a folder, expected a file", path)
                                   : fail(status, "cannot read %s: %s", path, strerror(errno));
    }
    return true;
}

bool input_read(const char *path, size_t most, Contents *contents, Status *status)
{
    *contents = (Contents){0};
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail(status, "cannot open %s: %s", path, strerror(errno));
    const bool ok = read_stream(file, path, most, contents, status);
    fclose(file);
    if (!ok) {
        free(contents->bytes);
        *contents = (Contents){0};
    }
    return ok;
}
