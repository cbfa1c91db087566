/* From a model to its score. One StripeScorer serves any number of models of one shape: it keeps the quadrature's
 * rules, the device's program and buffers, and whatever it computed for the terms that a model shares with the one
 * before. A score depends on the model alone, to the bit. */
#ifndef SEPARATION_LIKELIHOOD_SCORER_H
#define SEPARATION_LIKELIHOOD_SCORER_H

#include "common/backend/backend.h"
#include "common/base/pulse.h"
#include "common/checkpoint/checkpoint.h"
#include "separation/model/catalogue.h"
#include "separation/quadrature/integrator.h"

#define UNDEFINED_LIKELIHOOD (-999.0)

/* The arrays have the background's value and then one for each stream. */
typedef struct {
    const double *integrals, *likelihoods;
    double likelihood; /* UNDEFINED_LIKELIHOOD if any of these is not finite */
} StripeScore;

/* The survey and the stars must outlive the scorer. */
typedef struct {
    const Survey *survey;
    const Catalogue *stars;
    const Model *like; /* every model has this one's number of streams and kind of halo */
    Quadrature quadrature;
    double models; /* about how many there will be, for the choice of back end */
} StripeScorerSetup;

/* Rough figures for all those models. */
typedef struct {
    double cpu_seconds; /* on one AVX2 core */
    double bytes;
} StripeScorerCost;

StripeScorerCost stripe_scorer_cost(const StripeScorerSetup *setup);

typedef struct StripeScorer StripeScorer;

/* NULL on failure. */
StripeScorer *stripe_scorer_new(const StripeScorerSetup *setup, Backend *backend, Status *status);
void stripe_scorer_free(StripeScorer *scorer);

/* The score's arrays last until the next model is begun. */
bool stripe_scorer_evaluate(StripeScorer *scorer, const Model *model, Pulse pulse, StripeScore *score, Status *status);

/* The same in short pieces. The model is checked, and need not outlive the call. */
bool stripe_scorer_begin(StripeScorer *scorer, const Model *model, Status *status);
bool stripe_scorer_advance(StripeScorer *scorer, Status *status);
bool stripe_scorer_is_done(const StripeScorer *scorer);
double stripe_scorer_progress(const StripeScorer *scorer);
StripeScore stripe_scorer_score(const StripeScorer *scorer);

/* Saves the integrals so far, or restores them straight after stripe_scorer_begin. The sum over stars starts again. */
void stripe_scorer_checkpoint(StripeScorer *scorer, Checkpoint *checkpoint);

#endif
