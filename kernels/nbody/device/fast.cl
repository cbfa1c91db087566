/* Fast gravity. A work-group is a team: each work-item judges one node of a round, then sums for one body. */
#include "kernels/nbody/fast/far_field.h"
#include "kernels/nbody/readback.h"

__kernel void make_broods(__global const Node *nodes, __global const Tensor *tensors, __global Brood *broods,
                          TreeRule rule)
{
    const uint body = get_global_id(0);
    if (body < rule.members && has_cell(nodes, body))
        make_brood(rule, nodes, tensors, body, &broods[body]);
}

typedef struct {
    Monopole bodies[TEAM], monopoles[TEAM], centres[TEAM];
    Quadrupole quadrupoles[TEAM];
    uint counts[TEAM]; /* a byte of monopoles, a byte of quadrupoles, then children */
    uint nodes[STACK_SIZE];
    short pulls[STACK_SIZE];
} Team;

/* One work-item's node, between its judgement and its place in the lists. */
typedef struct {
    uint node, count;
    int pull;
    Monopole monopole;
} Verdict;

INLINE Monopole monopole_of(Vec3 at, double mass, Vec3 origin, FastUnits units)
{
    const Monopole monopole = {(float)fast_length(at.x - origin.x, units), (float)fast_length(at.y - origin.y, units),
                               (float)fast_length(at.z - origin.z, units), (float)(mass * units.mass)};
    return monopole;
}

/* A far node goes into `tide` at once, and counts for nothing. */
INLINE Verdict judge(__local const Team *team, uint place, __global const Node *restrict nodes,
                     __global const Brood *restrict broods, Vec3 origin, FastUnits units, Hull hull, Tide *tide)
{
    const uint first = get_global_id(0) - get_local_id(0);
    Verdict verdict;
    verdict.node = team->nodes[place];
    const Node node = nodes[verdict.node];
    const uint children = node_is_body(verdict.node) ? 0 : broods[verdict.node / 2].quadrupole.children;
    verdict.monopole = monopole_of(node.at, node.mass, origin, units);

    float q = INFINITY;
#pragma unroll
    for (uint i = 0; i < TEAM; i++) {
        const Monopole body = team->bodies[i];
        const Single3 d = offset_to(verdict.monopole, single3(body.x, body.y, body.z));
        q = single_min(q, single3_dot(d, d, units.eps2));
    }
    const Sighting sighting = {
        verdict.monopole.mass, node.extent.fast.radius2, (int)node.extent.fast.bulk, (int)(node.skip / 2 - first), q,
        team->pulls[place]};
    const int treatment = treatment_of(units, sighting);
    verdict.pull = inherited_pull(sighting);
    verdict.count = treatment == AS_MONOPOLE ? 1 : treatment == AS_QUADRUPOLE ? 1 << 8 : min(children, 8U) << 16;

    const Single3 d = offset_from_middle(hull, single3(verdict.monopole.x, verdict.monopole.y, verdict.monopole.z));
    const float middle_q = single3_dot(d, d, units.eps2);
    if (treatment == AS_MONOPOLE && is_far(units, hull, sighting, middle_q)) {
        add_to_tide(tide, d, middle_q, sighting.mass);
        verdict.count = 0;
    }
    return verdict;
}

/* `before` sums the counts of the round's earlier nodes. */
INLINE void file_verdict(__local Team *team, Verdict verdict, uint before, uint stacked,
                         __global const Brood *restrict broods)
{
    __global const Brood *brood = &broods[verdict.node / 2];
    if (verdict.count == 1) {
        team->monopoles[before & 255] = verdict.monopole;
    } else if (verdict.count == 1 << 8) {
        team->centres[before >> 8 & 255] = verdict.monopole;
        const Quadrupole quadrupole = brood->quadrupole; /* Oclgrind misreads a direct copy */
        team->quadrupoles[before >> 8 & 255] = quadrupole;
    } else {
#pragma unroll
        for (uint i = 0; i < 8; i++)
            if (i < verdict.count >> 16) {
                const uint place = min(stacked + (before >> 16) + i, STACK_SIZE - 1U);
                team->nodes[place] = brood->child[i];
                team->pulls[place] = (short)verdict.pull;
            }
    }
}

INLINE void sum_round(__local const Team *team, uint counts, Single3 at, float eps2, Single3 *monopoles,
                      Single3 *quadrupoles)
{
#pragma unroll 4
    for (uint i = 0; i < (counts & 255); i++) {
        const Monopole source = team->monopoles[i];
        const Single3 d = offset_to(source, at);
        *monopoles = single3_fma(monopole_strength(single3_dot(d, d, eps2), source.mass), d, *monopoles);
    }
#pragma unroll 2
    for (uint i = 0; i < (counts >> 8 & 255); i++) {
        const Monopole source = team->centres[i];
        const Single3 d = offset_to(source, at);
        const float q = single3_dot(d, d, eps2);
        *quadrupoles =
            add_single_quadrupole(*quadrupoles, d, q, single_inverse_root(q), source.mass, team->quadrupoles[i]);
    }
}

INLINE Hull hull_of_team(__local const Team *team)
{
    Box box = {{0.0F, 0.0F}, {0.0F, 0.0F}, {0.0F, 0.0F}}; /* the origin is one of the bodies */
    for (uint i = 0; i < TEAM; i++)
        box = box_with(box, team->bodies[i].x, team->bodies[i].y, team->bodies[i].z);
    return hull_of(box);
}

/* Gives every work-item the sum of all their tides. The stack is empty, and lends its room. */
INLINE void add_up_tides(__local Team *team, uint lane, Tide *tide)
{
#pragma unroll
    for (uint term = 0; term < TIDE_TERMS; term++)
        team->nodes[lane * TIDE_TERMS + term] = float_bits(tide->terms[term]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < TIDE_TERMS) {
        float sum = 0.0F;
        for (uint place = 0; place < TEAM; place++)
            sum += float_from_bits(team->nodes[place * TIDE_TERMS + lane]);
        team->counts[lane] = float_bits(sum);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint term = 0; term < TIDE_TERMS; term++)
        tide->terms[term] = float_from_bits(team->counts[term]);
}

__kernel __attribute__((reqd_work_group_size(TEAM, 1, 1))) void
pull_fast(__global const Point *points, __global const Node *restrict nodes, __global const Brood *restrict broods,
          __global Vec3 *accelerations, __global const Progress *progress, TreeRule rule)
{
    __local Team team;
    const uint lane = get_local_id(0), body = get_global_id(0), last = rule.count - 1;
    const Vec3 origin = points[min(body - lane + TEAM / 2, last)].at;
    const Monopole own = monopole_of(points[min(body, last)].at, 0.0, origin, rule.units);
    const Single3 at = single3(own.x, own.y, own.z), zero = single3(0.0F, 0.0F, 0.0F);
    team.bodies[lane] = own;
    team.nodes[lane] = tree_root(rule.members);
    team.pulls[lane] = NO_PULL;
    barrier(CLK_LOCAL_MEM_FENCE);

    const Hull hull = hull_of_team(&team);
    Tide tide = {{0.0F}};
    Vec3 total = vec3(0.0, 0.0, 0.0);
    Single3 monopoles = zero, quadrupoles = zero;
    uint stacked = progress->fault == NEVER;
    for (uint round = 1; stacked > 0 && round <= 2 * rule.members; round++) {
        const uint size = round_size(stacked);
        stacked -= size;
        Verdict verdict = {0, 0, 0, {0.0F, 0.0F, 0.0F, 0.0F}};
        if (lane < size)
            verdict = judge(&team, stacked + lane, nodes, broods, origin, rule.units, hull, &tide);
        team.counts[lane] = verdict.count;
        barrier(CLK_LOCAL_MEM_FENCE);

        uint before = 0, counts = 0;
#pragma unroll
        for (uint i = 0; i < TEAM; i++) {
            before = i == lane ? counts : before;
            counts += team.counts[i];
        }
        file_verdict(&team, verdict, before, stacked, broods);
        stacked = min(stacked + (counts >> 16), (uint)STACK_SIZE);
        barrier(CLK_LOCAL_MEM_FENCE);

        sum_round(&team, counts, at, rule.units.eps2, &monopoles, &quadrupoles);
        if (round % ROUNDS_PER_SUM == 0 || stacked == 0) {
            total = vec3_add(
                total, vec3(monopoles.x + quadrupoles.x, monopoles.y + quadrupoles.y, monopoles.z + quadrupoles.z));
            monopoles = quadrupoles = zero;
        }
    }
    add_up_tides(&team, lane, &tide);
    total = vec3_add(total, tidal_pull(tide.terms, hull, at.x, at.y, at.z));
    if (body <= last)
        accelerations[body] = fast_pull(total, rule.units);
}
