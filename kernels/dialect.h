/* What lets one source compile as host C and as OpenCL C. */
#ifndef KERNELS_DIALECT_H
#define KERNELS_DIALECT_H

#if defined(__OPENCL_VERSION__)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF                   /* the host builds with -ffp-contract=off */
#pragma clang diagnostic ignored "-Wpass-failed" /* a request to unroll is only a hint */

typedef uchar uint8_t;
typedef short int16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

#define GLOBAL __global        /* qualifies what a pointer into a buffer points to */
#define TABLE __constant       /* declares constant data at file scope */
#define TABLE_ENTRY __constant /* qualifies what a pointer into such data points to */
#define INLINE static inline
#define SELDOM static __attribute__((noinline)) /* a function that hot loops hardly ever call */

#define double_bits as_ulong
#define double_from_bits as_double

#else
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define GLOBAL
#define TABLE static const
#define TABLE_ENTRY const
#define INLINE static inline __attribute__((always_inline))
#define SELDOM static __attribute__((noinline, unused))

INLINE uint64_t double_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE double double_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
#endif

#define PI 3.14159265358979323846

#endif
