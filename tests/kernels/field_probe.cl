/* The external field at given points, to compare with the host's. */
#include "kernels/nbody/field/field.h"

__kernel void field_probe(GLOBAL const FieldModel *model, GLOBAL const double *tables, FieldInstant now,
                          GLOBAL const Vec3 *at, GLOBAL FieldSample *found, uint count)
{
    const size_t i = get_global_id(0);
    if (i < count)
        found[i] = field_sample(model, tables, now, at[i]);
}
