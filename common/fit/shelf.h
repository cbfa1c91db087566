/* Evaluations that a crew has saved in mid-run, each as a checkpoint of its own in memory. Any evaluator can take one
 * up, so a search may resume with other --jobs than it stopped with. Any thread may call these. */
#ifndef COMMON_FIT_SHELF_H
#define COMMON_FIT_SHELF_H

#include "common/fit/history.h"
#include "common/fit/problem.h"

typedef struct Shelf Shelf;

/* For rows of that width. NULL on failure. */
Shelf *shelf_new(size_t width, Status *status);
void shelf_free(Shelf *shelf);

/* Saves the evaluator's run of that row, in place of any earlier state. */
bool shelf_put(Shelf *shelf, const double *row, const Evaluator *evaluator, Status *status);
void shelf_drop(Shelf *shelf, const double *row);

/* Has the evaluator begin that row: from its saved state if there is one, and otherwise afresh. */
bool shelf_begin(Shelf *shelf, const double *row, const Evaluator *evaluator, Status *status);

double shelf_progress(Shelf *shelf); /* in evaluations */

/* Reads into an empty one, or writes. */
bool shelf_checkpoint(Shelf *shelf, Checkpoint *checkpoint, Status *status);

#endif
