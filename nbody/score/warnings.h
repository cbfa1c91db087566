/* Warnings of histograms whose score means less than it seems to. None changes a score. Call each once a run. */
#ifndef NBODY_SCORE_WARNINGS_H
#define NBODY_SCORE_WARNINGS_H

#include "nbody/score/comparison.h"

/* Of what the data does to any model's score. */
void score_warn_about_data(const Comparison *comparison);

/* Of data whose rows lie elsewhere than the bins that a workunit asks for, or than those of a model's file. */
void score_warn_about_grid(const Histogram *data, const HistogramParams *params);
void score_warn_about_model_grid(const Histogram *data, const Histogram *model);

/* Of the bins where the data has something that the model cannot be compared with. */
void score_warn_about_empty_bins(const Comparison *comparison, const Histogram *model);

#endif
