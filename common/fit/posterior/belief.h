/* A Gaussian that is cut off at the faces of the unit cube, in which a posterior's variables lie. */
#ifndef COMMON_FIT_POSTERIOR_BELIEF_H
#define COMMON_FIT_POSTERIOR_BELIEF_H

#include "common/fit/posterior/algebra.h"
#include "common/maths/random.h"

#define CUBE_PRECISION 12.0 /* of a variable that is uniform from 0 to 1 */

/* Its logarithm at u is shift.u - u.precision.u / 2, plus a constant. The precision may be singular. */
typedef struct {
    Matrix precision;
    Vector shift;
} Belief;

/* With each variance multiplied by `factor`, and then the prior's tilt added to the shift. */
Belief belief_temper(const Belief *belief, double factor, const Vector *tilt, size_t n);

/* The Gaussian with that mean and covariance. */
Belief belief_about(const Cloud *cloud, size_t n);

/* Draws `count` points of n numbers each, which are all but independent. */
void belief_draw(const Belief *belief, size_t n, Random *random, double *points, size_t count);

/* Points that fill the cube evenly along each variable: a Latin hypercube. */
void belief_fill_cube(size_t n, Random *random, double *points, size_t count);

#endif
