/* Published models of the Milky Way. */
#ifndef NBODY_FIELD_NAMED_H
#define NBODY_FIELD_NAMED_H

#include "nbody/field/potential.h"

enum { NAMED_POTENTIALS = 2 };

const char *named_potential_name(int which);
bool named_potential(int which, Potential *out, Status *status);

#endif
