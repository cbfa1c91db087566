/* Scores are penalties: 0 is a perfect match, and tags report their negatives. An undefined one is a NaN. */
#ifndef NBODY_SCORE_SCORE_H
#define NBODY_SCORE_SCORE_H

#include "nbody/score/emd/emd.h"

#define SCORE_WORST 9999999.9
#define SCORE_BEST 1e-9

/* What a bin adds to chi squared where the data has a value and the model has none. */
#define MISSING_CHI_SQUARED 25.0

typedef struct {
    double total;
    double components[SCORE_COMPONENTS]; /* 0 for those not in use */
} Score;

/* Compares a model with the data by the components in use. The total is their plain sum, so it may be 0, infinite or
 * undefined. Only a lack of memory is a failure. */
bool score_compare(const Comparison *comparison, const Histogram *model, Score *score, Status *status);

/* The same, for many models. Other methods than SHAPE_EMD need no `emd`. */
Score compare_histograms(const Comparison *comparison, const Histogram *model, Emd *emd);

/* A model's value in a bin as the score takes it, which for the beta dispersion may be smoothed over neighbours. */
Measure score_model_measure(const Histogram *data, const Histogram *model, ScoreComponent component, size_t bin);

/* Why every state of a simulation would get the worst score against this data, as a phrase for a message; or NULL. */
const char *score_why_hopeless(const Comparison *comparison, const HistogramParams *params);

/* Why comparing the two gives an undefined total, as a phrase for a message. */
const char *score_why_undefined(const Comparison *comparison, const Histogram *model);

/* Whether angular momentum is in use, with a target whose error makes the penalty infinite. */
bool score_lacks_momentum_error(const Comparison *comparison);

#endif
