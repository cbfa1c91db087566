/* The histograms that flags name, and the columns that --columns chooses. */
#ifndef NBODY_RUN_INPUTS_H
#define NBODY_RUN_INPUTS_H

#include "common/cli/shared.h"
#include "nbody/run/options.h"
#include "nbody/simulation/setup.h"

bool inputs_check_choices(const NbodyOptions *options, Status *status);

/* The text of --columns if it chooses any of a body file's, and otherwise NULL. */
const char *inputs_body_choices(const NbodyOptions *options);

/* Each adds what it has read to the digest. */
bool inputs_load_data(Histogram *data, const NbodyOptions *options, Digest *digest, Status *status);
bool inputs_load_model(Histogram *model, const char *path, Digest *digest, Status *status);

/* As inputs_load_data, from a text that has been loaded. */
bool inputs_parse_data(Histogram *data, const NbodyOptions *options, const Text *text, Digest *digest, Status *status);

/* What the flags alone say of a run. */
RunInputs inputs_from_flags(const NbodyOptions *options, const SharedOptions *shared, const Text *script,
                            BodyFiles *body_files);

#endif
