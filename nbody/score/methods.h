/* The older ways to compare the shape of the counts. They divide the normalised model by its total a second time,
 * as the stock client does, so they are kept for their numbers and have no statistical meaning. */
#ifndef NBODY_SCORE_METHODS_H
#define NBODY_SCORE_METHODS_H

#include "nbody/score/histogram.h"

/* For any method but SHAPE_EMD, and histograms of one binning. `used_total` is the model's count in the used bins. */
double method_penalty(ShapeMethod method, const Histogram *data, const Histogram *model, double used_total);

#endif
