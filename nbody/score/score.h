/* Scores are penalties: 0 is a perfect match, and tags report their negatives. An undefined one is a NaN. */
#ifndef NBODY_SCORE_SCORE_H
#define NBODY_SCORE_SCORE_H

#include "nbody/score/histogram.h"

#define SCORE_WORST 9999999.9
#define SCORE_BEST 1e-9

/* In the order of their tags. */
typedef enum {
    COMPONENT_SHAPE,
    COMPONENT_MASS,
    COMPONENT_BETA_DISPERSION,
    COMPONENT_VLOS_DISPERSION,
    COMPONENT_BETA,
    COMPONENT_VLOS,
    COMPONENT_DISTANCE,
    COMPONENT_PM_DEC,
    COMPONENT_PM_RA,
    SCORE_COMPONENTS
} ScoreComponent;

typedef struct {
    const char *tag; /* in full, as in "search_likelihood_EMD" */
    Column column;   /* what it compares */
} ScoreComponentKind;

extern const ScoreComponentKind score_components[SCORE_COMPONENTS];

typedef struct {
    double total;
    double components[SCORE_COMPONENTS]; /* 0 for those not in use */
} Score;

/* Shape and mass always are. */
bool component_in_use(ScoreComponent component, ScoreSwitches use);

/* Compares two histograms by the earth mover's distance, mass and the components in use. The total is their plain
 * sum, so it may be 0, infinite or undefined. Only a lack of memory is a failure. */
bool score_compare(const Histogram *data, const Histogram *model, ScoreSwitches use, Score *score, Status *status);

/* A model's value in a bin as the score takes it, which for the beta dispersion may be smoothed over neighbours. */
Measure score_model_measure(const Histogram *data, const Histogram *model, Column column, size_t bin);

/* Logs a warning for each thing in the data that makes scores mean less than they seem to. Call it once a run. */
void score_warn_about_data(const Histogram *data, ShapeMethod method);

/* Why every state of a simulation would get the worst score against this data, as a phrase for a message; or NULL. */
const char *score_why_hopeless(const Histogram *data, const HistogramParams *params, const ScoreSettings *settings);

/* Why comparing the two gives an undefined total, as a phrase for a message. */
const char *score_why_undefined(const Histogram *data, const Histogram *model, ScoreSwitches use);

#endif
