/* Fast gravity on the host. Nodes are judged with a node in each lane, and summed with a body in each. */
#include "kernels/nbody/fast.h"
#include "nbody/engine/pullers.h"

enum { VECTORS = TEAM / SINGLE_LANES, LIST_SIZE = ROUNDS_PER_SUM * TEAM };

/* A float for each body of a team, or for each node of a round. */
typedef union {
    float each[TEAM];
    Single vectors[VECTORS];
} Row;

typedef struct {
    const Tree *tree;
    FastUnits units;
    Vec3 origin, totals[TEAM];
    Row x, y, z;

    uint32_t stacked, nodes[STACK_SIZE + TEAM];
    int32_t pulls[STACK_SIZE + TEAM];

    uint32_t monopole_count, quadrupole_count;
    Monopole monopoles[LIST_SIZE + 1], centres[LIST_SIZE];
    uint32_t cells[LIST_SIZE]; /* the broods of the centres */
} Team;

/* Likewise. */
typedef union {
    int32_t each[TEAM];
    Ints vectors[VECTORS];
} IntRow;

typedef union {
    double each[TEAM];
    Real vectors[VECTORS][SINGLE_LANES / LANES];
} RealRow;

typedef struct {
    uint32_t nodes[TEAM];
    IntRow pulls, treatments;
    Row x, y, z, mass;
} Round;

INLINE Single offsets_in(const RealRow *row, uint32_t vector, double origin, FastUnits units)
{
    Real lengths[SINGLE_LANES / LANES];
    for (size_t i = 0; i < SINGLE_LANES / LANES; i++)
        lengths[i] = fast_length(row->vectors[vector][i] - origin, units);
    return single_from_reals(lengths);
}

/* The least softened squared distance from each lane's point to a body of the team. */
INLINE Single nearest_body(const Team *team, Single3 at)
{
    const Single eps2 = single_of(team->units.eps2);
    Single nearest = single_of(INFINITY);
#pragma GCC unroll 8
    for (uint32_t body = 0; body < TEAM; body++) {
        const Single3 d = single3(at.x - team->x.each[body], at.y - team->y.each[body], at.z - team->z.each[body]);
        nearest = single_min(nearest, single3_dot(d, d, eps2));
    }
    return nearest;
}

INLINE void judge_round(const Team *team, Round *round, uint32_t size)
{
    const Node *nodes = team->tree->nodes;
    const FastUnits units = team->units;
    const uint32_t vectors = (size + SINGLE_LANES - 1) / SINGLE_LANES;
    RealRow x, y, z, masses;
    Row radii2, sides;

    /* Lanes past the round's end hold whatever nodes were on the stack before. */
    memcpy(round->nodes, team->nodes + team->stacked, sizeof round->nodes);
    memcpy(round->pulls.each, team->pulls + team->stacked, sizeof round->pulls);
    for (uint32_t i = 0; i < vectors * SINGLE_LANES; i++) {
        const Node *node = &nodes[round->nodes[i]];
        x.each[i] = node->at.x;
        y.each[i] = node->at.y;
        z.each[i] = node->at.z;
        radii2.each[i] = node->extent.fast.radius2;
        sides.each[i] = node->extent.fast.side;
        masses.each[i] = node->mass * units.mass;
    }
    for (uint32_t v = 0; v < vectors; v++) {
        const Single3 at = single3(offsets_in(&x, v, team->origin.x, units), offsets_in(&y, v, team->origin.y, units),
                                   offsets_in(&z, v, team->origin.z, units));
        const Single mass = single_from_reals(masses.vectors[v]), b2 = radii2.vectors[v];
        const Single q = nearest_body(team, at);
        round->treatments.vectors[v] = treatment_of(units, mass, b2, sides.vectors[v], q, round->pulls.vectors[v]);
        round->pulls.vectors[v] = inherited_pull(mass, b2, q, round->pulls.vectors[v]);
        round->x.vectors[v] = at.x;
        round->y.vectors[v] = at.y;
        round->z.vectors[v] = at.z;
        round->mass.vectors[v] = mass;
    }
}

INLINE Monopole monopole_in(const Round *round, uint32_t i)
{
    return (Monopole){round->x.each[i], round->y.each[i], round->z.each[i], round->mass.each[i]};
}

INLINE void file_round(Team *team, const Round *round, uint32_t size)
{
    const Brood *broods = team->tree->broods;
    uint32_t monopoles = team->monopole_count, quadrupoles = team->quadrupole_count, stacked = team->stacked;
    uint32_t opened[TEAM] = {0}, quads[TEAM] = {0}, open_count = 0, quad_count = 0;

    /* Each node is written to every list, and counted in one: a branch here could not be predicted. */
    for (uint32_t i = 0; i < size; i++) {
        const uint32_t treatment = (uint32_t)round->treatments.each[i];
        team->monopoles[monopoles] = monopole_in(round, i);
        quads[quad_count] = opened[open_count] = i;
        monopoles += treatment == AS_MONOPOLE;
        quad_count += treatment & AS_QUADRUPOLE;
        open_count += treatment / AS_CHILDREN;
    }
    for (uint32_t k = 0; k < quad_count; k++) {
        team->centres[quadrupoles] = monopole_in(round, quads[k]);
        team->cells[quadrupoles++] = round->nodes[quads[k]] / 2;
    }
    for (uint32_t k = 0; k < open_count; k++) {
        const Brood *brood = &broods[round->nodes[opened[k]] / 2];
        const int32_t pull = round->pulls.each[opened[k]];
        int32_t *pulls = team->pulls + stacked;
        memcpy(team->nodes + stacked, brood->child, sizeof brood->child);
        for (size_t i = 0; i < 8; i++)
            pulls[i] = pull;
        stacked += brood->quadrupole.children;
    }
    team->monopole_count = monopoles;
    team->quadrupole_count = quadrupoles;
    team->stacked = stacked;
}

INLINE Single3 sum_monopoles(const Team *team, Single3 at)
{
    const Single eps2 = single_of(team->units.eps2), zero = single_of(0.0F);
    const size_t count = team->monopole_count;
    Single3 sum = single3(zero, zero, zero);
    Single3 d = offset_to(team->monopoles[0], at);
    Single q = single3_dot(d, d, eps2);
    for (size_t i = 0; i < count; i++) {
        /* Starting the next term first shortens the chain that the processor must see past. */
        const Single3 next_d = offset_to(team->monopoles[i + 1], at);
        const Single next_q = single3_dot(next_d, next_d, eps2);
        sum = single3_fma(monopole_strength(q, team->monopoles[i].mass), d, sum);
        d = next_d;
        q = next_q;
    }
    return sum;
}

INLINE Single3 sum_quadrupoles(const Team *team, Single3 at)
{
    const Single eps2 = single_of(team->units.eps2), zero = single_of(0.0F);
    const Brood *broods = team->tree->broods;
    const size_t count = team->quadrupole_count;
    Single q[LIST_SIZE], y[LIST_SIZE];
    for (size_t i = 0; i < count; i++) {
        const Single3 d = offset_to(team->centres[i], at);
        q[i] = single3_dot(d, d, eps2);
        y[i] = single_inverse_root(q[i]);
    }
    Single3 sum = single3(zero, zero, zero);
    for (size_t i = 0; i < count; i++)
        sum = add_single_quadrupole(sum, offset_to(team->centres[i], at), q[i], y[i], team->centres[i].mass,
                                    broods[team->cells[i]].quadrupole);
    return sum;
}

static __attribute__((noinline)) void sum_lists(Team *team)
{
    Row x, y, z;
    for (uint32_t v = 0; v < VECTORS; v++) {
        const Single3 at = single3(team->x.vectors[v], team->y.vectors[v], team->z.vectors[v]);
        const Single3 monopoles = sum_monopoles(team, at), quadrupoles = sum_quadrupoles(team, at);

        x.vectors[v] = monopoles.x + quadrupoles.x;
        y.vectors[v] = monopoles.y + quadrupoles.y;
        z.vectors[v] = monopoles.z + quadrupoles.z;
    }
    for (uint32_t body = 0; body < TEAM; body++)
        team->totals[body] = vec3_add(team->totals[body], vec3(x.each[body], y.each[body], z.each[body]));
    team->monopole_count = team->quadrupole_count = 0;
}

static void walk_as_team(Team *team, uint32_t first)
{
    const Tree *tree = team->tree;
    const uint32_t last = tree->rule.count - 1;
    team->origin = tree->points[first + TEAM / 2 < last ? first + TEAM / 2 : last].at;
    RealRow x, y, z;
    for (uint32_t lane = 0; lane < TEAM; lane++) {
        const Vec3 at = tree->points[first + lane < last ? first + lane : last].at;
        x.each[lane] = at.x;
        y.each[lane] = at.y;
        z.each[lane] = at.z;
        team->totals[lane] = vec3(0.0, 0.0, 0.0);
    }
    for (uint32_t v = 0; v < VECTORS; v++) {
        team->x.vectors[v] = offsets_in(&x, v, team->origin.x, team->units);
        team->y.vectors[v] = offsets_in(&y, v, team->origin.y, team->units);
        team->z.vectors[v] = offsets_in(&z, v, team->origin.z, team->units);
    }
    team->nodes[0] = tree_root(tree->rule.members);
    team->pulls[0] = NO_PULL;
    team->stacked = 1;
    for (uint32_t rounds = 1; team->stacked > 0; rounds++) {
        Round round;
        const uint32_t size = round_size(team->stacked);
        team->stacked -= size;

        judge_round(team, &round, size);
        file_round(team, &round, size);
        if (rounds % ROUNDS_PER_SUM == 0 || team->stacked == 0)
            sum_lists(team);
    }
}

static bool pull_fast(const Tree *tree, uint32_t first, uint32_t end, Vec3 *pulls)
{
    Team team = {.tree = tree, .units = tree->rule.units};
    for (uint32_t start = first; start < end; start += TEAM) {
        walk_as_team(&team, start);
        for (uint32_t body = start; body < end && body < start + TEAM; body++)
            pulls[body - first] = fast_pull(team.totals[body - start], team.units);
    }
    return false;
}

const Puller LANES_NAME(fast_puller) = {pull_fast};
