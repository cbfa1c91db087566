/* The transport problem in a plane, by the network simplex method. Distances are computed as they are needed,
 * so memory grows only with the number of piles. */
#ifndef NBODY_SCORE_EMD_SIMPLEX_H
#define NBODY_SCORE_EMD_SIMPLEX_H

#include "nbody/score/emd/transport.h"

typedef struct Simplex Simplex;

/* As their namesakes in transport.h, for piles that are known to be sound. */
Simplex *simplex_new(size_t capacity, Isa isa, Status *status);
void simplex_free(Simplex *simplex);
double simplex_work(Simplex *simplex, const Pile *a, const Pile *b, size_t count);

#endif
