#include "nbody/field/batch.h"

#include "kernels/nbody/field/field.h"

static void sample(const Field *field, FieldInstant now, const Points *at, size_t count, Points *acceleration,
                   double *density)
{
    for (size_t i = 0; i < count; i += LANES) {
        const Real3 point = real3(real_load(at->x + i), real_load(at->y + i), real_load(at->z + i));
        const FieldSample found = field_sample(&field->model, field->tables, now, point);
        real_store(acceleration->x + i, found.acceleration.x);
        real_store(acceleration->y + i, found.acceleration.y);
        real_store(acceleration->z + i, found.acceleration.z);
        real_store(density + i, found.density);
    }
}

static void sum_gaussians(const Gaussian *terms, size_t term_count, const double *x, size_t count, double *value,
                          double *slope)
{
    const Real lowest = real_of(-200.0); /* keeps clear of subnormal numbers, which are slow */
    for (size_t i = 0; i < count; i += LANES) {
        const Real square = real_load(x + i) * real_load(x + i);
        Real sum = real_of(0.0), rates = real_of(0.0);
        for (size_t k = 0; k < term_count; k++) {
            const Real term = terms[k].height * real_exp(real_max(lowest, -terms[k].rate * square));
            sum += term;
            rates += terms[k].rate * term;
        }
        real_store(value + i, sum);
        real_store(slope + i, 2.0 * rates);
    }
}

const FieldBatches LANES_NAME(field_batches) = {sample, sum_gaussians};
