/* Fast gravity on the host. Nodes are judged with a node in each lane, and summed with a body in each.
 * An argument `three` is a constant, which says whether there are three softening lengths. */
#include "kernels/nbody/fast/far_field.h"
#include "nbody/engine/cpu/compress.h"
#include "nbody/engine/cpu/lanes.h"
#include "nbody/engine/cpu/pullers.h"

enum {
    VECTORS = TEAM / SINGLE_LANES,
    PARTS = SINGLE_LANES / LANES, /* the Reals that make a Single */
    LIST_SIZE = ROUNDS_PER_SUM * TEAM,
    LOOK_AHEAD = 2, /* how far past its end a list is read */
};

/* A value for each node that has been judged since the last sum. A round starts a new vector. */
typedef union {
    float each[LIST_SIZE];
    Single vectors[LIST_SIZE / SINGLE_LANES];
} NodeValues;

/* Places in the columns. */
typedef struct {
    uint32_t count, places[LIST_SIZE + SINGLE_LANES + LOOK_AHEAD];
} List;

typedef struct {
    NodeValues x, y, z, mass;
    NodeValues share, quadrupole_mass, quadrupole_share; /* with three lengths, where `mass` is the monopole's */
    uint32_t nodes[LIST_SIZE];
    uint32_t vectors;
    List monopoles, quadrupoles;
} Judged;

/* A value for each body of a team, or for each node of a round. */
typedef union {
    float each[TEAM];
    Single vectors[VECTORS];
} Row;

typedef struct {
    const Tree *tree;
    FastUnits units;
    Vec3 origin;
    Row x, y, z;
    Row softening_bases, softening_slopes;
    Hull hull;
    FarField far_fields[VECTORS];
    struct {
        double x[TEAM], y[TEAM], z[TEAM], omega2[TEAM];
    } totals;

    uint32_t stacked, nodes[STACK_SIZE + TEAM];
    int32_t pulls[STACK_SIZE + TEAM];
    Judged judged;
} Team;

typedef struct {
    uint32_t size, vectors;
    Single sizes[VECTORS], places[VECTORS]; /* the words of the nodes' outlines */
    Row q, middle_q;
    Row far_masses; /* 0 for a node that is not for the far field */
    uint32_t opened_count, opened[TEAM + SINGLE_LANES];
    int32_t opened_pulls[TEAM + SINGLE_LANES];
} Round;

INLINE Single single_load(const float *from)
{
    Single values;
    memcpy(&values, from, sizeof values);
    return values;
}

INLINE Single3 offsets_from_origin(const Team *team, const Real3 at[PARTS])
{
    Real x[PARTS], y[PARTS], z[PARTS];
    for (size_t i = 0; i < PARTS; i++) {
        x[i] = fast_length(at[i].x - team->origin.x, team->units);
        y[i] = fast_length(at[i].y - team->origin.y, team->units);
        z[i] = fast_length(at[i].z - team->origin.z, team->units);
    }
    return single3(single_from_reals(x), single_from_reals(y), single_from_reals(z));
}

/* Lanes past the round's end get whatever nodes were on the stack before. */
INLINE void fetch_round(Team *team, Round *round, bool three)
{
    const Node *nodes = team->tree->nodes;
    Judged *judged = &team->judged;
    const uint32_t *numbers = team->nodes + team->stacked;
    for (size_t v = 0, to = judged->vectors; v < round->vectors; v++, to++, numbers += SINGLE_LANES) {
        Real3 centres[PARTS];
        Real extents[PARTS], links[PARTS], masses[PARTS];
        for (size_t i = 0; i < PARTS; i++) {
            load_node_pairs(nodes, numbers + i * LANES, offsetof(Node, at.x), &centres[i].x, &centres[i].y);
            load_node_pairs(nodes, numbers + i * LANES, offsetof(Node, at.z), &centres[i].z, &extents[i]);
            load_node_pairs(nodes, numbers + i * LANES, offsetof(Node, child), &links[i], &masses[i]);
        }
        if (three) {
            Single low_words, high_words;
            split_pairs(masses, &low_words, &high_words);
            judged->share.vectors[to] = unpack_dark_share(single_bits(low_words));
        }
        for (size_t i = 0; i < PARTS; i++)
            masses[i] *= team->units.mass;
        split_pairs(extents, &round->sizes[v], &round->places[v]);
        const Single3 at = offsets_from_origin(team, centres);
        judged->x.vectors[to] = at.x;
        judged->y.vectors[to] = at.y;
        judged->z.vectors[to] = at.z;
        judged->mass.vectors[to] = single_from_reals(masses);
    }
}

INLINE Single3 positions_in(const Judged *judged, size_t vector)
{
    return single3(judged->x.vectors[vector], judged->y.vectors[vector], judged->z.vectors[vector]);
}

/* The least softened squared distance from each node to a body of the team, and that to its middle. */
INLINE void measure_round(const Team *team, Round *round)
{
    const Judged *judged = &team->judged;
    const Single eps2 = single_of(team->units.eps2);
    for (size_t v = 0, from = judged->vectors; v < round->vectors; v++, from++) {
        const Single3 at = positions_in(judged, from);
        Single nearest = single_of(INFINITY);
#pragma GCC unroll 8
        for (size_t body = 0; body < TEAM; body++) {
            const Single3 d = single3(at.x - team->x.each[body], at.y - team->y.each[body], at.z - team->z.each[body]);
            nearest = single_min(nearest, single3_dot(d, d, eps2));
        }
        round->q.vectors[v] = nearest;
        const Single3 d = offset_from_middle(team->hull, at);
        round->middle_q.vectors[v] = single3_dot(d, d, eps2);
    }
}

INLINE void list_add(List *list, Ints keep, Ints places)
{
    const Compression compression = compression_of(keep);
    const uint32_t count = list->count;
    compress_store(list->places + count, compression, places);
    list->count = count + compression.count;
}

/* Returns the lanes that are split, and may change their decisions. */
INLINE Ints mix_nodes(Judged *judged, size_t vector, FastUnits units, Sighting node, Ints *decisions)
{
    const MixedNode mixed = mix_node(units, node, judged->share.vectors[vector], *decisions);
    judged->mass.vectors[vector] = mixed.monopole_mass;
    judged->share.vectors[vector] = mixed.monopole_share;
    judged->quadrupole_mass.vectors[vector] = mixed.quadrupole_mass;
    judged->quadrupole_share.vectors[vector] = mixed.quadrupole_share;
    *decisions = mixed.decision;
    return mixed.split;
}

INLINE void judge_round(Team *team, Round *round, bool three)
{
    const FastUnits units = team->units;
    const Hull hull = team->hull;
    Judged *judged = &team->judged;
    uint32_t opened = 0;
    for (uint32_t v = 0, from = judged->vectors; v < round->vectors; v++, from++) {
        const uint32_t first = v * SINGLE_LANES, place = from * SINGLE_LANES;
        const Ints numbers = ints_load(team->nodes + team->stacked + first);
        const Sighting node = {.mass = judged->mass.vectors[from],
                               .outline = unpack_outline(single_bits(round->sizes[v]), single_bits(round->places[v])),
                               .d = offset_from_middle(hull, positions_in(judged, from)),
                               .q = round->q.vectors[v],
                               .pull = ints_load(team->pulls + team->stacked + first)};
        Ints decisions = opening_decision(units, hull, node);
        const Ints split = three ? mix_nodes(judged, from, units, node, &decisions) : (Ints){0};

        const Ints in_round = lane_numbers() + (int32_t)first - (int32_t)round->size; /* holds where negative */
        const Ints monopoles = (in_round & (decisions - AS_QUADRUPOLE)) >> 31;
        const Ints far = monopoles & is_far(units, hull, node, round->middle_q.vectors[v]);
        const Ints places = lane_numbers() + (int32_t)place;
        ints_store(&round->far_masses.vectors[v], single_ints(node.mass) & far);
        ints_store(judged->nodes + place, numbers);
        list_add(&judged->monopoles, (monopoles & ~far) | (in_round & split), places);
        list_add(&judged->quadrupoles, in_round & -(decisions & AS_QUADRUPOLE), places);
        const Compression compression = compression_of(in_round & -(decisions & AS_CHILDREN));
        compress_store(round->opened + opened, compression, numbers);
        compress_store(round->opened_pulls + opened, compression, inherited_pull(hull, node));
        opened += compression.count;
    }
    round->opened_count = opened;
}

INLINE void add_to_far_fields(Team *team, const Round *round)
{
    for (size_t v = 0; v < round->vectors; v++)
        add_to_far_field(&team->far_fields[v],
                         offset_from_middle(team->hull, positions_in(&team->judged, team->judged.vectors + v)),
                         round->middle_q.vectors[v], round->far_masses.vectors[v]);
}

INLINE void stack_children(Team *team, const Round *round)
{
    const Children *child_lists = team->tree->child_lists;
    size_t stacked = team->stacked;
    for (size_t k = 0; k < round->opened_count; k++) {
        const Children *list = &child_lists[round->opened[k] / 2];
        const int32_t pull = round->opened_pulls[k];
        int32_t *pulls = team->pulls + stacked;
        memcpy(team->nodes + stacked, list->child, sizeof list->child);
        for (size_t i = 0; i < 8; i++)
            pulls[i] = pull;
        stacked += list->quadrupole.children;
    }
    team->stacked = (uint32_t)stacked;
}

INLINE Single3 offset_of(const Judged *judged, size_t place, Single3 at)
{
    return offset_to((Monopole){judged->x.each[place], judged->y.each[place], judged->z.each[place], 0.0F}, at);
}

INLINE Single softening_for(const NodeValues *shares, size_t place, SofteningLine line, bool three)
{
    return three ? softening_at(line, shares->each[place]) : line.base;
}

INLINE Single softened_square(const Judged *judged, size_t place, Single3 at, SofteningLine line, bool three)
{
    const Single3 d = offset_of(judged, place, at);
    return single3_dot(d, d, softening_for(&judged->quadrupole_share, place, line, three));
}

/* Here and for quadrupoles, starting the next term early shortens the chain that the processor must see past. */
INLINE Single3 sum_monopoles(const Judged *judged, Single3 at, SofteningLine line, bool three, Single *omega2)
{
    const uint32_t *places = judged->monopoles.places;
    const Single zero = single_of(0.0F);
    Single3 sum = single3(zero, zero, zero), d = offset_of(judged, places[0], at);
    Single q = single3_dot(d, d, softening_for(&judged->share, places[0], line, three));
    for (size_t i = 0, place = places[0]; i < judged->monopoles.count; i++) {
        const size_t next = places[i + 1];
        const Single3 next_d = offset_of(judged, next, at);
        const Single next_q = single3_dot(next_d, next_d, softening_for(&judged->share, next, line, three));
        const Single strength = monopole_strength(q, judged->mass.each[place]);
        sum = single3_fma(strength, d, sum);
        *omega2 += strength;
        place = next;
        d = next_d;
        q = next_q;
    }
    return sum;
}

INLINE Single3 sum_quadrupoles(const Judged *judged, const Quadrupole *tensors, Single3 at, SofteningLine line,
                               bool three, Single *omega2)
{
    const uint32_t *places = judged->quadrupoles.places;
    const Single zero = single_of(0.0F);
    Single3 sum = single3(zero, zero, zero);
    Single q = softened_square(judged, places[0], at, line, three), y = single_inverse_root(q);
    Single next_q = softened_square(judged, places[1], at, line, three);
    for (size_t i = 0; i < judged->quadrupoles.count; i++) {
        const Single3 d = offset_of(judged, places[i], at);
        Single extra = single_of(tensors[i].softening);
        if (three)
            extra *= softening_at(line, judged->quadrupole_share.each[places[i]]);
        const float mass = (three ? &judged->quadrupole_mass : &judged->mass)->each[places[i]];
        sum = add_single_quadrupole(sum, d, q, y, mass, tensors[i], extra);
        *omega2 += single_omega_term(y, mass);
        q = next_q;
        y = single_inverse_root(q);
        next_q = softened_square(judged, places[i + 2], at, line, three);
    }
    return sum;
}

INLINE void sum_lists(Team *team, bool three, bool with_omega)
{
    Judged *judged = &team->judged;
    for (size_t i = 0; i < LOOK_AHEAD; i++)
        judged->monopoles.places[judged->monopoles.count + i] =
            judged->quadrupoles.places[judged->quadrupoles.count + i] = 0;
    Quadrupole tensors[LIST_SIZE];
    for (size_t i = 0; i < judged->quadrupoles.count; i++)
        tensors[i] = team->tree->child_lists[judged->nodes[judged->quadrupoles.places[i]] / 2].quadrupole;

    Row x, y, z, omega2;
    for (uint32_t v = 0; v < VECTORS; v++) {
        const Single3 at = single3(team->x.vectors[v], team->y.vectors[v], team->z.vectors[v]);
        const SofteningLine line = {three ? team->softening_bases.vectors[v] : single_of(team->units.eps2),
                                    team->softening_slopes.vectors[v]};
        Single monopole_omega = single_of(0.0F), quadrupole_omega = monopole_omega;
        const Single3 monopoles = sum_monopoles(judged, at, line, three, &monopole_omega);
        const Single3 quadrupoles = sum_quadrupoles(judged, tensors, at, line, three, &quadrupole_omega);
        omega2.vectors[v] = monopole_omega + quadrupole_omega;
        x.vectors[v] = monopoles.x + quadrupoles.x;
        y.vectors[v] = monopoles.y + quadrupoles.y;
        z.vectors[v] = monopoles.z + quadrupoles.z;
    }
    for (uint32_t body = 0; body < TEAM; body++) {
        team->totals.x[body] += x.each[body];
        team->totals.y[body] += y.each[body];
        team->totals.z[body] += z.each[body];
        if (with_omega)
            team->totals.omega2[body] += omega2.each[body];
    }
    judged->vectors = judged->monopoles.count = judged->quadrupoles.count = 0;
}

#define SUMMER(name, three, with_omega)                                                                                \
    static __attribute__((noinline)) void name(Team *team)                                                             \
    {                                                                                                                  \
        sum_lists(team, three, with_omega);                                                                            \
    }
SUMMER(sum_with_one_length, false, false)
SUMMER(sum_with_three_lengths, true, false)
SUMMER(sum_with_one_length_and_omega, false, true)
SUMMER(sum_with_three_lengths_and_omega, true, true)

/* By the rule's `sums_omega` and `three_lengths`. */
static void (*const summers[2][2])(Team *team) = {{sum_with_one_length, sum_with_three_lengths},
                                                  {sum_with_one_length_and_omega, sum_with_three_lengths_and_omega}};

static void sum_far_fields(Team *team)
{
    float sums[FAR_TERMS] = {0};
    for (size_t place = 0; place < TEAM; place++)
        for (size_t term = 0; term < FAR_TERMS; term++)
            sums[term] += LANE(team->far_fields[place / SINGLE_LANES].terms[term], place % SINGLE_LANES);
    for (size_t body = 0; body < TEAM; body++) {
        const Vec3 pull = far_field_pull(sums, team->hull, team->x.each[body], team->y.each[body], team->z.each[body]);
        team->totals.x[body] += pull.x;
        team->totals.y[body] += pull.y;
        team->totals.z[body] += pull.z;
        team->totals.omega2[body] += sums[FAR_OMEGA];
    }
}

INLINE void place_bodies(Team *team, const Real3 *positions, Vec3 origin)
{
    team->origin = origin;
    for (size_t v = 0; v < VECTORS; v++) {
        const Single3 at = offsets_from_origin(team, positions + v * PARTS);
        team->x.vectors[v] = at.x;
        team->y.vectors[v] = at.y;
        team->z.vectors[v] = at.z;
    }
}

INLINE uint32_t least_spacing(const Team *team, uint32_t size)
{
    float x[TEAM + FOLLOWERS] = {0}, y[TEAM + FOLLOWERS] = {0}, z[TEAM + FOLLOWERS] = {0};
    memcpy(x, &team->x, sizeof team->x);
    memcpy(y, &team->y, sizeof team->y);
    memcpy(z, &team->z, sizeof team->z);
    Row spacings;
    for (size_t v = 0, body = 0; v < VECTORS; v++, body += SINGLE_LANES) {
        Single sum = single_of(0.0F);
        for (size_t next = body + 1; next <= body + FOLLOWERS; next++) {
            const Single3 d =
                single3(single_load(x + next) - team->x.vectors[v], single_load(y + next) - team->y.vectors[v],
                        single_load(z + next) - team->z.vectors[v]);
            sum = single3_dot(d, d, sum);
        }
        spacings.vectors[v] = sum;
    }
    uint32_t least = UINT32_MAX;
    for (uint32_t body = 0; body < TEAM; body++) {
        const uint32_t key = spacing_key(spacings.each[body], body, size);
        least = key < least ? key : least;
    }
    return least;
}

static void start_team(Team *team, uint32_t first)
{
    const Point *points = team->tree->points + first;
    const uint32_t rest = team->tree->rule.count - first, size = rest < TEAM ? rest : TEAM;
    Real3 positions[TEAM / LANES];
    for (uint32_t i = 0; i < TEAM / LANES; i++)
        positions[i] = load_positions(points, i * LANES, size);
    place_bodies(team, positions, points[size / 2].at);
    const uint32_t spacing = least_spacing(team, size);
    place_bodies(team, positions, points[place_in_key(spacing)].at);

    Box box = {0}; /* the origin is one of the bodies */
    float mass = 0.0F;
    for (size_t body = 0; body < size; body++) {
        box = box_with(box, team->x.each[body], team->y.each[body], team->z.each[body]);
        mass += (float)(points[body].mass * team->units.mass);
    }
    team->hull = hull_of(box, spacing);
    for (uint32_t body = 0; team->tree->rule.three_lengths && body < size; body++) {
        const bool dark = team->tree->motions[first + body].dark;
        team->softening_bases.each[body] = softening_base(team->units, dark);
        team->softening_slopes.each[body] = softening_slope(team->units, dark);
    }
    memset(team->far_fields, 0, sizeof team->far_fields);
    memset(&team->totals, 0, sizeof team->totals);
    team->nodes[0] = tree_root(team->tree->rule.massive);
    team->pulls[0] = LANE(own_pull(team->units, team->hull, mass), 0);
    team->stacked = 1;
}

INLINE void walk_as_team(Team *team, bool three)
{
    Round round = {0};
    for (uint32_t rounds = 1; team->stacked > 0; rounds++) {
        round.size = round_size(team->stacked);
        round.vectors = (round.size + SINGLE_LANES - 1) / SINGLE_LANES;
        team->stacked -= round.size;
        fetch_round(team, &round, three);
        measure_round(team, &round);
        judge_round(team, &round, three);
        add_to_far_fields(team, &round);
        stack_children(team, &round);
        team->judged.vectors += round.vectors;
        if (rounds % ROUNDS_PER_SUM == 0 || team->stacked == 0)
            summers[team->tree->rule.sums_omega][three](team);
    }
}

static bool pull_fast(const Tree *tree, uint32_t first, uint32_t end, Vec3 *pulls, double *omegas)
{
    Team team = {.tree = tree, .units = tree->rule.units};
    for (uint32_t start = first; start < end; start += TEAM) {
        start_team(&team, start);
        if (tree->rule.three_lengths)
            walk_as_team(&team, true);
        else
            walk_as_team(&team, false);
        sum_far_fields(&team);
        for (uint32_t i = 0; i < TEAM && start + i < end; i++)
            pulls[start + i - first] =
                fast_pull(vec3(team.totals.x[i], team.totals.y[i], team.totals.z[i]), team.units);
        for (uint32_t i = 0; tree->rule.sums_omega && i < TEAM && start + i < end; i++)
            omegas[start + i - first] = fast_omega2(team.totals.omega2[i], team.units);
    }
    return false;
}

const Puller LANES_NAME(fast_puller) = {pull_fast};
