/* The exact field of exponential disks with a thickness.
 *
 * The usual Hankel integral oscillates and converges slowly near the plane. Instead, write 1/r as the integral of
 * (2/sqrt(pi)) exp(-t^2 r^2) over t, and both of the disk's profiles as mixtures of Gaussians. For each t the
 * convolution is then a function of R times a function of z, each a sum of Gaussians. All three integrands are
 * positive and smooth, so the trapezoidal rule in the logarithm converges geometrically. */
#include <assert.h>

#include "common/maths/maths.h"
#include "nbody/field/batch.h"
#include "nbody/field/panels.h"
#include "nbody/field/tabulator.h"

/* Steps in the logarithm, each good to about 1e-9. */
#define SHARPNESS_STEP 0.2
#define SPREAD_STEP 0.35

/* Enough for THICK_DISK_MAX_RATIO. */
enum { MAX_GAUSSIANS = 192, MAX_NODES = 68 * THICK_TERMS };

_Static_assert(THICK_TERMS <= PANEL_MAX_TERMS, "the fit has too few nodes");
_Static_assert(MAX_NODES % BATCH_PADDING == 0, "whole vectors are read");

/* A profile whose Fourier transform is the sum of weight exp(-spread k^2). */
typedef struct {
    int dimensions;
    size_t count;
    double weight[MAX_GAUSSIANS], spread[MAX_GAUSSIANS];
} GaussianSum;

/* A mixture, convolved with exp(-t^2 x^2): polynomials for it, and for minus its derivative over x. */
typedef struct {
    double value[MAX_NODES], slope[MAX_NODES];
} Factor;

/* How a profile of unit scale shares its mass out over the spread u. */
typedef double SpreadDensity(double u);

/* exp(-R)/(2 pi) has the transform (1 + k^2)^(-3/2). */
static double radial_spread(double u)
{
    return 2.0 * sqrt(u / PI) * maths_exp(-u);
}

/* exp(-|z|)/2 has the transform 1/(1 + k^2). */
static double exponential_spread(double u)
{
    return maths_exp(-u);
}

/* sech^2(z)/2 has the transform (pi k/2)/sinh(pi k/2), whose poles are at k^2 = -4 n^2. */
static double sech2_spread(double u)
{
    if (u < 0.015) /* the sum is below its own rounding */
        return 0.0;
    double sum = 0.0;
    for (int n = 32; n > 0; n--)
        sum = 8.0 * n * n * maths_exp(-4.0 * n * n * u) - sum;
    return sum;
}

static void mixture_make(GaussianSum *mixture, int dimensions, SpreadDensity *density, double scale, double narrowest)
{
    mixture->dimensions = dimensions;
    mixture->count = 0;
    for (int i = 0; i < MAX_GAUSSIANS; i++) {
        const double u = 40.0 * maths_exp(-SPREAD_STEP * i), weight = SPREAD_STEP * u * density(u);
        if (scale * sqrt(u) < narrowest || weight == 0.0)
            break;
        mixture->weight[mixture->count] = weight;
        mixture->spread[mixture->count++] = u * scale * scale;
    }
    assert(mixture->count < MAX_GAUSSIANS);
}

static void mixture_convolve(const GaussianSum *mixture, double t, const Panels *panels, const double *nodes,
                             Factor *out)
{
    Gaussian terms[MAX_GAUSSIANS];
    for (size_t i = 0; i < mixture->count; i++) {
        const double widening = 1.0 + 4.0 * mixture->spread[i] * t * t;
        terms[i].height = mixture->weight[i] / (mixture->dimensions == 2 ? widening : sqrt(widening));
        terms[i].rate = t * t / widening;
    }
    LANES_PICK(field_batches, isa_widest())
        ->sum_gaussians(terms, mixture->count, nodes, (size_t)panels->count * THICK_TERMS, out->value, out->slope);
    for (int panel = 0; panel < panels->count; panel++) {
        panels_fit(panels, out->value + panel * THICK_TERMS);
        panels_fit(panels, out->slope + panel * THICK_TERMS);
    }
}

/* The mean of z^n for an even n. A Gaussian's is n!/(n/2)! spread^(n/2). */
static double mixture_moment(const GaussianSum *mixture, int n)
{
    double sum = 0.0;
    for (size_t i = 0; i < mixture->count; i++) {
        double term = mixture->weight[i];
        for (int k = n; k > n / 2; k--)
            term *= k * mixture->spread[i];
        sum += term;
    }
    return sum;
}

/* r^l P_l(z/r) is the sum over k of (-1/4)^k l!/(k!^2 (l - 2k)!) R^2k z^(l - 2k), and R^n has the mean (n + 1)!. */
static double disk_moment(const GaussianSum *vertical, int l)
{
    double sum = 0.0, factor = 1.0;
    for (int k = 0; 2 * k <= l; k++) {
        sum += factor * mixture_moment(vertical, l - 2 * k);
        factor *= -0.25 * (l - 2 * k) * (l - 2 * k - 1) / ((k + 1) * (k + 1)) * (2 * k + 2) * (2 * k + 3);
    }
    return sum;
}

static void add_product(double weight, const Factor *radial, const Factor *vertical, int panels, double *restrict to)
{
    for (int row = 0; row < panels * THICK_TERMS; row += THICK_TERMS)
        for (int column = 0; column < panels * THICK_TERMS; column += THICK_TERMS)
            for (int term = 0; term < THICK_TERMS; term++, to += THICK_SERIES) {
                const double value = weight * vertical->value[row + term], slope = weight * vertical->slope[row + term];
                for (int i = 0; i < THICK_TERMS; i++) {
                    to[i] += value * radial->slope[column + i];
                    to[THICK_TERMS + i] += slope * radial->value[column + i];
                }
            }
}

static double shorter_scale(double aspect)
{
    return aspect < 1.0 ? aspect : 1.0;
}

/* The density has a cusp at the origin, so the first panel is well inside the shorter scale. */
static Panels thick_panels(double aspect)
{
    return panels_covering(shorter_scale(aspect) / 64.0, 64.0 * (aspect > 1.0 ? aspect : 1.0), THICK_TERMS);
}

static size_t thick_size(double aspect)
{
    const size_t panels = (size_t)thick_panels(aspect).count;
    return DISK_HEADER + panels * panels * THICK_TERMS * THICK_SERIES;
}

static void thick_fill(SpreadDensity *vertical_spread, double aspect, double *table)
{
    const Panels panels = thick_panels(aspect);
    assert(panels.count * THICK_TERMS <= MAX_NODES);
    double nodes[MAX_NODES] = {0};
    for (int i = 0; i < panels.count * THICK_TERMS; i++)
        nodes[i] = panels_node(&panels, i / THICK_TERMS, i % THICK_TERMS);

    const double finest = 1e-7 * shorter_scale(aspect), reach = ldexp(panels.first_width, panels.octaves);
    GaussianSum radial, vertical;
    mixture_make(&radial, 2, radial_spread, 1.0, finest);
    mixture_make(&vertical, 1, vertical_spread, aspect, finest);

    panels_describe(&panels, table);
    for (int i = 0; i < MULTIPOLES; i++)
        table[DISK_MOMENTS + i] = disk_moment(&vertical, 2 * i);

    /* The integrand in ln t falls as t^3 below 1/reach, and as t^-2 above 1 over the shorter scale. */
    const double lowest = 3e-4 / reach;
    const int steps = (int)(-maths_log(lowest * finest) / SHARPNESS_STEP);
    for (int i = 0; i < steps; i++) {
        const double t = lowest * maths_exp(SHARPNESS_STEP * i);
        Factor across, up;
        mixture_convolve(&radial, t, &panels, nodes, &across);
        mixture_convolve(&vertical, t, &panels, nodes, &up);
        add_product(2.0 / sqrt(PI) * SHARPNESS_STEP * t, &across, &up, panels.count, table + DISK_HEADER);
    }
}

static void double_exponential_fill(double aspect, double *table)
{
    thick_fill(exponential_spread, aspect, table);
}

static void sech2_exponential_fill(double aspect, double *table)
{
    thick_fill(sech2_spread, aspect, table);
}

const Tabulator double_exponential_tabulator = {thick_size, double_exponential_fill, 300.0, false};
const Tabulator sech2_exponential_tabulator = {thick_size, sech2_exponential_fill, 300.0, false};
