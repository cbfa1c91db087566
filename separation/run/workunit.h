/* All the inputs of a run, read and checked against one another. */
#ifndef SEPARATION_RUN_WORKUNIT_H
#define SEPARATION_RUN_WORKUNIT_H

#include "separation/input/parameters.h"
#include "separation/model/catalogue.h"
#include "separation/run/options.h"

typedef struct {
    Text text; /* of the parameter file */
    ParameterFile file;
    double *sets; /* the search parameters of each set in turn; the file's own if the command line has none */
    size_t set_count;
    size_t stated_parameters; /* for the tag number_params_per_WU */
    Catalogue stars;
} Workunit;

/* All but the stars. The first set is valid. workunit_free is harmless on a zeroed Workunit, or one that failed. */
bool workunit_read(Workunit *out, const Options *options, const SharedOptions *shared, Pulse pulse, Status *status);
bool workunit_read_stars(Workunit *workunit, const char *path, Pulse pulse, Status *status);
void workunit_free(Workunit *workunit);

/* The file's model with that set's values. It lasts until the next call. */
const Model *workunit_model(Workunit *workunit, size_t set);

/* model_check, with the set's number in the message. */
bool workunit_check_set(Workunit *workunit, size_t set, Status *status);

Digest workunit_digest(Workunit *workunit);

#endif
