/* A parallel sample sort of the bodies into Morton order, with a radix sort in each bucket. */
#include "common/base/array.h"
#include "nbody/engine/cpu/lanes.h"
#include "nbody/engine/tree.h"

enum { BUCKET_BODIES = 256, CHUNK_BODIES = 1024, SEARCHES = 8, FEW_KEYS = 32, MOST_DIGIT_BITS = 11 };

typedef struct {
    Tree *tree;
    Morton morton;
    size_t chunk;
    uint32_t bucket_count;           /* a power of two */
    uint64_t splitters[MAX_BUCKETS]; /* the least `high` of each bucket */
    uint32_t starts[MAX_BUCKETS + 1];
} Sort;

/* Merges the two halves of `from`, the first of count / 2 keys, from both ends at once: that makes two independent
 * chains of comparisons, and neither can run off its half. */
static void merge_halves(Morton morton, const MortonKey *from, MortonKey *to, size_t count)
{
    const MortonKey *left = from, *right = from + count / 2, *left_end = right - 1, *right_end = from + count - 1;
    MortonKey *to_end = to + count - 1;
    for (size_t i = 0; i < count / 2; i++) {
        const size_t right_first = key_precedes(morton, *right, *left);
        *to++ = left[(right - left) & -(ptrdiff_t)right_first];
        right += right_first;
        left += 1 - right_first;

        const size_t left_last = key_precedes(morton, *right_end, *left_end);
        *to_end-- = right_end[(left_end - right_end) & -(ptrdiff_t)left_last];
        left_end -= left_last;
        right_end -= 1 - left_last;
    }
    if (count % 2)
        *to = left <= left_end ? *left : *right;
}

/* Both arrays hold the same keys on entry; `keys` ends sorted. */
static void merge_sort(Morton morton, MortonKey *keys, MortonKey *copy, size_t count)
{
    const size_t half = count / 2;
    if (half > 1)
        merge_sort(morton, copy, keys, half);
    if (count - half > 1)
        merge_sort(morton, copy + half, keys + half, count - half);
    merge_halves(morton, copy, keys, count);
}

static int bit_length(uint64_t value)
{
    return 64 - leading_zeros(value | 1);
}

/* The leading bits of a key, among keys that start at `least`. */
typedef struct {
    uint64_t least;
    int shift;
} Prefix;

INLINE size_t prefix_of(Prefix prefix, MortonKey key)
{
    return (key.high - prefix.least) >> prefix.shift;
}

/* A radix sort by a prefix of two digits. */
static __attribute__((noinline)) void sort_by_prefix(Prefix prefix, int digit_bits, MortonKey *keys, MortonKey *spare,
                                                     size_t count)
{
    uint32_t lows[1 << MOST_DIGIT_BITS], highs[1 << MOST_DIGIT_BITS];
    const size_t digits = (size_t)1 << digit_bits;
    memset(lows, 0, digits * sizeof *lows);
    memset(highs, 0, digits * sizeof *highs);
    for (size_t i = 0; i < count; i++) {
        const size_t value = prefix_of(prefix, keys[i]);
        lows[value & (digits - 1)]++;
        highs[value >> digit_bits]++;
    }
    for (uint32_t digit = 0, low_place = 0, high_place = 0; digit < digits; digit++) {
        const uint32_t low_count = lows[digit], high_count = highs[digit];
        lows[digit] = low_place;
        highs[digit] = high_place;
        low_place += low_count;
        high_place += high_count;
    }
    for (size_t i = 0; i < count; i++)
        spare[lows[prefix_of(prefix, keys[i]) & (digits - 1)]++] = keys[i];
    for (size_t i = 0; i < count; i++)
        keys[highs[prefix_of(prefix, spare[i]) >> digit_bits]++] = spare[i];
}

/* There are many more prefixes than keys, so few keys tie on theirs. Those that do are sorted again. */
static void sort_keys(Morton morton, MortonKey *keys, MortonKey *spare, size_t count)
{
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = keys[i].high < least ? keys[i].high : least;
        most = keys[i].high > most ? keys[i].high : most;
    }
    if (count < FEW_KEYS || least == most) {
        memcpy(spare, keys, count * sizeof *keys);
        if (count > 1)
            merge_sort(morton, keys, spare, count);
        return;
    }
    const int wanted = bit_length(count) - 1, digit_bits = wanted < MOST_DIGIT_BITS ? wanted : MOST_DIGIT_BITS;
    const int excess = bit_length(most - least) - 2 * digit_bits;
    const Prefix prefix = {least, excess > 0 ? excess : 0};
    sort_by_prefix(prefix, digit_bits, keys, spare, count);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && prefix_of(prefix, keys[end]) == prefix_of(prefix, keys[first]))
            end++;
        if (end - first > 1)
            sort_keys(morton, keys + first, spare + first, end - first);
    }
}

/* The bodies are still in the last step's order, so evenly spaced ones are a good sample. */
static void choose_splitters(Sort *sort)
{
    MortonKey samples[MAX_BUCKETS * SAMPLES_PER_BUCKET], copy[MAX_BUCKETS * SAMPLES_PER_BUCKET];
    const size_t count = sort->bucket_count * SAMPLES_PER_BUCKET;
    for (size_t i = 0; i < count; i++)
        samples[i] = copy[i] = morton_key(sort->morton, (uint32_t)(i * sort->tree->rule.count / count));
    merge_sort(sort->morton, samples, copy, count);
    for (size_t i = 0; i < sort->bucket_count; i++)
        sort->splitters[i] = samples[i * SAMPLES_PER_BUCKET].high;
}

static void tally_chunk(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    const Sort *sort = context;
    const Morton morton = sort->morton;
    MortonKey *keys = sort->tree->spare_keys;
    uint8_t *buckets = sort->tree->buckets;
    uint32_t *tally = sort->tree->tallies[first / sort->chunk];
    memset(tally, 0, sort->bucket_count * sizeof *tally);
    for (uint32_t i = (uint32_t)first; i < end; i += LANES) {
        const Octants octants = octants_of(load_positions(morton.points, i, (uint32_t)end), morton.side);
        for (uint32_t lane = 0; lane < LANES && i + lane < end; lane++)
            keys[i + lane] = key_in_lane(octants, (int)lane, morton.points[i + lane].mass, i + lane);
    }
    /* Binary searches go on side by side, to overlap their loads. */
    for (size_t i = first; i < end; i += SEARCHES) {
        const size_t last = size_min(SEARCHES, end - i) - 1;
        uint64_t highs[SEARCHES];
        size_t found[SEARCHES] = {0};
        for (size_t k = 0; k < SEARCHES; k++)
            highs[k] = keys[i + size_min(k, last)].high;
        for (size_t stride = sort->bucket_count / 2; stride > 0; stride /= 2)
#pragma GCC unroll 8
            for (size_t k = 0; k < SEARCHES; k++)
                found[k] += stride & -(size_t)(sort->splitters[found[k] + stride] <= highs[k]);
        for (size_t k = 0; k <= last; k++) {
            buckets[i + k] = (uint8_t)found[k];
            tally[found[k]]++;
        }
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
    sort_keys(sort->morton, tree.keys + first, tree.spare_keys + first, end - first);
    for (size_t i = first; i < end; i++) {
        tree.points[i] = tree.unsorted_points[key_index(tree.keys[i])];
        tree.motions[i] = tree.unsorted_motions[key_index(tree.keys[i])];
    }
}

static void sort_bodies(Tree *tree, Pool *pool)
{
    const size_t count = tree->rule.count;
    Sort sort = {.tree = tree,
                 .morton = {tree->unsorted_points, tree->unsorted_motions, tree->side},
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
