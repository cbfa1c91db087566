/* Making the tables that kernels/nbody/field/tabulated.h reads. They are for M = a = 1, so they depend only on the
 * disk's `aspect`: its height over its length. */
#ifndef NBODY_FIELD_TABULATOR_H
#define NBODY_FIELD_TABULATOR_H

#include "kernels/nbody/field/tabulated.h"
#include "nbody/field/potential.h"

struct Tabulator {
    size_t (*size)(double aspect);              /* in doubles */
    void (*fill)(double aspect, double *table); /* which comes zeroed */
    double entry_cost;                          /* of filling in one double: see field.h */
    bool by_exponent;                           /* it is given the part's exponent in place of an aspect */
};

extern const Tabulator freeman_tabulator, double_exponential_tabulator, sech2_exponential_tabulator,
    cut_power_law_tabulator;

/* A table grows with the square of the logarithm of this ratio. */
#define THICK_DISK_MAX_RATIO 1e6

/* In kpc. Up to this, the least radius lies beyond the first panel, on which a cusp cannot be fitted. */
#define BULGE_MAX_CUTOFF 0x1p14

#endif
