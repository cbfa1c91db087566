/* Which stars lie where the integrals are taken: inside the footprint, and outside every cut. */
#ifndef SEPARATION_MODEL_COVERAGE_H
#define SEPARATION_MODEL_COVERAGE_H

#include "separation/model/catalogue.h"

typedef struct {
    size_t outside, cut; /* of the footprint; and inside it, but in a cut */
    size_t beyond[AXES]; /* of those outside, how many are so along each axis */
} Strays;

/* Counts the other stars, and with `drop` takes them out of the catalogue. A star that only the rounding of its
 * coordinates has put across an edge is no stray. */
bool coverage_find_strays(Catalogue *stars, const Survey *survey, bool drop, Strays *strays, Status *status);

#endif
