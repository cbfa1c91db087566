/* A cheap stand-in for the likelihood: every star is counted in one of a few thousand cells, and the counts are
 * compared with the model's. Its peaks lie near the true ones, and it costs the same for any number of stars. */
#ifndef SEPARATION_FIT_SURROGATE_H
#define SEPARATION_FIT_SURROGATE_H

#include "common/base/pulse.h"
#include "common/cpu/isa.h"
#include "separation/model/catalogue.h"
#include "separation/model/model.h"

typedef struct Surrogate Surrogate;

/* Every model has the streams' number and the fixed background of `like`, which must outlive it. NULL on failure. */
Surrogate *surrogate_new(const Survey *survey, const Catalogue *stars, const Model *like, Isa isa, Pulse pulse,
                         Status *status);
void surrogate_free(Surrogate *surrogate);

/* One thread's work space. It keeps the terms of the last model. NULL on failure. */
typedef struct SurrogatePad SurrogatePad;
SurrogatePad *surrogate_pad_new(const Surrogate *surrogate, Status *status);
void surrogate_pad_free(SurrogatePad *pad);

/* For those search parameters: the likelihood give or take a constant, or NaN. */
double surrogate_score(SurrogatePad *pad, const double *values);

#endif
