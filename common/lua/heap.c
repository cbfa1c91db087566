#include "common/lua/heap.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"

enum { SLAB_SIZE = 16384 };

struct HeapLink {
    HeapLink *next;
};

static void link_into(HeapLink **list, void *block)
{
    HeapLink *link = block;
    link->next = *list;
    *list = link;
}

static void *take_small(Heap *heap, size_t size)
{
    const size_t grains = pieces_of(size, HEAP_GRAIN), rounded = grains * HEAP_GRAIN;
    HeapClass *class = &heap->classes[grains - 1];
    HeapLink *used_before = class->free;
    if (used_before) {
        class->free = used_before->next;
        return used_before;
    }
    if (class->fresh_size < rounded) {
        char *slab = malloc(SLAB_SIZE);
        if (!slab)
            return NULL;
        link_into(&heap->slabs, slab);
        heap->reserved += SLAB_SIZE;
        class->fresh = slab + HEAP_GRAIN;
        class->fresh_size = SLAB_SIZE - HEAP_GRAIN;
    }
    class->fresh += rounded;
    class->fresh_size -= rounded;
    return class->fresh - rounded;
}

static void give_back(Heap *heap, void *block, size_t size)
{
    if (size > HEAP_LARGEST_SMALL) {
        free(block);
        heap->reserved -= size;
    } else if (size > 0) {
        link_into(&heap->classes[pieces_of(size, HEAP_GRAIN) - 1].free, block);
    }
}

static void *move(Heap *heap, void *block, size_t old_size, size_t size)
{
    if (size > HEAP_LARGEST_SMALL && old_size > HEAP_LARGEST_SMALL) {
        void *moved = realloc(block, size);
        heap->reserved += moved ? (uint64_t)size - old_size : 0;
        return moved;
    }
    void *moved = size > HEAP_LARGEST_SMALL ? malloc(size) : take_small(heap, size);
    if (!moved)
        return NULL;
    heap->reserved += size > HEAP_LARGEST_SMALL ? size : 0;
    if (old_size > 0)
        memcpy(moved, block, size_min(old_size, size));
    give_back(heap, block, old_size);
    return moved;
}

void *heap_resize(Heap *heap, void *block, size_t old_size, size_t size)
{
    void *moved = NULL;
    if (size == 0)
        give_back(heap, block, old_size);
    else if (!(moved = move(heap, block, old_size, size)) && size > old_size)
        return NULL;
    heap->live += (uint64_t)size - old_size;
    return moved || size == 0 ? moved : block;
}

void heap_release(Heap *heap)
{
    while (heap->slabs) {
        HeapLink *slab = heap->slabs;
        heap->slabs = slab->next;
        free(slab);
    }
}
