/* Nodes are the sources (the heavier side), then a root, then the sinks. Any source may ship to any sink, or leave
 * weight with the root at no cost. To begin with the root supplies every sink, at a cost that no route can reach.
 *
 * The basis is a spanning tree. A source's arc to its parent points up and a sink's points down, so neither needs
 * storing. Flows are whole numbers, which makes ties exact, and the tree is kept strongly feasible, which rules
 * out cycling (Cunningham's rule). */
#include "nbody/score/emd/simplex.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "nbody/score/emd/pricing.h"

enum { NONE = -1, FLOW_BITS = 61 };

typedef struct {
    int32_t parent, first_child, next, previous, depth;
    int64_t flow; /* on the arc that joins it to its parent */
    double cost;  /* of that arc */
} BasisNode;

struct Simplex {
    const PricingCode *pricing;
    BasisNode *nodes;
    double *x, *y, *price; /* along every arc of the tree, the price rises by the arc's cost */
    int32_t root, count;
};

typedef struct {
    int32_t source, target;
    double gain; /* for each unit of flow */
} Arc;

Simplex *simplex_new(size_t capacity, Isa isa, Status *status)
{
    const char *what = "bins to compare";
    const size_t nodes = 2 * capacity + 1 + PRICING_PADDING;
    Simplex *simplex = array_new(1, sizeof *simplex, "transport problem", status);
    if (simplex && (simplex->nodes = array_new(nodes, sizeof(BasisNode), what, status)) &&
        (simplex->x = array_new(nodes, sizeof(double), what, status)) &&
        (simplex->y = array_new(nodes, sizeof(double), what, status)) &&
        (simplex->price = array_new(nodes, sizeof(double), what, status))) {
        simplex->pricing = LANES_PICK(pricing_code, isa);
        return simplex;
    }
    simplex_free(simplex);
    return NULL;
}

void simplex_free(Simplex *simplex)
{
    if (!simplex)
        return;
    free(simplex->nodes);
    free(simplex->x);
    free(simplex->y);
    free(simplex->price);
    free(simplex);
}

static void attach(BasisNode *nodes, int32_t child, int32_t parent)
{
    const int32_t sibling = nodes[parent].first_child;
    nodes[child].parent = parent;
    nodes[child].previous = NONE;
    nodes[child].next = sibling;
    if (sibling != NONE)
        nodes[sibling].previous = child;
    nodes[parent].first_child = child;
}

static void detach(BasisNode *nodes, int32_t child)
{
    const BasisNode *node = &nodes[child];
    if (node->previous == NONE)
        nodes[node->parent].first_child = node->next;
    else
        nodes[node->previous].next = node->next;
    if (node->next != NONE)
        nodes[node->next].previous = node->previous;
}

/* Sets depths and prices from `top` down. Each comes afresh from its parent's, so rounding does not build up. */
static void refresh(Simplex *simplex, int32_t top)
{
    BasisNode *nodes = simplex->nodes;
    for (int32_t at = top;;) {
        BasisNode *node = &nodes[at];
        node->depth = nodes[node->parent].depth + 1;
        simplex->price[at] = simplex->price[node->parent] + (at < simplex->root ? -node->cost : node->cost);
        if (node->first_child != NONE) {
            at = node->first_child;
            continue;
        }
        while (at != top && nodes[at].next == NONE)
            at = nodes[at].parent;
        if (at == top)
            return;
        at = nodes[at].next;
    }
}

static double distance(const Simplex *simplex, int32_t a, int32_t b)
{
    const double dx = simplex->x[b] - simplex->x[a], dy = simplex->y[b] - simplex->y[a];
    return sqrt(dx * dx + dy * dy);
}

/* The cycle that an entering arc closes runs from `apex` down to the arc's source, and from its target back up. */
typedef struct {
    int32_t apex;
    int32_t leaving; /* the node whose arc to its parent runs dry */
    bool above_source;
    int64_t flow;
} Cycle;

/* Of the arcs that run dry first, the last one round the cycle leaves. */
static Cycle find_cycle(const Simplex *simplex, Arc arc)
{
    const BasisNode *nodes = simplex->nodes;
    Cycle down = {.above_source = true, .flow = INT64_MAX}, up = {.flow = INT64_MAX};
    int32_t a = arc.source, b = arc.target;
    while (a != b) {
        if (nodes[a].depth >= nodes[b].depth) {
            if (a < simplex->root && nodes[a].flow < down.flow) {
                down.flow = nodes[a].flow;
                down.leaving = a;
            }
            a = nodes[a].parent;
        } else {
            if (b > simplex->root && nodes[b].flow <= up.flow) {
                up.flow = nodes[b].flow;
                up.leaving = b;
            }
            b = nodes[b].parent;
        }
    }
    down.apex = up.apex = a;
    return up.flow <= down.flow ? up : down;
}

static void pivot(Simplex *simplex, Arc arc)
{
    BasisNode *nodes = simplex->nodes;
    const Cycle cycle = find_cycle(simplex, arc);
    for (int32_t at = arc.source; at != cycle.apex; at = nodes[at].parent)
        nodes[at].flow += at < simplex->root ? -cycle.flow : cycle.flow;
    for (int32_t at = arc.target; at != cycle.apex; at = nodes[at].parent)
        nodes[at].flow += at < simplex->root ? cycle.flow : -cycle.flow;

    /* The subtree that was cut off now hangs by the new arc, so the path from that to the cut turns over. */
    const int32_t top = cycle.above_source ? arc.source : arc.target;
    BasisNode link = {
        .parent = cycle.above_source ? arc.target : arc.source,
        .flow = cycle.flow,
        .cost = arc.target == simplex->root ? 0.0 : distance(simplex, arc.source, arc.target),
    };
    for (int32_t at = top; link.parent != cycle.leaving;) {
        const BasisNode old = nodes[at];
        detach(nodes, at);
        attach(nodes, at, link.parent);
        nodes[at].flow = link.flow;
        nodes[at].cost = link.cost;
        link = (BasisNode){.parent = at, .flow = old.flow, .cost = old.cost};
        at = old.parent;
    }
    refresh(simplex, top);
}

static Arc best_arc_from(const Simplex *simplex, int32_t source)
{
    const int32_t first = simplex->root + 1;
    const Market market = {simplex->x + first, simplex->y + first, simplex->price + first,
                           (size_t)(simplex->count - first)};
    const Offer offer = simplex->pricing->cheapest(&market, simplex->x[source], simplex->y[source]);
    if (offer.cost < 0.0)
        return (Arc){source, first + (int32_t)offer.sink, -simplex->price[source] - offer.cost};
    return (Arc){source, simplex->root, -simplex->price[source]};
}

/* Goes round the sources until none has an arc that gains more than `noise`. */
static void optimise(Simplex *simplex, double noise)
{
    int32_t content = 0; /* the sources in a row that have none */
    for (int32_t source = 0; content < simplex->root; source = (source + 1) % simplex->root) {
        const Arc arc = best_arc_from(simplex, source);
        content = arc.gain > noise ? 0 : content + 1;
        if (content == 0)
            pivot(simplex, arc);
    }
}

static int64_t whole_weight(const Pile *pile, int exponent)
{
    return (int64_t)round(ldexp(pile->weight, exponent));
}

static void add_node(Simplex *simplex, double x, double y, int64_t flow)
{
    const int32_t at = simplex->count++;
    simplex->nodes[at] = (BasisNode){.parent = NONE, .first_child = NONE, .flow = flow};
    simplex->x[at] = x;
    simplex->y[at] = y;
    simplex->price[at] = 0.0;
}

static void add_piles(Simplex *simplex, const Pile *piles, size_t count, int exponent)
{
    for (size_t i = 0; i < count; i++) {
        const int64_t flow = whole_weight(&piles[i], exponent);
        if (flow > 0)
            add_node(simplex, piles[i].x, piles[i].y, flow);
    }
}

/* More than any distance between two nodes. */
static double beyond_all_distances(const Simplex *simplex)
{
    double furthest = 0.0;
    for (int32_t at = 0; at < simplex->count; at++)
        if (at != simplex->root && distance(simplex, 0, at) > furthest)
            furthest = distance(simplex, 0, at);
    return furthest > 0.0 ? 2.5 * furthest : 1.0;
}

double simplex_work(Simplex *simplex, const Pile *a, const Pile *b, size_t count)
{
    double total = 0.0;
    for (size_t i = 0; i < count; i++)
        total += a[i].weight + b[i].weight;
    int exponent = 0;
    frexp(total, &exponent);
    exponent = FLOW_BITS - exponent;
    int64_t excess = 0;
    for (size_t i = 0; i < count; i++)
        excess += whole_weight(&a[i], exponent) - whole_weight(&b[i], exponent);

    simplex->count = 0;
    add_piles(simplex, excess >= 0 ? a : b, count, exponent);
    simplex->root = simplex->count;
    add_node(simplex, 0.0, 0.0, 0);
    add_piles(simplex, excess >= 0 ? b : a, count, exponent);
    for (int32_t at = simplex->count; at < simplex->count + PRICING_PADDING; at++)
        simplex->price[at] = -INFINITY;

    const double dear = beyond_all_distances(simplex);
    for (int32_t at = 0; at < simplex->count; at++) {
        if (at == simplex->root)
            continue;
        simplex->nodes[at].cost = at < simplex->root ? 0.0 : dear;
        attach(simplex->nodes, at, simplex->root);
        refresh(simplex, at);
    }
    /* A price is a sum along a path of the tree, with one rounding for each node on it. */
    optimise(simplex, DBL_EPSILON * dear * (simplex->count + 8));

    double work = 0.0;
    for (int32_t at = 0; at < simplex->count; at++)
        if (at != simplex->root && simplex->nodes[at].parent != simplex->root)
            work += (double)simplex->nodes[at].flow * simplex->nodes[at].cost;
    return ldexp(work, -exponent);
}
