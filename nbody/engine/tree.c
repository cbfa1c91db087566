#include "nbody/engine/tree.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "kernels/nbody/fast/terms.h"
#include "kernels/nbody/moments.h"
#include "kernels/real.h"
#include "nbody/failure.h"

#define ALLOCATE(field, items) (tree->field = array_new(items, sizeof *tree->field, "bodies' records", status))

bool tree_allocate(Tree *tree, size_t count, const Gravity *gravity, Status *status)
{
    *tree = (Tree){0};
    if (!ALLOCATE(points, count) || !ALLOCATE(motions, count))
        return false;
    if (gravity->criterion == CRITERION_EXACT) {
        tree->unsorted_points = tree->points;
        tree->unsorted_motions = tree->motions;
        return true;
    }
    return ALLOCATE(unsorted_points, count) && ALLOCATE(unsorted_motions, count) && ALLOCATE(keys, count) &&
           ALLOCATE(spare_keys, count) && ALLOCATE(buckets, count) && ALLOCATE(tallies, MAX_CHUNKS) &&
           ALLOCATE(levels, count + 1 + 2 * (size_t)LEVEL_MARGIN) && ALLOCATE(blocks, block_count((uint32_t)count)) &&
           ALLOCATE(nodes, 2 * count + 1) && ALLOCATE(tensors, count) &&
           (gravity->method != GRAVITY_FAST || ALLOCATE(child_lists, count)) &&
           (!gravity_has_dark_blocks(gravity) || ALLOCATE(dark_blocks, block_count((uint32_t)count)));
}

void tree_free(Tree *tree)
{
    if (tree->unsorted_points != tree->points) {
        free(tree->unsorted_points);
        free(tree->unsorted_motions);
    }
    free(tree->points);
    free(tree->motions);
    free(tree->keys);
    free(tree->spare_keys);
    free(tree->buckets);
    free(tree->tallies);
    free(tree->levels);
    free(tree->blocks);
    free(tree->dark_blocks);
    free(tree->nodes);
    free(tree->tensors);
    free(tree->child_lists);
    *tree = (Tree){0};
}

void tree_marshal(const Body *bodies, size_t count, Point *points, Motion *motions)
{
    for (size_t i = 0; i < count; i++) {
        points[i] = (Point){bodies[i].position, bodies[i].mass};
        motions[i] = (Motion){.velocity = bodies[i].velocity, .origin = (uint32_t)i, .dark = bodies[i].dark};
    }
}

bool tree_measure(const Point *points, size_t count, double base_side, uint32_t *doublings)
{
    bool within_reach = true;
    Vec3 reach = {0.0, 0.0, 0.0};
    for (size_t i = 0; i < count; i++) {
        const Vec3 at = vec3(fabs(points[i].at.x), fabs(points[i].at.y), fabs(points[i].at.z));
        within_reach &= is_within_reach(at);
        reach = vec3(real_max(at.x, reach.x), real_max(at.y, reach.y), real_max(at.z, reach.z));
    }
    *doublings = root_doublings(base_side, reach);
    return within_reach;
}

void reach_include(Reach *reach, const Point *points, size_t count)
{
    uint32_t doublings = 0;
    if (!tree_measure(points, count, reach->base_side, &doublings))
        reach->runaway = true;
    for (unsigned most = reach->doublings; most < doublings;)
        atomic_compare_exchange_weak(&reach->doublings, &most, doublings);
}

bool tree_check_fault(uint32_t fault, Status *status)
{
    static const char *const reasons[] = {
        [FAULT_RUNAWAY] = "a body's position is not finite, or is absurdly far away",
        [FAULT_COINCIDENT] = "two bodies are at the same place",
        [FAULT_TOO_WIDE] = "the bodies span over 10^12 softening lengths, which is too many for fast gravity",
    };
    return fault == FAULT_NONE || fail_point(status, ABOUT_TREE, "cannot build the tree: %s",
                                             fault < COUNT_OF(reasons) ? reasons[fault] : "unknown fault");
}

bool tree_fail_incest(Status *status)
{
    return fail_point(status, ABOUT_INCEST,
                      "tree incest: a body accepted a cell that holds it; lower theta, choose another criterion, "
                      "or set allowIncest");
}
