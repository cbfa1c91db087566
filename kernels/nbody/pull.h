/* The pull of one body or one cell, in double precision. d runs from the body that is pulled to the source. */
#ifndef KERNELS_NBODY_PULL_H
#define KERNELS_NBODY_PULL_H

#include "kernels/elementary.h"
#include "kernels/nbody/tree.h"

INLINE Real squared_length(Real3 d)
{
    return real_fma(d.z, d.z, real_fma(d.y, d.y, d.x * d.x));
}

/* q^(-1/2) within 4e-7, for a positive normal q. Halving the exponent field gives a y with q y^2 between 3/4 and
 * 27/32, and a minimax cubic in that corrects it. */
INLINE Real inverse_root_estimate(Real q)
{
    const Real rough = real_from_bits(0x5fe4000000000000UL - (real_bits(q) >> 1)), t = q * rough * rough;
    const Real cubic = horner(real_of(-0.694117026028947), t, 2.322586559917274);
    return rough * horner(horner(cubic, t, -3.0821935360689423), t, 2.452720896526537);
}

/* One third-order step takes that to about one unit in the last place. */
INLINE Real refine_inverse_root(Real q, Real y)
{
    const Real error = real_fma(-(q * y), y, real_of(1.0));
    return real_fma(y * error, horner(real_of(0.375), error, 0.5), y);
}

/* On a GPU this costs about half as much as a root and a quotient. */
INLINE Real inverse_root(Real q)
{
    return refine_inverse_root(q, inverse_root_estimate(q));
}

INLINE Real3 real3_fma(Real k, Real3 v, Real3 sum)
{
    return real3(real_fma(k, v.x, sum.x), real_fma(k, v.y, sum.y), real_fma(k, v.z, sum.z));
}

/* m / q^(3/2), where y = q^(-1/2). */
INLINE Real omega_term(Real y, double mass)
{
    return (mass * y) * (y * y);
}

/* Adds m d / q^(3/2), where y = q^(-1/2). A y of 0 adds nothing, and nor does a body to itself. */
INLINE Real3 add_monopole(Real3 sum, Real3 d, Real y, double mass)
{
    return real3_fma(omega_term(y, mass), d, sum);
}

/* Adds m d / q^(3/2) + (5/2) (d.Qd) d / q^(7/2) - Qd / q^(5/2). */
INLINE Real3 add_quadrupole(Real3 sum, Real3 d, Real q, Real y, double mass, Tensor t)
{
    const Real3 td = real3(real_fma(real_of(t.xz), d.z, real_fma(real_of(t.xy), d.y, t.xx * d.x)),
                           real_fma(real_of(t.yz), d.z, real_fma(real_of(t.yy), d.y, t.xy * d.x)),
                           real_fma(real_of(t.zz), d.z, real_fma(real_of(t.yz), d.y, t.xz * d.x)));
    const Real dtd = real_fma(d.z, td.z, real_fma(d.y, td.y, d.x * td.x)), y2 = y * y;
    const Real radial = real_fma(dtd, 2.5 * y2, mass * q);
    return real3_fma((y2 * y2) * y, real3_fma(radial, d, real3(-td.x, -td.y, -td.z)), sum);
}

/* Cells and bodies are summed apart. Adding 0 makes the sign of a zero the same whether or not masked terms were
 * added on the way. */
INLINE Real3 total_pull(Real3 from_cells, Real3 from_bodies)
{
    return real3_add(real3_add(from_cells, from_bodies), real3_of(vec3(0.0, 0.0, 0.0)));
}

#endif
