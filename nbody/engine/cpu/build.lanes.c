/* Makes the blocks and the nodes from sorted bodies, on all threads. */
#include <stdatomic.h>

#include "kernels/nbody/cells.h"
#include "kernels/nbody/fast/terms.h"
#include "nbody/engine/tree.h"

enum { TASK_TIERS = 5, TASK_BODIES = 1 << 2 * TASK_TIERS, NODE_TASK_BODIES = 256, WINDOW = LEVEL_MARGIN };

typedef struct {
    Tree *tree;
    Builder builder;
    atomic_uint fault;
} Build;

static DarkMasses dark_masses_of(const Tree *tree)
{
    return (DarkMasses){tree->points, tree->motions, tree->dark_blocks, tree->rule.massive};
}

static void make_tier(Tree *tree, uint32_t tier, size_t first, size_t end)
{
    const size_t span = (size_t)1 << 2 * tier;
    for (size_t body = first; body + span <= end; body += span)
        make_block(tree->points, tree->blocks, tree->rule.massive, tier, (uint32_t)body);
    if (needs_dark_masses(tree->rule))
        for (size_t body = first; body + span <= end; body += span)
            make_dark_block(dark_masses_of(tree), tier, (uint32_t)body);
}

static void make_levels_and_low_tiers(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    const Build *build = context;
    const Builder builder = build->builder;
    int16_t *levels = build->tree->levels + LEVEL_MARGIN;
    for (size_t body = first; body < end; body++)
        levels[body] = (int16_t)measure_gap(&builder, (uint32_t)body);
    for (uint32_t tier = 1; tier <= TASK_TIERS; tier++)
        make_tier(build->tree, tier, first, end);
}

/* Two bits for each of WINDOW levels, set if it is below the limit. */
INLINE uint32_t levels_below(const int16_t *levels, int limit)
{
#if defined(LANES_AVX2) || defined(LANES_AVX512)
    const __m256i window = _mm256_loadu_si256((const __m256i_u *)levels);
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi16(_mm256_set1_epi16((int16_t)limit), window));
#else
    uint32_t bits = 0;
    for (uint32_t i = 0; i < WINDOW; i++)
        bits |= (levels[i] < limit ? 3U : 0U) << 2 * i;
    return bits;
#endif
}

/* Most cells are small, and one look at the levels nearby finds their ends without a branch. */
INLINE Gap gap_after(const Builder *builder, uint32_t body)
{
    const int level = builder->levels[body + 1];
    const uint32_t ends = levels_below(builder->levels + body + 1 - WINDOW, level + 1);
    const uint32_t first =
        body - (ends ? (uint32_t)__builtin_clz(ends) / 2 : cell_extent(builder, body, -1, body, level + 1));
    return (Gap){first, body, level, builder->levels[first]};
}

INLINE uint32_t end_of(const Builder *builder, Gap gap)
{
    const uint32_t ends = levels_below(builder->levels + gap.body + 2, gap.level);
    return ends ? gap.body + 2 + (uint32_t)__builtin_ctz(ends) / 2 : cell_end(builder, gap);
}

static void make_some_nodes(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    Build *build = context;
    const Builder builder = build->builder;
    Gap gaps[NODE_TASK_BODIES];
    uint32_t ends[NODE_TASK_BODIES];
    size_t count = 0;
    for (uint32_t body = (uint32_t)first; body < end; body++) {
        const Gap gap = gaps[count] = gap_after(&builder, body);
        count += make_leaf(&builder, gap, builder.levels[body]);
    }
    for (size_t i = 0; i < count; i++)
        ends[i] = end_of(&builder, gaps[i]);
    for (size_t i = 0; i < count; i++) {
        const uint32_t fault = make_cell(&builder, gaps[i], ends[i]);
        if (fault != FAULT_NONE)
            build->fault = fault;
    }
}

static void list_some_children(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    const Tree tree = *(const Tree *)context;
    uint32_t cells[NODE_TASK_BODIES];
    size_t count = 0;
    for (uint32_t body = (uint32_t)first; body < end; body++) {
        cells[count] = body;
        count += has_cell(tree.nodes, body);
    }
    for (size_t i = 0; i < count; i++)
        list_children(tree.rule, tree.nodes, tree.tensors, cells[i], &tree.child_lists[cells[i]]);
}

static uint32_t build_tree(Tree *tree, Pool *pool)
{
    const uint32_t massive = tree->rule.massive;
    int16_t *levels = tree->levels + LEVEL_MARGIN;
    levels[massive] = -1;
    Build build = {.tree = tree,
                   .builder = {.rule = tree->rule,
                               .morton = {tree->unsorted_points, tree->unsorted_motions, tree->side},
                               .keys = tree->keys,
                               .points = tree->points,
                               .blocks = tree->blocks,
                               .nodes = tree->nodes,
                               .tensors = tree->tensors,
                               .dark = dark_masses_of(tree),
                               .levels = levels},
                   .fault = FAULT_NONE};
    pool_for(pool, massive, TASK_BODIES, make_levels_and_low_tiers, &build);
    for (uint32_t tier = TASK_TIERS + 1; massive >> 2 * tier > 0; tier++)
        make_tier(tree, tier, 0, massive);

    pool_for(pool, massive, NODE_TASK_BODIES, make_some_nodes, &build);
    if (tree->rule.opening == OPEN_FAST)
        pool_for(pool, massive, NODE_TASK_BODIES, list_some_children, tree);
    return build.fault;
}

const TreeBuilder LANES_NAME(tree_builder) = {build_tree};
