/* Sums tiles and scores stars, on a device while it can be trusted and on the processor otherwise. Every back end
 * gives the same bits. After an ERROR_TAINTED it goes on working, on the processor. */
#ifndef SEPARATION_ENGINE_ENGINE_H
#define SEPARATION_ENGINE_ENGINE_H

#include "common/backend/backend.h"
#include "separation/engine/work.h"
#include "separation/model/sum.h"
#include "separation/quadrature/batch.h"

typedef struct StripeEngine StripeEngine;

/* The shape and the stars must outlive it. `job` gives the seconds and launches to expect. NULL on failure. */
StripeEngine *stripe_engine_new(const Shape *shape, const Catalogue *stars, BackendJob job, Backend *backend,
                                Status *status);
void stripe_engine_free(StripeEngine *engine);

/* How many samples make a short piece of work, by the speed seen so far. */
double stripe_engine_budget(const StripeEngine *engine);

bool stripe_engine_sum_tiles(StripeEngine *engine, Batch *batch, Status *status);

/* Adds the scores of some stars, from `*next` on, to shape_score_count totals, and moves `*next` past them. Start from
 * 0 and keep the prediction until the last star. If memory allows, terms that the last one shared are not redone. */
bool stripe_engine_score_stars(StripeEngine *engine, const Prediction *prediction, size_t *next, Sum *totals,
                               Status *status);

/* The host memory that it needs. */
size_t stripe_engine_bytes(size_t term_count, size_t star_count);

#endif
