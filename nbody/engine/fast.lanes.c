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

    uint32_t stacked, nodes[STACK_SIZE + 8];
    int32_t pulls[STACK_SIZE + 8];

    uint32_t monopole_count, quadrupole_count;
    Monopole monopoles[LIST_SIZE], centres[LIST_SIZE];
    uint32_t cells[LIST_SIZE]; /* the broods of the centres */
} Team;

typedef struct {
    Row x, y, z, mass, b2, q;
    uint32_t nodes[TEAM];
    int32_t pulls[TEAM], treatments[TEAM];
} Round;

INLINE void fetch_round(const Team *team, Round *round, uint32_t size)
{
    double x[TEAM], y[TEAM], z[TEAM], mass[TEAM], b2[TEAM];
    const Node *nodes = team->tree->nodes;
    memcpy(round->nodes, team->nodes + team->stacked, sizeof round->nodes);
    memcpy(round->pulls, team->pulls + team->stacked, sizeof round->pulls);
    const uint32_t padded = (size + SINGLE_LANES - 1) / SINGLE_LANES * SINGLE_LANES;
    for (uint32_t i = 0; i < padded; i++) {
        const uint32_t index = round->nodes[i < size ? i : 0];
        const Node *node = &nodes[index];
        __builtin_prefetch(&team->tree->broods[index / 2]);
        x[i] = node->at.x;
        y[i] = node->at.y;
        z[i] = node->at.z;
        mass[i] = node->mass;
        b2[i] = node->opening;
    }
    const Vec3 origin = team->origin;
    const FastUnits units = team->units;
    for (uint32_t i = 0; i < padded; i++) {
        const Monopole monopole = monopole_of(vec3(x[i], y[i], z[i]), mass[i], origin, units);
        round->x.each[i] = monopole.x;
        round->y.each[i] = monopole.y;
        round->z.each[i] = monopole.z;
        round->mass.each[i] = monopole.mass;
        round->b2.each[i] = (float)b2[i];
    }
}

INLINE void judge_round(const Team *team, Round *round, uint32_t size)
{
    const FastUnits units = team->units;
    const Single eps2 = single_of(units.eps2);
    const uint32_t vectors = (size + SINGLE_LANES - 1) / SINGLE_LANES;
    for (uint32_t v = 0; v < vectors; v++) {
        const Single x = round->x.vectors[v], y = round->y.vectors[v], z = round->z.vectors[v];
        Single nearest = single_of(INFINITY);
#pragma GCC unroll 8
        for (uint32_t body = 0; body < TEAM; body++) {
            const Single3 d = single3(x - team->x.each[body], y - team->y.each[body], z - team->z.each[body]);
            nearest = single_min(nearest, single3_dot(d, d, eps2));
        }
        round->q.vectors[v] = nearest;
    }
    for (uint32_t i = 0; i < vectors * SINGLE_LANES; i++) {
        const float mass = round->mass.each[i], b2 = round->b2.each[i], q = round->q.each[i];
        round->treatments[i] = (int32_t)treatment_of(units, mass, b2, q, round->pulls[i]);
        round->pulls[i] = inherited_pull(mass, b2, q, round->pulls[i]);
    }
}

/* Each node is written to every list, and counted in one: a branch here could not be predicted. */
INLINE void file_round(Team *team, const Round *round, uint32_t size)
{
    const Brood *broods = team->tree->broods;
    uint32_t monopoles = team->monopole_count, quadrupoles = team->quadrupole_count, stacked = team->stacked;
    uint32_t opened[TEAM], open_count = 0;
    for (uint32_t i = 0; i < size; i++) {
        const Monopole monopole = {round->x.each[i], round->y.each[i], round->z.each[i], round->mass.each[i]};
        team->monopoles[monopoles] = team->centres[quadrupoles] = monopole;
        team->cells[quadrupoles] = round->nodes[i] / 2;
        opened[open_count] = i;
        monopoles += round->treatments[i] == AS_MONOPOLE;
        quadrupoles += round->treatments[i] == AS_QUADRUPOLE;
        open_count += round->treatments[i] == AS_CHILDREN;
    }
    for (uint32_t k = 0; k < open_count; k++) {
        const Brood *brood = &broods[round->nodes[opened[k]] / 2];
        const int32_t pull = round->pulls[opened[k]];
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
    for (size_t i = 0; i < count; i++) {
        const Single3 d = offset_to(team->monopoles[i], at);
        sum = single3_fma(monopole_strength(single3_dot(d, d, eps2), team->monopoles[i].mass), d, sum);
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
    for (uint32_t lane = 0; lane < TEAM; lane++) {
        const Vec3 at = tree->points[first + lane < last ? first + lane : last].at;
        const Monopole own = monopole_of(at, 0.0, team->origin, team->units);
        team->x.each[lane] = own.x;
        team->y.each[lane] = own.y;
        team->z.each[lane] = own.z;
        team->totals[lane] = vec3(0.0, 0.0, 0.0);
    }
    team->nodes[0] = tree_root(tree->rule.members);
    team->pulls[0] = NO_PULL;
    team->stacked = 1;
    for (uint32_t rounds = 1; team->stacked > 0; rounds++) {
        Round round;
        const uint32_t size = round_size(team->stacked);
        team->stacked -= size;
        fetch_round(team, &round, size);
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
