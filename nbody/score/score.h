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

/* Compares two histograms by the components in use, with the earth mover's distance for the shape. The total is their
 * plain sum, so it may be 0, infinite or undefined. Only a lack of memory is a failure. */
bool score_compare(const Histogram *data, const Histogram *model, ComponentSet use, Score *score, Status *status);

/* The same, for many models. `emd` was made for `data`; other methods than SHAPE_EMD need none. */
Score compare_histograms(const Histogram *data, const Histogram *model, ComponentSet use, ShapeMethod method, Emd *emd);

/* A model's value in a bin as the score takes it, which for the beta dispersion may be smoothed over neighbours. */
Measure score_model_measure(const Histogram *data, const Histogram *model, ScoreComponent component, size_t bin);

/* Why every state of a simulation would get the worst score against this data, as a phrase for a message; or NULL. */
const char *score_why_hopeless(const Histogram *data, const HistogramParams *params, const ScoreSettings *settings);

/* Why comparing the two gives an undefined total, as a phrase for a message. */
const char *score_why_undefined(const Histogram *data, const Histogram *model, ComponentSet use);

#endif
