/* The least work that moves one set of weighted points in a plane onto another. */
#ifndef NBODY_SCORE_EMD_TRANSPORT_H
#define NBODY_SCORE_EMD_TRANSPORT_H

#include <stddef.h>

#include "common/base/status.h"
#include "common/cpu/isa.h"

typedef struct {
    double x, y, weight;
} Pile;

typedef struct Transport Transport;

/* Work space for up to `capacity` piles a side. NULL on failure. */
Transport *transport_new(size_t capacity, Isa isa, Status *status);
void transport_free(Transport *transport);

/* The least sum of weight times distance that matches all of the lighter side; the heavier leaves its excess
 * wherever that is cheapest. Both sides have `count` piles, whose weights may be changed. The result is not a
 * number if a weight is negative or anything is not finite. */
double transport_work(Transport *transport, Pile *a, Pile *b, size_t count);

#endif
