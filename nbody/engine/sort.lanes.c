/* A parallel sample sort of the bodies along the curve. */
#include "common/array.h"
#include "nbody/engine/lanes.h"
#include "nbody/engine/tree.h"

enum { BUCKET_BODIES = 256, CHUNK_BODIES = 1024 };

typedef struct {
    Tree *tree;
    Curve curve;
    size_t chunk;
    uint32_t bucket_count; /* a power of two */
    Key splitters[MAX_BUCKETS];
    uint32_t starts[MAX_BUCKETS + 1];
} Sort;

/* Merges the two halves of `from`, the first of count / 2 keys, from both ends at once: that makes two independent
 * chains of comparisons, and neither can run off its half. */
static void merge_halves(Curve curve, const Key *from, Key *to, size_t count)
{
    const Key *left = from, *right = from + count / 2, *left_end = right - 1, *right_end = from + count - 1;
    Key *to_end = to + count - 1;
    for (size_t i = 0; i < count / 2; i++) {
        const size_t right_first = key_precedes(curve, *right, *left);
        *to++ = left[(right - left) & -(ptrdiff_t)right_first];
        right += right_first;
        left += 1 - right_first;

        const size_t left_last = key_precedes(curve, *right_end, *left_end);
        *to_end-- = right_end[(left_end - right_end) & -(ptrdiff_t)left_last];
        left_end -= left_last;
        right_end -= 1 - left_last;
    }
    if (count % 2)
        *to = left <= left_end ? *left : *right;
}

/* Both arrays hold the same keys on entry; `keys` ends sorted. */
static void merge_sort(Curve curve, Key *keys, Key *copy, size_t count)
{
    const size_t half = count / 2;
    if (half > 1)
        merge_sort(curve, copy, keys, half);
    if (count - half > 1)
        merge_sort(curve, copy + half, keys + half, count - half);
    merge_halves(curve, copy, keys, count);
}

/* The bodies are still in the last step's order, so evenly spaced ones are a good sample. */
static void choose_splitters(Sort *sort)
{
    Key samples[MAX_BUCKETS * SAMPLES_PER_BUCKET], copy[MAX_BUCKETS * SAMPLES_PER_BUCKET];
    const size_t count = sort->bucket_count * SAMPLES_PER_BUCKET;
    for (size_t i = 0; i < count; i++)
        samples[i] = copy[i] = curve_key(sort->curve, (uint32_t)(i * sort->tree->rule.count / count));
    merge_sort(sort->curve, samples, copy, count);
    for (size_t i = 0; i < sort->bucket_count; i++)
        sort->splitters[i] = samples[i * SAMPLES_PER_BUCKET];
}

static void tally_chunk(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    const Sort *sort = context;
    const Curve curve = sort->curve;
    Key *keys = sort->tree->spare_keys;
    uint8_t *buckets = sort->tree->buckets;
    uint32_t *tally = sort->tree->tallies[first / sort->chunk];
    memset(tally, 0, sort->bucket_count * sizeof *tally);
    for (uint32_t i = (uint32_t)first; i < end; i += LANES) {
        const Octants octants = octants_of(load_positions(curve.points, i, (uint32_t)end), curve.side);
        for (uint32_t lane = 0; lane < LANES && i + lane < end; lane++)
            keys[i + lane] = key_in_lane(octants, (int)lane, curve.points[i + lane].mass, i + lane);
    }
    for (size_t i = first; i < end; i++) {
        uint32_t bucket = 0;
        for (uint32_t stride = sort->bucket_count / 2; stride > 0; stride /= 2)
            bucket += stride & -(uint32_t)(sort->splitters[bucket + stride].high <= keys[i].high);
        buckets[i] = (uint8_t)bucket;
        tally[bucket]++;
    }
}

/* Turns each chunk's tallies into the places where its keys go. */
static void place_chunks(Sort *sort)
{
    const size_t chunks = pieces_of(sort->tree->rule.count, sort->chunk);
    uint32_t place = 0;
    for (uint32_t bucket = 0; bucket < sort->bucket_count; bucket++) {
        sort->starts[bucket] = place;
        for (size_t chunk = 0; chunk < chunks; chunk++) {
            const uint32_t tally = sort->tree->tallies[chunk][bucket];
            sort->tree->tallies[chunk][bucket] = place;
            place += tally;
        }
    }
    sort->starts[sort->bucket_count] = place;
}

static void deal_chunk(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    const Sort *sort = context;
    const Tree tree = *sort->tree;
    uint32_t *places = tree.tallies[first / sort->chunk];
    for (size_t i = first; i < end; i++)
        tree.keys[places[tree.buckets[i]]++] = tree.spare_keys[i];
}

static void sort_bucket(void *context, size_t bucket, size_t next, unsigned worker)
{
    (void)worker;
    const Sort *sort = context;
    const Tree tree = *sort->tree;
    const size_t first = sort->starts[bucket], end = sort->starts[next];
    if (end - first > 1) {
        memcpy(tree.spare_keys + first, tree.keys + first, (end - first) * sizeof(Key));
        merge_sort(sort->curve, tree.keys + first, tree.spare_keys + first, end - first);
    }
    for (size_t i = first; i < end; i++) {
        tree.points[i] = tree.unsorted_points[key_index(tree.keys[i])];
        tree.motions[i] = tree.unsorted_motions[key_index(tree.keys[i])];
    }
}

static void sort_bodies(Tree *tree, Pool *pool)
{
    const size_t count = tree->rule.count;
    Sort sort = {.tree = tree,
                 .curve = {tree->unsorted_points, tree->unsorted_motions, tree->side},
                 .chunk = size_max(CHUNK_BODIES, pieces_of(count, MAX_CHUNKS)),
                 .bucket_count = 1};
    while (sort.bucket_count < MAX_BUCKETS && 2 * BUCKET_BODIES * sort.bucket_count <= count)
        sort.bucket_count *= 2;
    if (sort.bucket_count > 1)
        choose_splitters(&sort);
    pool_for(pool, count, sort.chunk, tally_chunk, &sort);
    place_chunks(&sort);
    pool_for(pool, count, sort.chunk, deal_chunk, &sort);
    pool_for(pool, sort.bucket_count, 1, sort_bucket, &sort);
}

const TreeSorter LANES_NAME(tree_sorter) = {sort_bodies};
