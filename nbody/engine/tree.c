#include "nbody/engine/tree.h"

#include <stdlib.h>

#include "common/array.h"
#include "kernels/nbody/moments.h"
#include "kernels/real.h"
#include "nbody/exit.h"

static uint32_t opening_for(const Gravity *gravity)
{
    static const uint32_t openings[] = {
        [CRITERION_TREE_CODE] = OPEN_TREE_CODE, [CRITERION_SW93] = OPEN_SW93, [CRITERION_BH86] = OPEN_BH86};
    return gravity->criterion == CRITERION_EXACT ? OPEN_TREE_CODE : openings[gravity->criterion];
}

bool tree_rule_for(TreeRule *rule, const Gravity *gravity, const Body *bodies, size_t count, double side,
                   Status *status)
{
    *rule = (TreeRule){.theta = gravity->theta,
                       .eps2 = gravity->eps2,
                       .base_side = side,
                       .count = (uint32_t)count,
                       .opening = opening_for(gravity),
                       .quadrupoles = gravity->quadrupoles};
    if (gravity->criterion != CRITERION_EXACT && !(side > 0.0 && side <= 4.0 * LARGEST_REACH))
        return fail_with(status, NBODY_EXIT_TREE, "the tree's root cannot have a side of %g", side);
    while (rule->base_side > 0.0 && rule->base_side < 0x1p-500) /* root_side needs a normal number */
        rule->base_side *= 2.0;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(bodies[i].mass))
            return fail_with(status, NBODY_EXIT_TREE, "the mass of body %zu is not a finite number", i + 1);
        rule->members += bodies[i].mass != 0.0;
        rule->total_mass += fabs(bodies[i].mass);
    }
    return true;
}

#define ALLOCATE(field, items) (tree->field = array_new(items, sizeof *tree->field, "bodies' records", status))

bool tree_allocate(Tree *tree, size_t count, bool direct, Status *status)
{
    *tree = (Tree){0};
    if (!ALLOCATE(points, count) || !ALLOCATE(motions, count))
        return false;
    if (direct) {
        tree->unsorted_points = tree->points;
        tree->unsorted_motions = tree->motions;
        return true;
    }
    return ALLOCATE(unsorted_points, count) && ALLOCATE(unsorted_motions, count) && ALLOCATE(keys, count) &&
           ALLOCATE(spare_keys, count) && ALLOCATE(buckets, count) && ALLOCATE(tallies, MAX_CHUNKS) &&
           ALLOCATE(blocks, block_count((uint32_t)count)) && ALLOCATE(nodes, 2 * count + 1) && ALLOCATE(tensors, count);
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
    free(tree->blocks);
    free(tree->nodes);
    free(tree->tensors);
    *tree = (Tree){0};
}

void tree_marshal(const Body *bodies, size_t count, Point *points, Motion *motions)
{
    for (size_t i = 0; i < count; i++) {
        points[i] = (Point){bodies[i].position, bodies[i].mass};
        motions[i] = (Motion){.velocity = bodies[i].velocity, .origin = (uint32_t)i};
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

bool tree_check_fault(uint32_t fault, Status *status)
{
    static const char *const reasons[] = {
        [FAULT_RUNAWAY] = "a body's position is not finite, or is absurdly far away",
        [FAULT_COINCIDENT] = "two bodies are at the same place",
    };
    return fault == FAULT_NONE || fail_with(status, NBODY_EXIT_TREE, "cannot build the tree: %s",
                                            fault < COUNT_OF(reasons) ? reasons[fault] : "unknown fault");
}

bool tree_fail_incest(Status *status)
{
    return fail_with(status, NBODY_EXIT_INCEST,
                     "tree incest: a body accepted a cell that holds it; lower theta, choose another criterion, "
                     "or set allowIncest");
}
