/* -o: each star is given to one component at random, in proportion to its probabilities. */
#ifndef SEPARATION_RUN_LABELS_H
#define SEPARATION_RUN_LABELS_H

#include "common/backend/backend.h"
#include "common/base/pulse.h"
#include "common/maths/random.h"
#include "common/text/ecsv.h"
#include "separation/model/catalogue.h"
#include "separation/model/model.h"

typedef struct {
    const Survey *survey;
    const Catalogue *stars;
    const Text *star_text; /* these two are needed for ECSV */
    const char *columns;
    Backend *backend;
    Pulse pulse;
    Provenance provenance;
    Random random; /* it carries on from one set to the next */
} Labeller;

/* Writes the file, unless `path` is NULL, and then prints the statistics. */
bool labels_draw(Labeller *labeller, const Model *model, const double *integrals, const char *path, FILE *statistics,
                 Status *status);

#endif
