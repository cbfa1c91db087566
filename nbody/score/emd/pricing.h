/* The simplex method's inner loop: the sink that a source would most like to ship to. */
#ifndef NBODY_SCORE_EMD_PRICING_H
#define NBODY_SCORE_EMD_PRICING_H

#include <stddef.h>

#include "common/cpu/isa.h"

enum { PRICING_PADDING = 8 };

/* The arrays go on for PRICING_PADDING more entries, whose price is minus infinity. */
typedef struct {
    const double *x, *y, *price;
    size_t count;
} Market;

typedef struct {
    double cost; /* distance less price */
    size_t sink;
} Offer;

typedef struct {
    /* The first of the cheapest. */
    Offer (*cheapest)(const Market *market, double x, double y);
} PricingCode;

LANES_DECLARE(PricingCode, pricing_code);

#endif
