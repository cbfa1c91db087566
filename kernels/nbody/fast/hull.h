/* What a team of fast gravity knows about its own bodies before it walks. */
#ifndef KERNELS_NBODY_FAST_HULL_H
#define KERNELS_NBODY_FAST_HULL_H

#include "kernels/single.h"

enum { TEAM = 32, FOLLOWERS = 4 };

typedef struct {
    float least, most;
} Interval;

typedef struct {
    Interval x, y, z;
} Box;

/* The box that holds a team, and the sphere around that. */
typedef struct {
    float x, y, z, radius2;
    float half_x, half_y, half_z;
    uint32_t spacing; /* the least of its bodies' spacing_key */
} Hull;

/* A body's spacing is the sum of its squared distances to the FOLLOWERS bodies after it. Keys are ordered as spacings
 * are, and end with the body's place. `size` counts the team's bodies, since the last team may be short. */
INLINE uint32_t spacing_key(float spacing, uint32_t place, uint32_t size)
{
    return (float_bits(place + FOLLOWERS < size ? spacing : INFINITY) & ~(TEAM - 1U)) | place;
}

INLINE uint32_t place_in_key(uint32_t key)
{
    return key % TEAM;
}

INLINE Interval interval_with(Interval interval, float value)
{
    const Interval wider = {value < interval.least ? value : interval.least,
                            value > interval.most ? value : interval.most};
    return wider;
}

INLINE Box box_with(Box box, float x, float y, float z)
{
    const Box wider = {interval_with(box.x, x), interval_with(box.y, y), interval_with(box.z, z)};
    return wider;
}

INLINE Hull hull_of(Box box, uint32_t spacing)
{
    const float x = 0.5F * (box.x.most - box.x.least), y = 0.5F * (box.y.most - box.y.least);
    const float z = 0.5F * (box.z.most - box.z.least);
    const Hull hull = {box.x.least + x, box.y.least + y, box.z.least + z, x * x + y * y + z * z, x, y, z, spacing};
    return hull;
}

INLINE Single3 offset_from_middle(Hull hull, Single3 at)
{
    return single3(at.x - hull.x, at.y - hull.y, at.z - hull.z);
}

#endif
