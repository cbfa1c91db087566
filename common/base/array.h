/* Arrays: their length, and allocation whose size cannot overflow. */
#ifndef COMMON_BASE_ARRAY_H
#define COMMON_BASE_ARRAY_H

#include <stddef.h>

#include "common/base/status.h"

/* Up to `capacity` numbers, held in place. */
#define NUMBER_ARRAY(capacity)                                                                                         \
    struct {                                                                                                           \
        size_t count;                                                                                                  \
        double items[capacity];                                                                                        \
    }

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Zeroed memory for `count` items, aligned for any vector, to be released with free. It is never NULL for a
 * count of 0. On failure it is NULL, and the status says that there is no memory for that many `what`. */
void *array_new(size_t count, size_t item_size, const char *what, Status *status);

/* `items` (which may be NULL), moved if need be so that it holds at least `count`; `*capacity` is updated.
 * On failure it is NULL and `items` is untouched. New items are not zeroed, and only malloc's alignment holds. */
void *array_grow(void *items, size_t *capacity, size_t count, size_t item_size, const char *what, Status *status);

static inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* How many pieces of that size cover `count`. */
static inline size_t pieces_of(size_t count, size_t piece)
{
    return count / piece + (count % piece != 0);
}

#endif
