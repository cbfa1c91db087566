/* Makes the blocks and the nodes from sorted bodies, on all threads. */
#include <stdatomic.h>

#include "kernels/nbody/cells.h"
#include "kernels/nbody/fast.h"
#include "nbody/engine/tree.h"

enum { TASK_TIERS = 5, TASK_BODIES = 1 << 2 * TASK_TIERS, NODE_TASK_BODIES = 256 };

typedef struct {
    Tree *tree;
    atomic_uint fault;
} Build;

static void make_tier(Tree *tree, uint32_t tier, size_t first, size_t end)
{
    const size_t span = (size_t)1 << 2 * tier;
    for (size_t body = first; body + span <= end; body += span)
        make_block(tree->points, tree->blocks, tree->rule.members, tier, (uint32_t)body);
}

static void make_low_tiers(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    for (uint32_t tier = 1; tier <= TASK_TIERS; tier++)
        make_tier(context, tier, first, end);
}

static void make_some_nodes(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    Build *build = context;
    const Tree *tree = build->tree;
    const Builder builder = {.rule = tree->rule,
                             .curve = {tree->unsorted_points, tree->unsorted_motions, tree->side},
                             .keys = tree->keys,
                             .points = tree->points,
                             .blocks = tree->blocks,
                             .nodes = tree->nodes,
                             .tensors = tree->tensors};
    for (size_t body = first; body < end; body++) {
        const uint32_t fault = make_nodes(&builder, (uint32_t)body);
        if (fault != FAULT_NONE)
            build->fault = fault;
    }
}

static void make_some_broods(void *context, size_t first, size_t end, unsigned worker)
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
        make_brood(tree.rule, tree.nodes, tree.tensors, cells[i], &tree.broods[cells[i]]);
}

static uint32_t build_tree(Tree *tree, Pool *pool)
{
    const uint32_t members = tree->rule.members;
    pool_for(pool, members, TASK_BODIES, make_low_tiers, tree);
    for (uint32_t tier = TASK_TIERS + 1; members >> 2 * tier > 0; tier++)
        make_tier(tree, tier, 0, members);

    Build build = {tree, FAULT_NONE};
    pool_for(pool, members, NODE_TASK_BODIES, make_some_nodes, &build);
    if (tree->rule.opening == OPEN_FAST)
        pool_for(pool, members, NODE_TASK_BODIES, make_some_broods, tree);
    return build.fault;
}

const TreeBuilder LANES_NAME(tree_builder) = {build_tree};
