/* The memory of one Lua state. Small blocks of a size lie together in slabs, so that the collector, which walks
 * every body again and again, finds them in order. Private to common/lua. */
#ifndef COMMON_LUA_HEAP_H
#define COMMON_LUA_HEAP_H

#include <stddef.h>
#include <stdint.h>

enum { HEAP_GRAIN = 8, HEAP_LARGEST_SMALL = 256 };

typedef struct HeapLink HeapLink;

typedef struct {
    HeapLink *free;
    char *fresh; /* the unused end of its latest slab */
    size_t fresh_size;
} HeapClass;

/* Start one as {0}. */
typedef struct {
    HeapClass classes[HEAP_LARGEST_SMALL / HEAP_GRAIN];
    HeapLink *slabs;
    uint64_t live;     /* the bytes that were asked for */
    uint64_t reserved; /* and those taken from malloc; slabs are kept to the end */
} Heap;

/* As Lua's allocator: a size of 0 frees, and shrinking never fails. Blocks have a double's alignment. */
void *heap_resize(Heap *heap, void *block, size_t old_size, size_t size);

/* After every block has been freed. */
void heap_release(Heap *heap);

#endif
