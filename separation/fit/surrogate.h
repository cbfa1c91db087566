/* A cheap stand-in for the likelihood: every star is counted in one of a few thousand cells, and the counts are
 * compared with the model's. Its peaks lie near the true ones, and it costs the same for any number of stars. */
#ifndef SEPARATION_FIT_SURROGATE_H
#define SEPARATION_FIT_SURROGATE_H

#include "common/base/pulse.h"
#include "common/cpu/isa.h"
#include "separation/model/catalogue.h"
#include "separation/model/model.h"

typedef struct Sketch Sketch;

/* Every model has the streams' number and the fixed background of `like`, which must outlive it. NULL on failure. */
Sketch *sketch_new(const Survey *survey, const Catalogue *stars, const Model *like, Isa isa, Pulse pulse,
                   Status *status);
void sketch_free(Sketch *sketch);

/* One thread's work space. It keeps the terms of the last model. NULL on failure. */
typedef struct SketchPad SketchPad;
SketchPad *sketch_pad_new(const Sketch *sketch, Status *status);
void sketch_pad_free(SketchPad *pad);

/* For those search parameters: the likelihood give or take a constant, or NaN. */
double sketch_score(SketchPad *pad, const double *values);

#endif
