/* The formulas by which workunits choose their time step and softening. Unless it takes a pulse, each costs no more
 * than FORMULA_COST. */
#ifndef NBODY_MODEL_FORMULAS_H
#define NBODY_MODEL_FORMULAS_H

#include "nbody/model/work.h"

#define FORMULA_COST 1e4

/* calculateTimestep: a hundredth of a sphere's dynamical time. */
double formula_timestep(double mass, double radius);

/* correctTimestep: the longest step, up to `step`, that divides `time`. */
double formula_correct_timestep(double time, double step);

/* Two concentric Plummer spheres. */
typedef struct {
    double radius1, radius2, mass1, mass2;
} PlummerPair;

/* calculateEps2: the softening length squared for that many bodies (truncated), by the old rule or from the virial
 * radius. */
bool formula_eps2(double count, PlummerPair pair, bool old_rule, double *eps2, Status *status);

/* plummerTimestepIntegral: the mass that a Plummer sphere has within `radius`, summed in shells of that step. */
bool formula_plummer_mass(double radius, double scale, double mass, double step, double *enclosed, Pulse pulse,
                          Status *status);
double formula_plummer_mass_cost(double radius, double step);

#endif
