/* From a model to its score. One Scorer serves any number of models of one shape: it keeps the quadrature's rules, the
 * device's program and buffers, and whatever it computed for the terms that a model shares with the one before.
 * A score depends on the model alone, to the bit. */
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
} Score;

/* The survey and the stars must outlive the scorer. */
typedef struct {
    const Survey *survey;
    const Catalogue *stars;
    const Model *like; /* every model has this one's number of streams and kind of halo */
    Quadrature quadrature;
    double models; /* about how many there will be, for the choice of back end */
} ScorerSetup;

/* Rough figures for all those models. */
typedef struct {
    double samples;
    double cpu_seconds; /* on one AVX2 core */
    double bytes;
} ScorerCost;

ScorerCost scorer_cost(const ScorerSetup *setup);

typedef struct Scorer Scorer;

/* NULL on failure. */
Scorer *scorer_new(const ScorerSetup *setup, Backend *backend, Status *status);
void scorer_free(Scorer *scorer);

/* The score's arrays last until the next model is begun. */
bool scorer_evaluate(Scorer *scorer, const Model *model, Pulse pulse, Score *score, Status *status);

/* The same in short pieces. The model is checked, and need not outlive the call. */
bool scorer_begin(Scorer *scorer, const Model *model, Status *status);
bool scorer_advance(Scorer *scorer, Status *status);
bool scorer_is_done(const Scorer *scorer);
double scorer_progress(const Scorer *scorer);
Score scorer_score(const Scorer *scorer);

/* Saves the integrals so far, or restores them straight after scorer_begin. The sum over stars starts again. */
void scorer_checkpoint(Scorer *scorer, Checkpoint *checkpoint);

#endif
