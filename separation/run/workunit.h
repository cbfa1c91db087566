/* All the inputs of a run, read and checked against one another. */
#ifndef SEPARATION_RUN_WORKUNIT_H
#define SEPARATION_RUN_WORKUNIT_H

#include "common/fit/parameter.h"
#include "separation/input/parameters.h"
#include "separation/model/catalogue.h"
#include "separation/run/options.h"

typedef struct {
    Text text; /* of the parameter file */
    ParameterFile file;
    double *sets; /* the search parameters of each set in turn; the file's own if the command line has none */
    size_t set_count;
    size_t stated_parameters; /* for the tag number_params_per_WU */
    FitParameter *parameters; /* those of the first set */
    Catalogue stars;
    Text star_text; /* kept only for a table of members */
} StripeWorkunit;

/* All but the stars. The first set is valid. stripe_workunit_free is harmless on a zeroed StripeWorkunit, or one that
 * failed. */
bool stripe_workunit_read(StripeWorkunit *out, const Options *options, const SharedOptions *shared, Pulse pulse,
                          Status *status);
bool stripe_workunit_read_stars(StripeWorkunit *workunit, const Options *options, Pulse pulse, Status *status);

/* The same from texts that have been loaded: the workunit's own `text` and `star_text`. It starts as zeros. */
bool stripe_workunit_parse(StripeWorkunit *workunit, const Options *options, const SharedOptions *shared, Pulse pulse,
                           Status *status);
bool stripe_workunit_parse_stars(StripeWorkunit *workunit, const Options *options, Pulse pulse, Status *status);

void stripe_workunit_free(StripeWorkunit *workunit);

/* The file's model with that set's values. It lasts until the next call. */
const Model *stripe_workunit_model(StripeWorkunit *workunit, size_t set);

/* model_check, with the set's number in the message. */
bool stripe_workunit_check_set(StripeWorkunit *workunit, size_t set, Status *status);

Digest stripe_workunit_digest(StripeWorkunit *workunit);

#endif
