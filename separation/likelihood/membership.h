/* What a scored model says about single stars, which need not be the ones that it was scored on. */
#ifndef SEPARATION_LIKELIHOOD_MEMBERSHIP_H
#define SEPARATION_LIKELIHOOD_MEMBERSHIP_H

#include "common/backend/backend.h"
#include "separation/model/catalogue.h"
#include "separation/model/model.h"

typedef struct Membership Membership;

/* `integrals` are the model's StripeScore's. The stars must outlive it. It works on the processor. NULL on failure. */
Membership *membership_new(const Survey *survey, const Model *model, const double *integrals, const Catalogue *stars,
                           Backend *backend, Status *status);
void membership_free(Membership *membership);

/* The model's density at a star, as a share of all stars for each cubic kpc of nominal position. `probabilities` gets
 * each component's part of it, the background's first. It is fast when the stars are asked for in order. */
double membership_of(Membership *membership, size_t star, double *probabilities);

/* The share of all stars that the model gives to component j. */
double membership_share(const Membership *membership, size_t j);

#endif
