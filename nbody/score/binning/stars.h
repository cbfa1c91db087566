/* A catalogue's stars to a data histogram, on the model's grid and with its clipping. */
#ifndef NBODY_SCORE_BINNING_STARS_H
#define NBODY_SCORE_BINNING_STARS_H

#include "nbody/score/scorer.h"
#include "nbody/score/star.h"

/* The setup has no data. Without a mass for the stars, the histogram's is 0. Release it even after a failure. */
bool histogram_of_stars(Histogram *out, const Stars *stars, const ScorerSetup *setup, Status *status);

#endif
