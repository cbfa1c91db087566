/* Isotropic equilibria of concentric spheres, by Eddington's (1916) inversion. */
#ifndef NBODY_MODEL_EDDINGTON_H
#define NBODY_MODEL_EDDINGTON_H

#include "common/maths/random.h"
#include "nbody/model/mass_profile.h"
#include "nbody/model/phase.h"

enum { EDDINGTON_MAX_COMPONENTS = 2 };

/* Each component's distribution function in the potential of them all, none being cut. */
typedef struct Eddington Eddington;

/* Released with free. NULL on failure. */
Eddington *eddington_new(const MassProfile *profiles, size_t count, Status *status);

/* An independent body of that component, within its cut and below 0.99 of the escape speed. */
Phase eddington_draw(const Eddington *model, size_t component, Random *random);

#endif
