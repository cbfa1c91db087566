/* The sum of all components, for callers that compare many models with one data histogram. */
#ifndef NBODY_SCORE_COMPARE_H
#define NBODY_SCORE_COMPARE_H

#include "nbody/score/emd/emd.h"
#include "nbody/score/score.h"

/* `emd` was made for `data`; other methods than SHAPE_EMD need none. */
Score compare_histograms(const Histogram *data, const Histogram *model, ScoreSwitches use, ShapeMethod method,
                         Emd *emd);

#endif
