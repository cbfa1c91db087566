/* What a device must get right before it is given work, and a measure of its speed. */
#include "kernels/common/arithmetic.h"

__kernel void arithmetic(__global const Operands *operands, __global double *results, uint count)
{
    const size_t i = get_global_id(0);
    if (i < count)
        operate(operands[i], results + i * OPERATIONS);
}

/* SPEED_CHAINS multiply-adds a round, of which none waits for another. */
#define MULTIPLY_AND_ADD(Number)                                                                                       \
    const Number x = (Number)(1.0 / (double)(get_global_id(0) + 2));                                                   \
    Number chains[SPEED_CHAINS], sum = 0;                                                                              \
    for (int k = 0; k < SPEED_CHAINS; k++)                                                                             \
        chains[k] = k;                                                                                                 \
    for (uint round = 0; round < rounds; round++)                                                                      \
        for (int k = 0; k < SPEED_CHAINS; k++)                                                                         \
            chains[k] = fma(chains[k], x, x);                                                                          \
    for (int k = 0; k < SPEED_CHAINS; k++)                                                                             \
        sum += chains[k];                                                                                              \
    results[get_global_id(0)] = sum

__kernel void speed(__global double *results, uint rounds)
{
    MULTIPLY_AND_ADD(double);
}

__kernel void single_speed(__global double *results, uint rounds)
{
    MULTIPLY_AND_ADD(float);
}
