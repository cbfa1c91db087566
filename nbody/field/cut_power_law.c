/* The cut-off power-law bulge, which holds the share P((3 - alpha)/2, s^2) of its mass inside s cut-off radii. */
#include "common/maths/maths.h"
#include "nbody/field/panels.h"
#include "nbody/field/tabulator.h"

/* Past 8 cut-off radii, the mass outside is below rounding. */
static Panels bulge_panels(void)
{
    return panels_covering(1.0 / (256.0 * BULGE_MAX_CUTOFF), 8.0, BULGE_TERMS);
}

static size_t bulge_size(double alpha)
{
    (void)alpha;
    return DISK_HEADER + (size_t)bulge_panels().count * BULGE_TERMS;
}

static void bulge_fill(double alpha, double *table)
{
    const Panels panels = bulge_panels();
    panels_describe(&panels, table);
    for (int panel = 0; panel < panels.count; panel++) {
        double *values = table + DISK_HEADER + panel * BULGE_TERMS;
        for (int node = 0; node < BULGE_TERMS; node++) {
            const double s = panels_node(&panels, panel, node);
            values[node] = maths_gamma_shares((3.0 - alpha) / 2.0, 2.0 * maths_log(s)).lower / (s * s * s);
        }
        panels_fit(&panels, values);
    }
}

const Tabulator cut_power_law_tabulator = {bulge_size, bulge_fill, 300.0, true};
