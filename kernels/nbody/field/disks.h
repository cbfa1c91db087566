/* Disks with closed forms. G = 1; M is the part's mass, a its length and b its height. */
#ifndef KERNELS_NBODY_FIELD_DISKS_H
#define KERNELS_NBODY_FIELD_DISKS_H

#include "kernels/nbody/field/model.h"

/* Phi = -M/sqrt(R^2 + (a + sqrt(z^2 + b^2))^2) (Miyamoto & Nagai 1975). */
INLINE FieldSample miyamoto_nagai_sample(GLOBAL const FieldPart *part, Real3 at)
{
    const double a = part->length, b2 = part->height * part->height;
    const Real planar = at.x * at.x + at.y * at.y, zeta = real_sqrt(at.z * at.z + b2), lifted = a + zeta;
    const Real square = planar + lifted * lifted;
    const Real k = -part->mass / (square * real_sqrt(square) * zeta);
    const Real density =
        k * (-b2 / (4.0 * PI)) * (a * planar + (a + 3.0 * zeta) * lifted * lifted) / (square * zeta * zeta);
    return field_sample_of(real3(k * zeta * at.x, k * zeta * at.y, k * lifted * at.z), density);
}

#define BAR_WIDTH 1.4
#define BAR_HEIGHT 1.0

/* A needle of half-length a, softened as a Miyamoto-Nagai disk is (Long & Murali 1992). */
INLINE FieldSample bar_sample(GLOBAL const FieldPart *part, FieldTurn turn, Real3 at)
{
    const double a = part->length;
    const Real x = at.x * turn.cosine + at.y * turn.sine, y = at.y * turn.cosine - at.x * turn.sine;
    const Real zeta = real_sqrt(at.z * at.z + BAR_HEIGHT * BAR_HEIGHT), lifted = BAR_WIDTH + zeta;
    const Real across = y * y + lifted * lifted, plus = x + a, minus = x - a;
    const Real to_back = real_sqrt(plus * plus + across), to_front = real_sqrt(minus * minus + across);
    const Real sum = to_back + to_front, k = part->mass / (to_back * to_front * sum);

    const Real pull = k * (sum * sum - 4.0 * x * x) / (2.0 * across);
    const Real along = -2.0 * k * x, sideways = -pull * y;
    const Real3 acceleration = real3(along * turn.cosine - sideways * turn.sine,
                                     along * turn.sine + sideways * turn.cosine, -pull * at.z * lifted / zeta);

    /* The Miyamoto-Nagai density, integrated along the needle. Far beyond its ends the two terms cancel, and
     * rounding must not leave a negative density. */
    const Real weight = BAR_WIDTH * y * y + (BAR_WIDTH + 3.0 * zeta) * lifted * lifted;
    const Real linear = 3.0 * weight * across, cubic = 2.0 * weight + BAR_WIDTH * across;
    const Real ends = plus * (linear + cubic * plus * plus) / (to_back * to_back * to_back) -
                      minus * (linear + cubic * minus * minus) / (to_front * to_front * to_front);
    const Real density = part->mass * BAR_HEIGHT * BAR_HEIGHT / (24.0 * PI * a) * real_max(real_of(0.0), ends) /
                         (across * across * zeta * zeta * zeta);
    return field_sample_of(acceleration, density);
}

#endif
