/* The histograms that flags name, and the columns that --columns chooses. */
#ifndef NBODY_RUN_INPUTS_H
#define NBODY_RUN_INPUTS_H

#include "nbody/run/options.h"
#include "nbody/score/histogram.h"

bool inputs_check_choices(const NbodyOptions *options, Status *status);

/* The text of --columns if it chooses any of a body file's, and otherwise NULL. */
const char *inputs_body_choices(const NbodyOptions *options);

/* Each adds what it has read to the digest. */
bool inputs_load_data(Histogram *data, const NbodyOptions *options, Digest *digest, Status *status);
bool inputs_load_model(Histogram *model, const char *path, Digest *digest, Status *status);

#endif
