#include "nbody/field/panels.h"

#include "common/maths/maths.h"
#include "kernels/nbody/field/tabulated.h"

Panels panels_covering(double first_width, double reach, int terms)
{
    Panels panels = {.first_width = first_width, .terms = terms};
    while (ldexp(first_width, panels.octaves) < reach)
        panels.octaves++;
    panels.count = 1 + 2 * panels.octaves;
    for (int i = 0; i < terms; i++)
        panels.offsets[i] = maths_cos(PI * (i + 0.5) / terms);
    return panels;
}

double panels_node(const Panels *panels, int panel, int node)
{
    const double offset = panels->offsets[node];
    if (panel == 0)
        return panels->first_width * 0.5 * (1.0 + offset);
    return ldexp(panels->first_width, (panel - 1) / 2) * ((panel % 2 ? 1.25 : 1.75) + 0.25 * offset);
}

/* Newton's divided differences, multiplied out (Bjorck & Pereyra 1970). */
void panels_fit(const Panels *panels, double *values)
{
    const int last = panels->terms - 1;
    for (int order = 1; order <= last; order++)
        for (int i = last; i >= order; i--)
            values[i] = (values[i] - values[i - 1]) / (panels->offsets[i] - panels->offsets[i - order]);
    for (int node = last - 1; node >= 0; node--)
        for (int i = node; i < last; i++)
            values[i] -= panels->offsets[node] * values[i + 1];
    for (int i = 0; i < last - i; i++) {
        const double low = values[i];
        values[i] = values[last - i];
        values[last - i] = low;
    }
}

void panels_describe(const Panels *panels, double *table)
{
    table[DISK_PER_LENGTH] = 1.0 / panels->first_width;
    table[DISK_REACH] = ldexp(1.0, panels->octaves);
    table[DISK_PANELS] = panels->count;
}
