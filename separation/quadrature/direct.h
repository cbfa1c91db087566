/* The tiles of the sum as it is defined: every node of every axis. */
#ifndef SEPARATION_QUADRATURE_DIRECT_H
#define SEPARATION_QUADRATURE_DIRECT_H

#include "separation/quadrature/axis.h"
#include "separation/quadrature/batch.h"

uint64_t direct_tile_count(const Axis axes[AXES]);

/* Adds tiles, from number `first` on, until the batch is full or there are no more. */
void direct_fill(const Axis axes[AXES], uint64_t first, Batch *batch);

/* The sum of the auxiliary term, which is a product of three sums because it does not depend on position. */
double direct_auxiliary(const Axis axes[AXES], const Term *term);

#endif
