/* Astronomers' units in ours: kpc, Gyr, and the mass for which G = 1. */
#ifndef NBODY_UNITS_H
#define NBODY_UNITS_H

#include "kernels/dialect.h"

#define SOLAR_MASSES_PER_UNIT 222288.47
#define MASS_UNIT "222288.47 solMass" /* as astropy spells it */

#define KM_PER_SECOND 1.022712165045695 /* in kpc/Gyr */
#define MAS_PER_YEAR_IN_RADIAN_PER_GYR (180.0 / PI * 3600.0 / 1e6)

#endif
