/* The fused multiply-add for x86-64 processors that lack one. The build sends every call of fma through fused.c. */
#ifndef COMMON_MATHS_FUSED_H
#define COMMON_MATHS_FUSED_H

/* Exactly fma's result, in the default rounding mode. */
double fused_in_software(double a, double b, double c);

#endif
