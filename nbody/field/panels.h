/* Fitting polynomials on the panels that `panel_find` knows. */
#ifndef NBODY_FIELD_PANELS_H
#define NBODY_FIELD_PANELS_H

enum { PANEL_MAX_TERMS = 12 };

typedef struct {
    double first_width;
    int octaves, count; /* above the first panel; of panels */
    int terms;
    double offsets[PANEL_MAX_TERMS]; /* Chebyshev nodes */
} Panels;

/* Panels from 0 to at least `reach`, with polynomials of that many terms. */
Panels panels_covering(double first_width, double reach, int terms);

/* Where the function must be sampled. */
double panels_node(const Panels *panels, int panel, int node);

/* Turns one panel's samples into the coefficients of the polynomial through them, highest power first. */
void panels_fit(const Panels *panels, double *values);

/* Writes what the kernels need to know of them into a table's header. */
void panels_describe(const Panels *panels, double *table);

#endif
