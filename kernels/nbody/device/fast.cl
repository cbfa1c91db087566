/* Fast gravity. A work-group is a team: each work-item judges one node of a round, then sums for one body. */
#include "kernels/nbody/device/arguments.h"
#include "kernels/nbody/fast/far_field.h"
#include "kernels/nbody/fast/narrowing.h"
#include "kernels/nbody/readback.h"

/* Its name is released: --cl-capture-launches takes it. */
__kernel void make_broods(TREE_BUFFERS(), TreeRule rule)
{
    const uint body = get_global_id(0);
    if (body < rule.massive && has_cell(nodes, body))
        list_children(rule, nodes, tensors, body, &child_lists[body]);
}

typedef struct {
    Monopole bodies[TEAM], monopoles[TEAM], centres[TEAM];
    Quadrupole quadrupoles[TEAM];
    float monopole_shares[THREE_LENGTHS ? TEAM : 1], centre_shares[THREE_LENGTHS ? TEAM : 1];
    uint counts[TEAM]; /* a byte of monopoles, a byte of quadrupoles, then children */
    uint nodes[STACK_SIZE];
    short pulls[STACK_SIZE];
} Team;

/* One work-item's node, between its judgement and its place in the lists. */
typedef struct {
    uint node, count;
    int pull;
    Monopole monopole;
    MixedNode mixed; /* with three lengths */
} Judgement;

INLINE Monopole monopole_of(Vec3 at, float mass, Vec3 origin, FastUnits units)
{
    const Single3 offset = narrow_offset(vec3_sub(at, origin), units);
    const Monopole monopole = {offset.x, offset.y, offset.z, mass};
    return monopole;
}

/* A far node goes into `far_field` at once, and counts for nothing. */
INLINE Judgement judge(__local const Team *team, uint place, __global const Node *restrict nodes,
                       __global const Children *restrict child_lists, Vec3 origin, FastUnits units, Hull hull,
                       FarField *far_field)
{
    Judgement judgement = {0};
    judgement.node = team->nodes[place];
    const Node node = nodes[judgement.node];
    const uint children = node_is_body(judgement.node) ? 0 : child_lists[judgement.node / 2].quadrupole.children;
    judgement.monopole = monopole_of(node.at, narrow_mass(node.mass, units), origin, units);

    float q = INFINITY;
#pragma unroll
    for (uint i = 0; i < TEAM; i++) {
        const Monopole body = team->bodies[i];
        const Single3 d = offset_to(judgement.monopole, single3(body.x, body.y, body.z));
        q = single_min(q, single3_dot(d, d, units.eps2));
    }
    const Single3 d =
        offset_from_middle(hull, single3(judgement.monopole.x, judgement.monopole.y, judgement.monopole.z));
    const Sighting sighting = {judgement.monopole.mass, unpack_outline(node.extent.fast.sizes, node.extent.fast.place),
                               d, q, team->pulls[place]};
    int decision = opening_decision(units, hull, sighting);
    if (THREE_LENGTHS) {
        judgement.mixed = mix_node(units, sighting, unpack_dark_share((uint)double_bits(node.mass)), decision);
        decision = judgement.mixed.decision;
    }
    judgement.pull = inherited_pull(hull, sighting);
    judgement.count = decision == AS_MONOPOLE ? 1 : decision == AS_QUADRUPOLE ? 1 << 8 : min(children, 8U) << 16;
    judgement.count |= judgement.mixed.split & 1;

    const float middle_q = single3_dot(d, d, units.eps2);
    if (decision == AS_MONOPOLE && is_far(units, hull, sighting, middle_q)) {
        add_to_far_field(far_field, d, middle_q, sighting.mass);
        judgement.count = 0;
    }
    return judgement;
}

/* `before` sums the counts of the round's earlier nodes. */
INLINE void file_judgement(__local Team *team, Judgement judgement, uint before, uint stacked,
                           __global const Children *restrict child_lists)
{
    __global const Children *list = &child_lists[judgement.node / 2];
    Monopole monopole = judgement.monopole, centre = judgement.monopole;
    if (THREE_LENGTHS) {
        monopole.mass = judgement.mixed.monopole_mass;
        centre.mass = judgement.mixed.quadrupole_mass;
    }
    if (judgement.count & 1) {
        team->monopoles[before & 255] = monopole;
        if (THREE_LENGTHS)
            team->monopole_shares[before & 255] = judgement.mixed.monopole_share;
    }
    if (judgement.count & 1 << 8) {
        team->centres[before >> 8 & 255] = centre;
        if (THREE_LENGTHS)
            team->centre_shares[before >> 8 & 255] = judgement.mixed.quadrupole_share;
        const Quadrupole quadrupole = list->quadrupole; /* Oclgrind misreads a direct copy */
        team->quadrupoles[before >> 8 & 255] = quadrupole;
    } else {
#pragma unroll
        for (uint i = 0; i < 8; i++)
            if (i < judgement.count >> 16) {
                const uint place = min(stacked + (before >> 16) + i, STACK_SIZE - 1U);
                team->nodes[place] = list->child[i];
                team->pulls[place] = (short)judgement.pull;
            }
    }
}

typedef struct {
    Single3 monopoles, quadrupoles;
    float monopole_omega, quadrupole_omega;
} Sums;

INLINE void sum_round(__local const Team *team, uint counts, Single3 at, SofteningLine line, Sums *sums)
{
#pragma unroll 4
    for (uint i = 0; i < (counts & 255); i++) {
        const Monopole source = team->monopoles[i];
        const Single3 d = offset_to(source, at);
        const float eps2 = THREE_LENGTHS ? softening_at(line, team->monopole_shares[i]) : line.base;
        const float strength = monopole_strength(single3_dot(d, d, eps2), source.mass);
        sums->monopoles = single3_fma(strength, d, sums->monopoles);
        sums->monopole_omega += strength;
    }
#pragma unroll 2
    for (uint i = 0; i < (counts >> 8 & 255); i++) {
        const Monopole source = team->centres[i];
        const Single3 d = offset_to(source, at);
        const float eps2 = THREE_LENGTHS ? softening_at(line, team->centre_shares[i]) : line.base;
        const float q = single3_dot(d, d, eps2), y = single_inverse_root(q);
        const float extra = team->quadrupoles[i].softening * (THREE_LENGTHS ? eps2 : 1.0F);
        sums->quadrupoles = add_single_quadrupole(sums->quadrupoles, d, q, y, source.mass, team->quadrupoles[i], extra);
        sums->quadrupole_omega += single_omega_term(y, source.mass);
    }
}

/* Gives every work-item the least key. A body with too few followers reads others, which its key ignores. */
INLINE uint least_spacing(__local Team *team, uint lane, uint size)
{
    const Monopole own = team->bodies[lane];
    float spacing = 0.0F;
#pragma unroll
    for (uint i = 1; i <= FOLLOWERS; i++) {
        const Single3 d = offset_to(team->bodies[(lane + i) % TEAM], single3(own.x, own.y, own.z));
        spacing = single3_dot(d, d, spacing);
    }
    team->counts[lane] = spacing_key(spacing, lane, size);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint least = UINT_MAX;
#pragma unroll
    for (uint i = 0; i < TEAM; i++)
        least = min(least, team->counts[i]);
    return least;
}

/* Fills in the team's bodies, their origin and the stack. A work-item past the last body repeats it, without mass. */
INLINE Hull start_team(__local Team *team, uint lane, __global const Point *points, TreeRule rule, Vec3 *origin)
{
    const uint first = get_global_id(0) - lane, size = min(rule.count - first, (uint)TEAM);
    const Point own = points[first + min(lane, size - 1)];
    team->bodies[lane] = monopole_of(own.at, 0.0F, points[first + size / 2].at, rule.units);
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint spacing = least_spacing(team, lane, size);
    *origin = points[first + min(place_in_key(spacing), size - 1)].at; /* after a fault, keys may be NaNs */
    team->bodies[lane] =
        monopole_of(own.at, lane < size ? (float)(own.mass * rule.units.mass) : 0.0F, *origin, rule.units);
    barrier(CLK_LOCAL_MEM_FENCE);

    Box box = {{0.0F, 0.0F}, {0.0F, 0.0F}, {0.0F, 0.0F}}; /* the origin is one of the bodies */
    float mass = 0.0F;
    for (uint i = 0; i < TEAM; i++) {
        box = box_with(box, team->bodies[i].x, team->bodies[i].y, team->bodies[i].z);
        mass += team->bodies[i].mass;
    }
    const Hull hull = hull_of(box, spacing);
    team->nodes[lane] = tree_root(rule.massive);
    team->pulls[lane] = (short)own_pull(rule.units, hull, mass);
    barrier(CLK_LOCAL_MEM_FENCE);
    return hull;
}

/* Gives every work-item the sum of all their far fields. The stack is empty, and lends its room. */
INLINE void add_up_far_fields(__local Team *team, uint lane, FarField *far_field)
{
#pragma unroll
    for (uint term = 0; term < FAR_TERMS; term++)
        team->nodes[lane * FAR_TERMS + term] = float_bits(far_field->terms[term]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < FAR_TERMS) {
        float sum = 0.0F;
        for (uint place = 0; place < TEAM; place++)
            sum += float_from_bits(team->nodes[place * FAR_TERMS + lane]);
        team->counts[lane] = float_bits(sum);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint term = 0; term < FAR_TERMS; term++)
        far_field->terms[term] = float_from_bits(team->counts[term]);
}

__kernel __attribute__((reqd_work_group_size(TEAM, 1, 1))) void
pull_fast(SORTED_BODIES(const), TREE_BUFFERS(const), PULL_BUFFERS(), __global const Readback *readback, TreeRule rule)
{
    __local Team team;
    const uint lane = get_local_id(0), body = get_global_id(0);
    Vec3 origin;
    const Hull hull = start_team(&team, lane, points, rule, &origin);
    const Monopole own = team.bodies[lane];
    const Single3 at = single3(own.x, own.y, own.z);
    const bool dark = THREE_LENGTHS && motions[min(body, rule.count - 1)].dark;
    const SofteningLine line = {softening_base(rule.units, dark), softening_slope(rule.units, dark)};
    FarField far_field = {{0.0F}};
    Vec3 total = vec3(0.0, 0.0, 0.0);
    double omega2 = 0.0;
    const Sums none = {{0.0F, 0.0F, 0.0F}, {0.0F, 0.0F, 0.0F}, 0.0F, 0.0F};
    Sums sums = none;
    uint stacked = readback->fault == NEVER;
    for (uint round = 1; stacked > 0 && round <= 2 * rule.massive; round++) {
        const uint size = round_size(stacked);
        stacked -= size;
        Judgement judgement = {0};
        if (lane < size)
            judgement = judge(&team, stacked + lane, nodes, child_lists, origin, rule.units, hull, &far_field);
        team.counts[lane] = judgement.count;
        barrier(CLK_LOCAL_MEM_FENCE);

        uint before = 0, counts = 0;
#pragma unroll
        for (uint i = 0; i < TEAM; i++) {
            before = i == lane ? counts : before;
            counts += team.counts[i];
        }
        file_judgement(&team, judgement, before, stacked, child_lists);
        stacked = min(stacked + (counts >> 16), (uint)STACK_SIZE);
        barrier(CLK_LOCAL_MEM_FENCE);

        sum_round(&team, counts, at, line, &sums);
        if (round % ROUNDS_PER_SUM == 0 || stacked == 0) {
            const Single3 monopoles = sums.monopoles, quadrupoles = sums.quadrupoles;
            total = vec3_add(
                total, vec3(monopoles.x + quadrupoles.x, monopoles.y + quadrupoles.y, monopoles.z + quadrupoles.z));
            omega2 += sums.monopole_omega + sums.quadrupole_omega;
            sums = none;
        }
    }
    add_up_far_fields(&team, lane, &far_field);
    total = vec3_add(total, far_field_pull(far_field.terms, hull, at.x, at.y, at.z));
    if (body < rule.count)
        accelerations[body] = fast_pull(total, rule.units);
    if (WITH_OMEGA && body < rule.count)
        omegas[body] = fast_omega2(omega2 + far_field.terms[FAR_OMEGA], rule.units);
}
