#include "nbody/score/emd/pricing.h"

#include "kernels/real.h"

static Offer cheapest(const Market *market, double x, double y)
{
    Real least = real_of(INFINITY), where = real_of(0.0), here = where;
    for (size_t at = 0; at < market->count; at += LANES) {
        const Real dx = real_load(market->x + at) - x, dy = real_load(market->y + at) - y;
        const Real cost = real_sqrt(dx * dx + dy * dy) - real_load(market->price + at);
        where = real_select(real_lt(cost, least), here, where);
        least = real_min(cost, least);
        here += (double)LANES;
    }

    Offer best = {INFINITY, 0};
    for (int lane = 0; lane < LANES; lane++) {
        const Offer offer = {LANE(least, lane), (size_t)((int)LANE(where, lane) + lane)};
        if (offer.cost < best.cost || (offer.cost == best.cost && offer.sink < best.sink))
            best = offer;
    }
    return best;
}

const PricingCode LANES_NAME(pricing_code) = {cheapest};
