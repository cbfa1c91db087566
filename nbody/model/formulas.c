#include "nbody/model/formulas.h"

#include <float.h>

#include "common/maths/maths.h"

double formula_timestep(double mass, double radius)
{
    return 0.01 * sqrt(4.0 * PI / 3.0 * (radius * radius * radius) / mass);
}

double formula_correct_timestep(double time, double step)
{
    return time / ceil(time / step);
}

/* The mean of the pair's Psi over the mass of a Plummer sphere of that scale, counted out to `limit`. */
static double mean_potential(PlummerPair pair, double scale, double limit)
{
    enum { ORDER = 10 };
    double offsets[ORDER], weights[ORDER], sum = 0.0;
    maths_gauss_legendre(ORDER, offsets, weights);

    /* One panel for each octave in r/scale, as far as any adds to the sum. */
    const double top = limit / scale < 0x1p26 ? limit / scale : 0x1p26;
    for (int octave = 0; ldexp(top, -octave) > 0x1p-26; octave++)
        for (size_t i = 0; i < ORDER; i++) {
            const double quarter = ldexp(top, -octave - 2), s = quarter * (3.0 + offsets[i]), r = s * scale;
            const double softened = 1.0 + s * s;
            const double psi = pair.mass1 / sqrt(r * r + pair.radius1 * pair.radius1) +
                               pair.mass2 / sqrt(r * r + pair.radius2 * pair.radius2);
            sum += quarter * weights[i] * 3.0 * s * s / (softened * softened * sqrt(softened)) * psi;
        }
    return sum;
}

static bool virial_radius(PlummerPair pair, double *radius, Status *status)
{
    const double mass = pair.mass1 + pair.mass2;
    if (!(pair.radius1 > 0.0 && pair.radius2 > 0.0 && isfinite(pair.radius1 + pair.radius2)))
        return fail(status, "the radii must be finite and greater than 0");
    if (!(pair.mass1 >= 0.0 && pair.mass2 >= 0.0 && mass > 0.0 && isfinite(mass)))
        return fail(status, "the masses must be finite and not negative, and one must be greater than 0");
    const double limit = 1000.0 * (pair.radius1 > pair.radius2 ? pair.radius1 : pair.radius2);
    *radius = mass * mass /
              (pair.mass1 * mean_potential(pair, pair.radius1, limit) +
               pair.mass2 * mean_potential(pair, pair.radius2, limit));
    return true;
}

bool formula_eps2(double count, PlummerPair pair, bool old_rule, double *eps2, Status *status)
{
    double length;
    if (old_rule) {
        const double mean_radius = (pair.mass1 * pair.radius1 + pair.mass2 * pair.radius2) / (pair.mass1 + pair.mass2);
        length = mean_radius / (10.0 * sqrt(trunc(count)));
    } else {
        if (!virial_radius(pair, &length, status))
            return false;
        length *= 0.98 * maths_pow(trunc(count), -0.26);
    }
    *eps2 = length * length < DBL_EPSILON ? DBL_EPSILON : length * length;
    return true;
}

static bool shells_are_valid(double radius, double step)
{
    return radius > 0.0 && step > DBL_EPSILON && isfinite(step) && radius / step <= WORK_MAX_STEPS;
}

bool formula_plummer_mass(double radius, double scale, double mass, double step, double *enclosed, Pulse pulse,
                          Status *status)
{
    if (!(radius > 0.0 && scale > 0.0 && isfinite(radius) && isfinite(scale)))
        return fail(status, "both radii must be finite and greater than 0");
    if (!shells_are_valid(radius, step))
        return fail(status, "the step must be finite, above 2^-52, and at least %g of the radius",
                    1.0 / WORK_MAX_STEPS);
    double sum = 0.0, r = 0.0;
    for (size_t k = 0; r <= radius; k++) {
        const double softened = r * r + scale * scale;
        sum += r * r / (softened * softened * sqrt(softened));
        r += step;
        if (!work_goes_on(pulse, k, status))
            return false;
    }
    *enclosed = 3.0 * mass * scale * scale * step * sum;
    return true;
}

double formula_plummer_mass_cost(double radius, double step)
{
    return shells_are_valid(radius, step) ? 5.0 * (radius / step + 1.0) : 0.0;
}
