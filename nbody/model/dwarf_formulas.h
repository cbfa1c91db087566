/* The softening and the time step that suit a dwarf of any profile. */
#ifndef NBODY_MODEL_DWARF_FORMULAS_H
#define NBODY_MODEL_DWARF_FORMULAS_H

#include "nbody/model/dwarf.h"

/* calculateEps2Dwarf: the spacing of the bodies near the centre, times the distance at which two of them deflect each
 * other strongly. Counts are truncated. The pair's three results are in the order of a context's `eps2`. */
bool formula_dwarf_eps2(const Dwarf *dwarf, double count, double *eps2, Status *status);
bool formula_pair_eps2(const Dwarf pair[2], double light_count, double count, double eps2[3], Status *status);

/* calculateTimestepMixedDwarf: a hundredth of the shorter of the two components' dynamical times. */
bool formula_pair_timestep(const Dwarf pair[2], double *step, Status *status);

/* Of any of them, for each dwarf that it takes. */
double formula_dwarf_cost(const Dwarf *dwarf);

#endif
