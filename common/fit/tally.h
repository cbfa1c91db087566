/* How far a search has got. */
#ifndef COMMON_FIT_TALLY_H
#define COMMON_FIT_TALLY_H

#include "common/fit/search.h"

/* Start one as {.best = NAN}. */
typedef struct {
    size_t counted, counts[STAGE_COUNT];
    double best;
} SearchTally;

/* Counts the history's new rows. */
void tally_update(SearchTally *tally, const Search *search);

/* From 0 to 1. `in_flight` is in evaluations. */
double tally_progress(const SearchTally *tally, const Search *search, double in_flight);
void tally_describe(const SearchTally *tally, const Search *search, char *text, size_t size);

#endif
