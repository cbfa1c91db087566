/* Sums tiles and scores stars, on a device while it can be trusted and on the processor otherwise. Every back end
 * gives the same bits. */
#ifndef SEPARATION_ENGINE_ENGINE_H
#define SEPARATION_ENGINE_ENGINE_H

#include "common/backend/backend.h"
#include "separation/engine/work.h"
#include "separation/model/sum.h"
#include "separation/quadrature/batch.h"

typedef struct Engine Engine;

/* The shape and the stars must outlive it. `job` gives the seconds and launches to expect. NULL on failure. */
Engine *engine_new(const Shape *shape, const Catalogue *stars, BackendJob job, Backend *backend, Status *status);
void engine_free(Engine *engine);

/* How many samples make a short piece of work, by the speed seen so far. */
double engine_budget(const Engine *engine);

bool engine_sum_tiles(Engine *engine, Batch *batch, Status *status);

/* Adds the scores of some stars, from `*next` on, to shape_score_count totals, and moves `*next` past them. Start from
 * 0 and keep the prediction until the last star. If memory allows, terms that the last one shared are not redone. */
bool engine_score_stars(Engine *engine, const Prediction *prediction, size_t *next, Sum *totals, Status *status);

/* True once, after the device was caught in a wrong answer. Those that it gave shortly before may be wrong too. */
bool engine_take_doubt(Engine *engine);

/* The host memory that it needs. */
size_t engine_bytes(size_t term_count, size_t star_count);

#endif
