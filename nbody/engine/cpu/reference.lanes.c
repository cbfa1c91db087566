/* Reference gravity. One walk serves a group of neighbours, noting each node with the bodies that accept it; the
 * notes are then summed without branches. Each body gets the terms of walk_alone, in its order. */
#include "kernels/nbody/walk.h"
#include "nbody/engine/cpu/compress.h"
#include "nbody/engine/cpu/lanes.h"
#include "nbody/engine/cpu/pullers.h"

#if LANES == 1

static bool pull_by_reference(const Tree *tree, uint32_t first, uint32_t end, Vec3 *pulls, double *omegas)
{
    bool incest = false;
    for (uint32_t body = first; body < end; body++) {
        double omega2;
        pulls[body - first] = walk_alone(tree->rule, tree->nodes, tree->tensors, body, tree->points[body].at,
                                         tree->motions[body].dark, &incest, &omega2);
        if (tree->rule.sums_omega)
            omegas[body - first] = omega2;
    }
    return incest;
}

#else

enum { GROUP = 32, VECTORS = GROUP / LANES, NOTES = 192 };

typedef uint32_t BodyMask; /* a bit for each body of the group */

typedef struct {
    Vec3 at;
    double mass;
    union {
        Tensor tensor; /* of a cell */
        size_t dark;   /* of a body */
    };
} Source;

/* Copies of accepted nodes, few enough to stay in the first-level cache while every vector goes through them. */
typedef struct {
    Source sources[NOTES];
    BodyMask masks[NOTES + SINGLE_LANES];
    Real3 sums[VECTORS];
    Real omegas[VECTORS];
} Notes;

typedef struct {
    Real3 at[VECTORS];
    Real eps2;                  /* for cells, and for bodies too if there is one length */
    Real body_eps2[VECTORS][2]; /* otherwise: towards light and towards dark bodies */
    Notes cells, bodies;
} Group;

/* The notes that concern one vector of bodies. */
typedef struct {
    uint32_t offsets[NOTES + SINGLE_LANES]; /* of their sources, in bytes */
    uint32_t lanes[NOTES + SINGLE_LANES];
    Real q[NOTES], y[NOTES];
} Terms;

INLINE size_t choose_terms(Terms *terms, const Notes *notes, size_t count, unsigned vector)
{
    size_t kept = 0;
    Ints offsets = lane_numbers() * (int)sizeof(Source);
    for (size_t i = 0; i < count; i += SINGLE_LANES) {
        const Ints lanes = ints_load(notes->masks + i) >> vector * LANES & ((1 << LANES) - 1);
        const Compression compression = compression_of(-lanes);
        compress_store(terms->offsets + kept, compression, offsets);
        compress_store(terms->lanes + kept, compression, lanes);
        kept += compression.count;
        offsets += SINGLE_LANES * (int)sizeof(Source);
    }
    return kept;
}

INLINE const Source *source_at(const Notes *notes, uint32_t offset)
{
    return (const Source *)((const char *)notes->sources + offset);
}

/* A term is one long chain of operations, and a processor cannot look far enough ahead to overlap whole ones.
 * Four short loops keep it busier than one long one. */
INLINE void sum_notes(const Group *group, Notes *notes, size_t count, bool quadrupoles, bool by_kind, bool with_omega)
{
    const Real eps2 = group->eps2;
    ints_store(notes->masks + count, (Ints){0});
    for (unsigned v = 0; v < VECTORS; v++) {
        Terms terms;
        const size_t kept = choose_terms(&terms, notes, count, v);
        const Real3 at = group->at[v];
#pragma GCC unroll 2
        for (size_t i = 0; i < kept; i++) {
            const Source *source = source_at(notes, terms.offsets[i]);
            terms.q[i] = squared_length(real3_sub(real3_of(source->at), at)) +
                         (by_kind ? group->body_eps2[v][source->dark] : eps2);
        }
#pragma GCC unroll 2
        for (size_t i = 0; i < kept; i++)
            terms.y[i] = inverse_root_estimate(terms.q[i]);
#pragma GCC unroll 2
        for (size_t i = 0; i < kept; i++)
            terms.y[i] = real_keep(mask_from_lanes(terms.lanes[i]), refine_inverse_root(terms.q[i], terms.y[i]));
        Real3 sum = notes->sums[v];
        Real omega2 = notes->omegas[v];
        for (size_t i = 0; i < kept; i++) {
            const Source *source = source_at(notes, terms.offsets[i]);
            const Real3 d = real3_sub(real3_of(source->at), at);
            sum = quadrupoles ? add_quadrupole(sum, d, terms.q[i], terms.y[i], source->mass, source->tensor)
                              : add_monopole(sum, d, terms.y[i], source->mass);
            omega2 += omega_term(terms.y[i], source->mass);
        }
        notes->sums[v] = sum;
        if (with_omega)
            notes->omegas[v] = omega2;
    }
}

typedef void Summer(const Group *group, Notes *notes, size_t count);

#define SUMMER(name, quadrupoles, by_kind, with_omega)                                                                 \
    static void name(const Group *group, Notes *notes, size_t count)                                                   \
    {                                                                                                                  \
        sum_notes(group, notes, count, quadrupoles, by_kind, with_omega);                                              \
    }
SUMMER(sum_monopoles, false, false, false)
SUMMER(sum_by_kind, false, true, false)
SUMMER(sum_quadrupoles, true, false, false)
SUMMER(sum_monopoles_and_omega, false, false, true)
SUMMER(sum_by_kind_and_omega, false, true, true)
SUMMER(sum_quadrupoles_and_omega, true, false, true)

/* By the rule's `sums_omega`, and then by its `quadrupoles` or its `three_lengths`. */
static Summer *const cell_summers[2][2] = {{sum_monopoles, sum_quadrupoles},
                                           {sum_monopoles_and_omega, sum_quadrupoles_and_omega}};
static Summer *const body_summers[2][2] = {{sum_monopoles, sum_by_kind},
                                           {sum_monopoles_and_omega, sum_by_kind_and_omega}};

INLINE BodyMask bodies_that_open(const Group *group, const Node *node)
{
    const Real3 centre = real3_of(node->at);
    const Real opening = real_of(node->extent.opening);
    BodyMask mask = 0;
#pragma GCC unroll 16
    for (unsigned v = 0; v < VECTORS; v++)
        mask |= mask_lanes(real_lt(squared_length(real3_sub(centre, group->at[v])), opening)) << v * LANES;
    return mask;
}

INLINE void note_node(Notes *notes, size_t index, const Node *node, BodyMask mask)
{
    notes->sources[index].at = node->at;
    notes->sources[index].mass = node->mass;
    notes->masks[index] = mask;
}

/* Returns the bodies that met their own nodes. A cell is noted even if nobody accepts it, so that no address waits
 * for the outcome of a test. */
static BodyMask walk_together(const Tree *tree, Group *group, uint32_t first, BodyMask everyone)
{
    /* For each opened cell that has children left: where it ends, and who opened it. */
    uint32_t ends[DEEPEST_LEVEL + 3];
    BodyMask openers[DEEPEST_LEVEL + 3];
    Summer *const sum_cells = cell_summers[tree->rule.sums_omega][tree->rule.quadrupoles];
    Summer *const sum_bodies = body_summers[tree->rule.sums_omega][tree->rule.three_lengths];
    const Node *nodes = tree->nodes;
    const Tensor *tensors = tree->tensors;
    const uint32_t end = ends[0] = ends[1] = 2 * tree->rule.massive;
    size_t depth = 1, cells = 0, bodies = 0;
    BodyMask met = 0;
    openers[0] = openers[1] = everyone;

    for (uint32_t here = tree_root(tree->rule.massive); here < end;) {
        const Node *node = &nodes[here];
        const BodyMask walking = openers[depth];
        uint32_t next = node->skip;
        depth -= next == ends[depth];
        __builtin_prefetch(&nodes[next]);
        if (node_is_body(here)) {
            const uint32_t lane = here / 2 - first;
            met |= lane < GROUP ? walking & 1U << lane : 0;
            group->bodies.sources[bodies].dark = node->child / LEAF_DARK;
            note_node(&group->bodies, bodies++, node, walking);
            if (bodies == NOTES) {
                sum_bodies(group, &group->bodies, bodies);
                bodies = 0;
            }
        } else {
            __builtin_prefetch(&nodes[node->child]);
            group->cells.sources[cells].tensor = tensors[here / 2];
            const BodyMask opening = bodies_that_open(group, node) & walking;
            note_node(&group->cells, cells++, node, walking & ~opening);
            if (opening) {
                ends[++depth] = next;
                openers[depth] = opening;
                next = node->child;
            }
            if (cells == NOTES) {
                sum_cells(group, &group->cells, cells);
                cells = 0;
            }
        }
        here = next;
    }
    sum_bodies(group, &group->bodies, bodies);
    sum_cells(group, &group->cells, cells);
    return met;
}

static void start_group(Group *group, const Tree *tree, uint32_t first, uint32_t end)
{
    group->eps2 = real_of(tree->rule.eps2.mixed);
    for (uint32_t v = 0; v < VECTORS; v++) {
        group->at[v] = load_positions(tree->points, first + v * LANES, end);
        if (tree->rule.three_lengths)
            load_softenings(tree->rule.eps2, tree->motions, first + v * LANES, end, group->body_eps2[v]);
        group->cells.sums[v] = group->bodies.sums[v] = real3_of(vec3(0.0, 0.0, 0.0));
        group->cells.omegas[v] = group->bodies.omegas[v] = real_of(0.0);
    }
}

/* Bits for those of a group's bodies that come before `end`. */
static BodyMask bodies_before(uint32_t first, uint32_t end)
{
    return end <= first ? 0 : (BodyMask)((1ULL << (end - first < GROUP ? end - first : GROUP)) - 1);
}

static bool pull_by_reference(const Tree *tree, uint32_t first, uint32_t end, Vec3 *pulls, double *omegas)
{
    bool incest = false;
    for (uint32_t start = first; start < end; start += GROUP) {
        Group group;
        start_group(&group, tree, start, end - start < GROUP ? end : start + GROUP);
        const BodyMask everyone = bodies_before(start, end);
        const BodyMask met = walk_together(tree, &group, start, everyone);
        incest |= met != (everyone & bodies_before(start, tree->rule.massive));
        for (uint32_t v = 0; v < VECTORS; v++)
            store_vectors(pulls, start - first + v * LANES, end - first,
                          total_pull(group.cells.sums[v], group.bodies.sums[v]));
        for (uint32_t v = 0; tree->rule.sums_omega && v < VECTORS; v++)
            store_values(omegas, start - first + v * LANES, end - first,
                         group.cells.omegas[v] + group.bodies.omegas[v]);
    }
    return incest;
}

#endif

const Puller LANES_NAME(reference_puller) = {pull_by_reference};
