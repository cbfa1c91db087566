/* Bulges and halos with closed forms. G = 1; M is the part's mass, a its length, and s = r/a. */
#ifndef KERNELS_NBODY_FIELD_SPHERES_H
#define KERNELS_NBODY_FIELD_SPHERES_H

#include "kernels/elementary.h"
#include "kernels/nbody/field/model.h"

/* ln(1 + x), with what rounding took from a small x put back. */
INLINE Real field_log1p(Real x)
{
    const Real sum = 1.0 + x;
    return real_log(sum) + (x - (sum - 1.0)) / sum;
}

/* `pull` is the enclosed mass over r^3. */
INLINE FieldSample sphere_sample(Real3 at, Real pull, Real density)
{
    return field_sample_of(real3_scale(-pull, at), density);
}

/* m = M r^2/(r + a)^2 (Hernquist 1990). */
INLINE FieldSample hernquist_sample(GLOBAL const FieldPart *part, Real3 at)
{
    const Real r = field_radius(at), outer = r + part->length;
    const Real pull = part->mass / (r * outer * outer);
    return sphere_sample(at, pull, pull * (part->length / (2.0 * PI)) / outer);
}

/* m = M r^3/(r^2 + a^2)^(3/2) (Plummer 1911). */
INLINE FieldSample plummer_sample(GLOBAL const FieldPart *part, Real3 at)
{
    const double a2 = part->length * part->length;
    const Real softened = real_max(real_of(FIELD_MIN_RADIUS * FIELD_MIN_RADIUS), real3_dot(at, at)) + a2;
    const Real pull = part->mass / (softened * real_sqrt(softened));
    return sphere_sample(at, pull, pull * (3.0 * a2 / (4.0 * PI)) / softened);
}

/* m = M (ln(1 + s) - s/(1 + s)) (Navarro, Frenk & White 1996). */
INLINE FieldSample nfw_sample(GLOBAL const FieldPart *part, Real3 at)
{
    const Real r = field_radius(at), outer = r + part->length;
    const Real enclosed = part->mass * (field_log1p(r / part->length) - r / outer);
    return sphere_sample(at, enclosed / (r * r * r), part->mass / (4.0 * PI * r * outer * outer));
}

/* The NFW potential with z/q in place of z, where the part's zz is 1/q^2. A flattened one implies a negative density
 * far out along the axis, which counts as 0. */
INLINE FieldSample flattened_nfw_sample(GLOBAL const FieldPart *part, Real3 at)
{
    const Real planar = at.x * at.x + at.y * at.y, lifted = part->zz * at.z;
    const Real r = real_max(real_of(FIELD_MIN_RADIUS), real_sqrt(planar + lifted * at.z)), outer = r + part->length;
    const Real pull = part->mass * (field_log1p(r / part->length) - r / outer) / (r * r * r);
    const Real slope = (part->mass / (r * outer * outer) - 3.0 * pull) / (r * r);
    const Real curvature = (2.0 + part->zz) * pull + slope * (planar + lifted * lifted);
    return field_sample_of(real3_scale(-pull, real3(at.x, at.y, lifted)),
                           real_max(real_of(0.0), curvature / (4.0 * PI)));
}

/* m = M r/sqrt(r^2 + a^2) (Wilkinson & Evans 1999). */
INLINE FieldSample wilkinson_evans_sample(GLOBAL const FieldPart *part, Real3 at)
{
    const double a2 = part->length * part->length;
    const Real r = field_radius(at), softened = r * r + a2;
    const Real pull = part->mass / (r * r * real_sqrt(softened));
    return sphere_sample(at, pull, pull * (a2 / (4.0 * PI)) / softened);
}

/* m = M s^gamma/(1 + s^(gamma - 1)) out to the cutoff (Allen & Santillan 1991). */
INLINE FieldSample allen_santillan_sample(GLOBAL const FieldPart *part, Real3 at)
{
    const Real r = field_radius(at), s = real_min(real_of(part->cutoff), r) / part->length;
    const Real power = real_exp((part->gamma - 1.0) * real_log(s)), share = power / (1.0 + power);
    const Real density = part->mass * share * (part->gamma + power) / (4.0 * PI * part->length * r * r * (1.0 + power));
    return sphere_sample(at, part->mass * s * share / (r * r * r),
                         real_keep(real_le(r, real_of(part->cutoff)), density));
}

/* rho = rho0 (1/(1 + s^3) - 1/(1 + L^3)) out to s = L (Ninkovic 2017). The part's mass is rho0. */
INLINE FieldSample ninkovic_sample(GLOBAL const FieldPart *part, Real3 at)
{
    const double a = part->length, edge = part->cutoff / a, at_edge = 1.0 / (1.0 + edge * edge * edge);
    const Real r = field_radius(at), s = real_min(real_of(part->cutoff), r) / a, cube = s * s * s;
    const Real enclosed = (4.0 * PI / 3.0 * part->mass * a * a * a) * (field_log1p(cube) - cube * at_edge);
    return sphere_sample(at, enclosed / (r * r * r), part->mass * real_max(real_of(0.0), 1.0 / (1.0 + cube) - at_edge));
}

/* Phi = v^2 ln W, W = a^2 + the quadratic form, with no factor of 1/2. The part's mass is v^2. */
INLINE FieldSample logarithmic_sample(GLOBAL const FieldPart *part, Real3 at)
{
    const Real3 slope =
        real3(2.0 * part->xx * at.x + part->xy * at.y, 2.0 * part->yy * at.y + part->xy * at.x, 2.0 * part->zz * at.z);
    const Real inverse = 1.0 / (part->length * part->length + 0.5 * real3_dot(slope, at));
    const Real curvature = 2.0 * (part->xx + part->yy + part->zz) - real3_dot(slope, slope) * inverse;
    return field_sample_of(real3_scale(-part->mass * inverse, slope), part->mass / (4.0 * PI) * inverse * curvature);
}

#endif
