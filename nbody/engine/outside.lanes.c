#include "nbody/engine/outside.h"

#include "nbody/engine/cpu/lanes.h"
#include "nbody/field/field.h"

static void add_to_bodies(const Outside *outside, const Field *field, const Point *points, uint32_t count,
                          Vec3 *accelerations)
{
    Outside here = *outside;
    here.has_field = field != NULL;
    for (uint32_t first = 0; first < count; first += LANES) {
        Real3 sum = real3_of(accelerations[first]);
        for (uint32_t lane = 1; lane < LANES && first + lane < count; lane++)
            real3_set_lane(&sum, (int)lane, accelerations[first + lane]);
        sum = add_outside(sum, here, field ? &field->model : NULL, field ? field->tables : NULL,
                          load_positions(points, first, count));
        store_vectors(accelerations, first, count, sum);
    }
}

const OutsideAdder LANES_NAME(outside_adder) = {add_to_bodies};
