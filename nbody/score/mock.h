/* A catalogue drawn from a run's light bodies. */
#ifndef NBODY_SCORE_MOCK_H
#define NBODY_SCORE_MOCK_H

#include "nbody/body.h"
#include "nbody/score/star.h"

typedef struct {
    size_t count;    /* SIZE_MAX for all */
    double distance; /* the error, as a share */
    double proper_motion, radial_velocity;
} MockRecipe;

/* Fails if there are too few light bodies. */
bool mock_check(const MockRecipe *recipe, const Bodies *bodies, Status *status);

/* No body is drawn twice, and the stars keep the bodies' order. Their mass is that of all the light bodies. */
bool mock_catalogue(Stars *out, const MockRecipe *recipe, const Bodies *bodies, Sun sun, uint32_t seed, Status *status);

#endif
