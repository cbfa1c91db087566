#include "common/base/array.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/system.h"

/* Engines jump about in their large arrays, and lose less to address translation with large pages. */
enum { ALIGNMENT = 128, LARGE_PAGE = 2 << 20 };

static bool fits(size_t count, size_t item_size)
{
    return count <= SIZE_MAX / 4 / item_size;
}

void *array_new(size_t count, size_t item_size, const char *what, Status *status)
{
    const size_t alignment = count * item_size < LARGE_PAGE / 2 ? ALIGNMENT : LARGE_PAGE;
    const size_t size = (count * item_size / alignment + 1) * alignment;
    void *items = fits(count, item_size) ? aligned_alloc(alignment, size) : NULL;
    if (!items) {
        fail_with(status, ERROR_HOST, "not enough memory for %zu %s", count, what);
        return NULL;
    }
    if (alignment == LARGE_PAGE)
        system_prefer_large_pages(items, size);
    return memset(items, 0, size);
}

void *array_grow(void *items, size_t *capacity, size_t count, size_t item_size, const char *what, Status *status)
{
    if (items && count <= *capacity)
        return items;
    const size_t wanted = size_max(size_max(count, 16), *capacity + *capacity / 2);
    void *grown = fits(wanted, item_size) ? realloc(items, wanted * item_size) : NULL;
    if (!grown) {
        fail_with(status, ERROR_HOST, "not enough memory for %zu %s", count, what);
        return NULL;
    }
    *capacity = wanted;
    return grown;
}
