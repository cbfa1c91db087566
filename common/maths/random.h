/* The dSFMT-19937 stream, and the draws that workunits make from it. Each plain draw takes one value. */
#ifndef COMMON_MATHS_RANDOM_H
#define COMMON_MATHS_RANDOM_H

#include <dSFMT.h>

#include "kernels/vec3.h"

/* It may be copied, and needs no more than a double's alignment, so a Lua userdata can hold it. */
typedef struct {
    dsfmt_t state;
} Random;

/* A seed as workunits give it: truncated toward zero, modulo 2^32. It is 0 for a number that is not finite. */
uint32_t random_seed_of(double number);

void random_start(Random *random, uint32_t seed);

double random_one_to_two(Random *random);                       /* [1, 2) */
double random_close_open(Random *random);                       /* [0, 1) */
double random_open_close(Random *random);                       /* (0, 1] */
double random_open_open(Random *random);                        /* (0, 1) */
double random_between(Random *random, double low, double high); /* low + (high - low) (0, 1) */

Vec3 random_cube_point(Random *random); /* each of x, y, z in turn between -1 and 1 */
Vec3 random_direction(Random *random);  /* isotropic: the first cube point in the unit ball, scaled to length 1 */

#endif
