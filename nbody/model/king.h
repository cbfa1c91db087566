/* Bodies of a King (1966) model, which has a distribution function of its own and stands alone. */
#ifndef NBODY_MODEL_KING_H
#define NBODY_MODEL_KING_H

#include "common/maths/random.h"
#include "nbody/model/mass_profile.h"
#include "nbody/model/phase.h"

typedef struct King King;

/* For a sized king_profile. Released with free. NULL on failure. */
King *king_new(const MassProfile *profile, Status *status);

/* An independent body, within the cut and below 0.99 of the speed that would take it to the tidal radius. */
Phase king_draw(const King *model, Random *random);

#endif
