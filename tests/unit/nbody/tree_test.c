/* The host's sort and tree, against what they must come to, on bodies that cluster at every scale. */
#include "nbody/engine/tree.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/random.h"
#include "nbody/engine/cpu/cpu.h"
#include "tests/support/suite.h"

/* Each body lies beside an earlier one, by up to `octaves` halvings of a unit. Every seventh has no mass. */
static Body *clustered_bodies(size_t count, double octaves)
{
    Random random;
    random_start(&random, 3);
    Body *bodies = calloc(count, sizeof *bodies);
    REQUIRE(bodies);
    for (size_t i = 0; i < count; i++) {
        const Vec3 near = bodies[(size_t)(random_close_open(&random) * (double)(i < 5 ? i : 5))].position;
        const double reach = ldexp(1.0, -(int)(octaves * random_close_open(&random)));
        const double x = random_close_open(&random), y = random_close_open(&random), z = random_close_open(&random);
        bodies[i].position = vec3_add(near, vec3_scale(reach, vec3(x - 0.5, y - 0.5, z - 0.5)));
        bodies[i].mass = i % 7 == 6 ? 0.0 : (double)(1 + i % 4);
    }
    return bodies;
}

static void check_order(const Tree *tree, const Body *bodies)
{
    const Morton morton = {tree->unsorted_points, tree->unsorted_motions, tree->side};
    size_t misplaced = 0;
    for (uint32_t i = 0; i < tree->rule.count; i++) {
        const Body *body = &bodies[tree->motions[i].origin];
        misplaced += i > 0 && !key_precedes(morton, tree->keys[i - 1], tree->keys[i]);
        misplaced += key_index(tree->keys[i]) != tree->motions[i].origin;
        misplaced += tree->points[i].at.x != body->position.x || (body->mass == 0.0) != (i >= tree->rule.massive);
    }
    CU_ASSERT_EQUAL(misplaced, 0);
}

/* Goes through a node's bodies, which must come next in order, and returns their mass. Whole numbers add exactly. */
static double check_node(const Tree *tree, uint32_t number, int level_above, uint32_t *next_body)
{
    const Node *node = &tree->nodes[number];
    if (node_is_body(number)) {
        REQUIRE(number == node_of_body(*next_body));
        return tree->points[(*next_body)++].mass;
    }
    const Morton morton = {tree->unsorted_points, tree->unsorted_motions, tree->side};
    const uint32_t first = *next_body;
    const int level = shared_level(morton, tree->keys[first], tree->keys[node->skip / 2 - 1]);
    REQUIRE(level > level_above);
    double mass = 0.0;
    unsigned children = 0;
    for (uint32_t child = node->child; child < node->skip; child = tree->nodes[child].skip) {
        REQUIRE(++children <= 8);
        REQUIRE(*next_body == first ||
                shared_level(morton, tree->keys[*next_body - 1], tree->keys[*next_body]) == level);
        mass += check_node(tree, child, level, next_body);
    }
    REQUIRE(children >= 2 && mass == node->mass);
    return mass;
}

static void check_tree(size_t count, double octaves)
{
    Body *bodies = clustered_bodies(count, octaves);
    const EngineSetup setup = {
        .count = count, .gravity = {GRAVITY_REFERENCE, CRITERION_TREE_CODE, 1.0, softening_of(1e-4), 4.0, true, false}};
    const Isa isas[] = {ISA_SCALAR, isa_widest()};
    for (size_t i = 0; i < COUNT_OF(isas); i++) {
        Status status = {0};
        CpuMover *cpu = cpu_open(&setup, (Processors){.isa = isas[i]}, &status);
        REQUIRE_OK(cpu && cpu_prepare(cpu, bodies, (EngineState){4.0, false}, &status), &status);
        const Tree *tree = cpu_tree(cpu);
        check_order(tree, bodies);
        uint32_t met = 0;
        check_node(tree, tree_root(tree->rule.massive), -1, &met);
        CU_ASSERT_EQUAL(met, tree->rule.massive);
        cpu_close(cpu);
    }
    free(bodies);
}

static void small_trees_are_whole(void)
{
    for (size_t count = 1; count <= 70; count++)
        check_tree(count, 8.0);
}

static void large_trees_are_whole(void)
{
    check_tree(150001, 1.0);
    check_tree(20000, 20.0);
}

static void trees_deeper_than_the_keys_are_whole(void)
{
    check_tree(3000, 40.0);
}

SUITE(TEST(small_trees_are_whole), TEST(large_trees_are_whole), TEST(trees_deeper_than_the_keys_are_whole))
