/* The radial functions of the thin exponential disk's multipole series. At u = r/a, the mass outside gives
 * A_l = E_l(u), and the mass inside gives B_l = gamma(l + 2, u)/u^(l + 2). */
#include "common/maths/maths.h"
#include "nbody/field/panels.h"
#include "nbody/field/tabulator.h"

#define EULER_GAMMA 0.57721566490153286

_Static_assert(FREEMAN_TERMS <= PANEL_MAX_TERMS, "the fit has too few nodes");

/* E_n(u) for n >= 1 (Abramowitz & Stegun 5.1.11, 5.1.14 and 5.1.22). */
static double exponential_integral(int n, double u)
{
    const double fall = maths_exp(-u);
    if (u > 2.0) {
        double tail = 0.0;
        for (int k = 60; k > 0; k--)
            tail = k * (n + k - 1.0) / (u + n + 2.0 * k - tail);
        return fall / (u + n - tail);
    }
    double value = -EULER_GAMMA - maths_log(u), term = -1.0;
    for (int k = 1; k <= 24; k++) {
        term *= -u / k;
        value += term / k;
    }
    for (int k = 1; k < n; k++)
        value = (fall - u * value) / k;
    return value;
}

/* gamma(n, u)/u^n, by a series whose terms are all positive. */
static double scaled_lower_gamma(int n, double u)
{
    double term = 1.0 / n, sum = term;
    for (int k = n + 1; term > 0x1p-54 * sum; k++) {
        term *= u / k;
        sum += term;
    }
    return sum * maths_exp(-u);
}

/* Past 64 scale lengths, what the exterior multipoles leave out is below rounding. */
static Panels freeman_panels(void)
{
    return panels_covering(0x1p-30, 64.0, FREEMAN_TERMS);
}

static size_t freeman_size(double aspect)
{
    (void)aspect;
    return DISK_HEADER + (size_t)freeman_panels().count * FREEMAN_TERMS * FREEMAN_SERIES;
}

/* `weight` is P_l(0). */
static void fit_degree(const Panels *panels, int panel, int l, double weight, double *coefficients)
{
    double radial[FREEMAN_TERMS], tangential[FREEMAN_TERMS];
    for (int node = 0; node < FREEMAN_TERMS; node++) {
        const double u = panels_node(panels, panel, node);
        const double outer = l == 0 ? 0.0 : exponential_integral(l, u); /* A_0 drops out of the acceleration */
        const double inner = scaled_lower_gamma(l + 2, u);
        radial[node] = weight * (l * outer - (l + 1) * inner);
        tangential[node] = weight * (outer + inner);
    }
    panels_fit(panels, radial);
    panels_fit(panels, tangential);
    for (int term = 0; term < FREEMAN_TERMS; term++) {
        coefficients[term * FREEMAN_SERIES + l / 2] = radial[term];
        coefficients[term * FREEMAN_SERIES + MULTIPOLES + l / 2] = tangential[term];
    }
}

static void freeman_fill(double aspect, double *table)
{
    (void)aspect;
    const Panels panels = freeman_panels();
    panels_describe(&panels, table);
    double weight = 1.0, mean_power = 1.0; /* P_l(0), and the mean of R^l, which is (l + 1)! */
    for (int l = 0; l < 2 * MULTIPOLES; l += 2) {
        table[DISK_MOMENTS + l / 2] = weight * mean_power;
        for (int panel = 0; panel < panels.count; panel++)
            fit_degree(&panels, panel, l, weight, table + DISK_HEADER + panel * FREEMAN_TERMS * FREEMAN_SERIES);
        weight *= -(l + 1.0) / (l + 2.0);
        mean_power *= (l + 2.0) * (l + 3.0);
    }
}

const Tabulator freeman_tabulator = {freeman_size, freeman_fill, 200.0, false};
