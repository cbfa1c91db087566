#include "nbody/score/emd/transport.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "nbody/score/emd/simplex.h"

/* A point where a convex, piecewise linear function's slope rises. */
typedef struct {
    double at, rise;
} Kink;

struct Transport {
    Simplex *simplex;
    Kink *kinks; /* a heap with the rightmost on top */
    size_t kink_count;
};

Transport *transport_new(size_t capacity, Isa isa, Status *status)
{
    Transport *transport = array_new(1, sizeof *transport, "transport problem", status);
    if (transport && (transport->simplex = simplex_new(capacity, isa, status)) &&
        (transport->kinks = array_new(2 * capacity, sizeof(Kink), "bins to compare", status)))
        return transport;
    transport_free(transport);
    return NULL;
}

void transport_free(Transport *transport)
{
    if (!transport)
        return;
    simplex_free(transport->simplex);
    free(transport->kinks);
    free(transport);
}

static void push_kink(Transport *transport, Kink kink)
{
    Kink *heap = transport->kinks;
    size_t at = transport->kink_count++;
    for (; at > 0 && heap[(at - 1) / 2].at < kink.at; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = kink;
}

static void pop_kink(Transport *transport)
{
    Kink *heap = transport->kinks;
    const size_t count = --transport->kink_count;
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child].at < heap[child + 1].at;
        if (heap[child].at <= heap[count].at)
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
}

/* One step of isotonic regression in the L1 norm. The heap describes the least misfit so far as a function of a
 * ceiling on the fitted values. Adds the term weight |x - target|, and returns how much the minimum grows. */
static double fit_next(Transport *transport, double target, double weight)
{
    push_kink(transport, (Kink){target, 2.0 * weight});
    double growth = 0.0;
    for (double left = weight; left > 0.0;) {
        Kink *top = transport->kinks;
        const double taken = top->rise < left ? top->rise : left;
        growth += taken * (top->at - target);
        left -= taken;
        top->rise -= taken;
        if (top->rise == 0.0)
            pop_kink(transport);
    }
    return growth;
}

/* On a line, what crosses a gap is the heavier side's surplus to the left of it, less the part of the excess that
 * is left behind there. That part grows from 0 to `excess` along the line, so the best choice is the monotone fit
 * to the surpluses. With equal totals this is the area between the two cumulative distributions. */
static double line_work(Transport *transport, const Pile *heavy, const Pile *light, size_t count, double excess)
{
    transport->kink_count = 0;
    double work = 0.0, surplus = 0.0, x = heavy[0].x < light[0].x ? heavy[0].x : light[0].x;
    for (size_t h = 0, l = 0; h < count || l < count;) {
        const bool heavy_next = l == count || (h < count && heavy[h].x <= light[l].x);
        const Pile *pile = heavy_next ? &heavy[h++] : &light[l++];
        const double gap = pile->x - x;
        if (gap > 0.0) {
            const double target = surplus < 0.0 ? 0.0 : surplus > excess ? excess : surplus;
            work += gap * fabs(surplus - target) + fit_next(transport, target, gap);
        }
        surplus += heavy_next ? pile->weight : -pile->weight;
        x = pile->x;
    }
    return work;
}

static bool ascends_along(const Pile *piles, size_t count, double y)
{
    for (size_t i = 0; i < count; i++)
        if (piles[i].y != y || (i > 0 && piles[i].x < piles[i - 1].x))
            return false;
    return true;
}

/* The bound keeps squared distances finite. */
static bool are_sound(const Pile *piles, size_t count)
{
    const double bound = 1e150;
    for (size_t i = 0; i < count; i++)
        if (!(fabs(piles[i].x) < bound && fabs(piles[i].y) < bound && piles[i].weight >= 0.0 &&
              piles[i].weight < bound))
            return false;
    return true;
}

double transport_work(Transport *transport, Pile *a, Pile *b, size_t count)
{
    if (!are_sound(a, count) || !are_sound(b, count))
        return NAN;
    if (count == 0)
        return 0.0;

    /* By the triangle inequality, what two piles in one place have in common is best left there. */
    double excess = 0.0;
    for (size_t i = 0; i < count; i++) {
        excess += a[i].weight - b[i].weight;
        if (a[i].x == b[i].x && a[i].y == b[i].y) {
            const double common = a[i].weight < b[i].weight ? a[i].weight : b[i].weight;
            a[i].weight -= common;
            b[i].weight -= common;
        }
    }
    if (!ascends_along(a, count, a[0].y) || !ascends_along(b, count, a[0].y))
        return simplex_work(transport->simplex, a, b, count);
    return excess >= 0.0 ? line_work(transport, a, b, count, excess) : line_work(transport, b, a, count, -excess);
}
