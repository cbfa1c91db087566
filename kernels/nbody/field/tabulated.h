/* Exponential disks and the cut-off bulge, whose fields have no closed form. Near the centre they are read from
 * polynomials on panels, which nbody/field/ fits once; far from it, multipoles take over. Tables are for M = a = 1. */
#ifndef KERNELS_NBODY_FIELD_TABULATED_H
#define KERNELS_NBODY_FIELD_TABULATED_H

#include "kernels/elementary.h"
#include "kernels/nbody/field/model.h"

#define MULTIPOLES 5 /* of degrees 0, 2, 4, 6 and 8 */

/* The start of a disk's table. The panels' coefficients follow it, highest power first. */
enum {
    DISK_PER_LENGTH, /* 1 over the width of the first panel */
    DISK_REACH,      /* where the last panel ends, in units of that width */
    DISK_PANELS,     /* along one axis */
    DISK_MOMENTS,    /* the mean of r^l P_l(z/r) over the disk's mass, for each degree l */
    DISK_HEADER = DISK_MOMENTS + MULTIPOLES
};

#define FREEMAN_TERMS 12
#define FREEMAN_SERIES (2 * MULTIPOLES) /* the radial coefficients of `multipole_sum`, then the tangential ones */
#define BULGE_TERMS 12
#define THICK_TERMS 10
#define THICK_SERIES (2 * THICK_TERMS) /* for each power of z: the powers of R in -g_R/R, then in -g_z/z */

/* Panel 0 is [0, 1), and each octave above is cut in two: [1, 1.5), [1.5, 2), [2, 3) ... so a number's leading bits
 * name its panel. `offset` runs from -1 to 1 across it. */
INLINE int panel_find(double x, double *offset)
{
    const uint64_t bits = double_bits(x);
    const double within = double_from_bits(((bits << 13) >> 12) | 0x3ff0000000000000UL);
    *offset = x < 1.0 ? 2.0 * x - 1.0 : 2.0 * within - 3.0;
    return x < 1.0 ? 0 : (int)(bits >> 51) - 2045;
}

/* The sum over l of P_l(mu) radial_l n + P_l'(mu) tangential_l (e_z - mu n), where mu = n.z. */
INLINE Real3 multipole_sum(Real3 n, const Real *radial, const Real *tangential)
{
    Real even = real_of(1.0), odd = n.z, slope = real_of(0.0), along = radial[0], across = real_of(0.0);
    for (int i = 1; i < MULTIPOLES; i++) {
        const double l = 2.0 * i;
        slope += (2.0 * l - 1.0) * odd;
        even = (2.0 * l - 1.0) / l * n.z * odd - (l - 1.0) / l * even;
        odd = (2.0 * l + 1.0) / (l + 1.0) * n.z * even - l / (l + 1.0) * odd;
        along += even * radial[i];
        across += slope * tangential[i];
    }
    along -= across * n.z;
    return real3(along * n.x, along * n.y, along * n.z + across);
}

/* The coefficients of `multipole_sum` outside all the mass, at 1/r = `inverse`. */
INLINE void multipole_exterior(GLOBAL const double *table, Real inverse, Real *radial, Real *tangential)
{
    Real power = real_of(1.0);
    for (int i = 0; i < MULTIPOLES; i++) {
        power *= inverse * inverse;
        tangential[i] = table[DISK_MOMENTS + i] * power;
        radial[i] = -(2.0 * i + 1.0) * tangential[i];
    }
}

/* Horner's rule for `count` polynomials side by side. Lanes lie in different panels, so each is done alone, and the
 * compiler's vectors run across the polynomials. */
INLINE void panel_evaluate(GLOBAL const double *coefficients, int terms, int count, double offset, double *values)
{
    for (int i = 0; i < count; i++)
        values[i] = coefficients[i];
    for (int term = 1; term < terms; term++)
        for (int i = 0; i < count; i++)
            values[i] = values[i] * offset + coefficients[term * count + i];
}

/* The razor-thin exponential disk, defined as its multipole series up to degree 8. Its density counts as 0. */
INLINE FieldSample freeman_sample(GLOBAL const FieldPart *part, GLOBAL const double *table, Real3 at)
{
    const Real r = field_radius(at), inverse = 1.0 / r, place = r * (table[DISK_PER_LENGTH] / part->length);
    Real series[FREEMAN_SERIES];
    multipole_exterior(table, part->length * inverse, series, series + MULTIPOLES);
    for (int lane = 0; lane < LANES; lane++) {
        if (!(LANE(place, lane) < table[DISK_REACH]))
            continue;
        double offset, values[FREEMAN_SERIES];
        const int panel = panel_find(LANE(place, lane), &offset);
        panel_evaluate(table + DISK_HEADER + panel * (FREEMAN_TERMS * FREEMAN_SERIES), FREEMAN_TERMS, FREEMAN_SERIES,
                       offset, values);
        for (int i = 0; i < FREEMAN_SERIES; i++)
            LANE(series[i], lane) = values[i];
    }
    const Real3 unit = multipole_sum(real3_scale(inverse, at), series, series + MULTIPOLES);
    return field_sample_of(real3_scale(real_of(part->mass / (part->length * part->length)), unit), real_of(0.0));
}

/* rho = rho0 s^-gamma exp(-s^2), where s = r/a and the part's xx is rho0. The table has the enclosed mass over s^3. */
INLINE FieldSample cut_power_law_sample(GLOBAL const FieldPart *part, GLOBAL const double *table, Real3 at)
{
    const double a = part->length;
    const Real s = field_radius(at) / a, place = s * table[DISK_PER_LENGTH];
    Real pull = 1.0 / (s * s * s);
    for (int lane = 0; lane < LANES; lane++) {
        if (!(LANE(place, lane) < table[DISK_REACH]))
            continue;
        double offset, value;
        const int panel = panel_find(LANE(place, lane), &offset);
        panel_evaluate(table + DISK_HEADER + panel * BULGE_TERMS, BULGE_TERMS, 1, offset, &value);
        LANE(pull, lane) = value;
    }
    return field_sample_of(real3_scale(-part->mass / (a * a * a) * pull, at),
                           part->xx * real_exp(-part->gamma * real_log(s) - s * s));
}

/* The factors that turn x, y and z into minus the acceleration, at a place within the panels. */
INLINE Vec3 thick_disk_pull(GLOBAL const double *table, double radius, double height)
{
    double across, up, values[THICK_SERIES];
    const int column = panel_find(radius, &across), row = panel_find(height, &up);
    const int panel = row * (int)table[DISK_PANELS] + column;
    panel_evaluate(table + DISK_HEADER + panel * (THICK_TERMS * THICK_SERIES), THICK_TERMS, THICK_SERIES, up, values);
    double inward = values[0], downward = values[THICK_TERMS];
    for (int term = 1; term < THICK_TERMS; term++) {
        inward = inward * across + values[term];
        downward = downward * across + values[THICK_TERMS + term];
    }
    return vec3(inward, inward, downward);
}

/* rho = M exp(-R/a) h(z)/(2 pi a^2), where h is exp(-|z|/b)/2b for gamma = 0, or sech^2(z/b)/2b for gamma = 2. */
INLINE Real thick_disk_density(GLOBAL const FieldPart *part, Real radius, Real height)
{
    const double a = part->length, b = part->height, central = part->mass / (4.0 * PI * a * a * b);
    if (part->gamma == 0.0)
        return central * real_exp(-radius / a - height / b);
    const Real fall = real_exp(-2.0 * height / b);
    return 4.0 * central * real_exp(-radius / a) * fall / ((1.0 + fall) * (1.0 + fall));
}

INLINE FieldSample thick_disk_sample(GLOBAL const FieldPart *part, GLOBAL const double *table, Real3 at)
{
    const double a = part->length, per_length = table[DISK_PER_LENGTH] / a;
    const Real radius = real_sqrt(at.x * at.x + at.y * at.y), height = real_abs(at.z);
    const Real across = radius * per_length, up = height * per_length, reach = real_of(table[DISK_REACH]);
    const Mask within = mask_and(real_lt(across, reach), real_lt(up, reach));

    Real3 pull = real3_of(vec3(0.0, 0.0, 0.0));
    for (int lane = 0; lane < LANES; lane++)
        if (mask_lanes(within) >> lane & 1)
            real3_set_lane(&pull, lane, thick_disk_pull(table, LANE(across, lane), LANE(up, lane)));
    Real3 g = real3_scale(real_of(-part->mass / (a * a * a)), real3(pull.x * at.x, pull.y * at.y, pull.z * at.z));

    if (mask_lanes(within) != (1U << LANES) - 1) {
        const Real inverse = 1.0 / real_sqrt(real3_dot(at, at));
        Real radial[MULTIPOLES], tangential[MULTIPOLES];
        multipole_exterior(table, a * inverse, radial, tangential);
        const Real3 distant =
            real3_scale(real_of(part->mass / (a * a)), multipole_sum(real3_scale(inverse, at), radial, tangential));
        g = real3(real_select(within, g.x, distant.x), real_select(within, g.y, distant.y),
                  real_select(within, g.z, distant.z));
    }
    return field_sample_of(g, thick_disk_density(part, radius, height));
}

#endif
