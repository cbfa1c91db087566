/* Gets a search's requests scored: many at once by a crew where that pays, and otherwise one at a time by the
 * problem's own evaluator. No score depends on which it was. */
#ifndef COMMON_FIT_DISPATCH_H
#define COMMON_FIT_DISPATCH_H

#include "common/fit/crew.h"
#include "common/fit/search.h"

typedef struct {
    Backend *backend;
    size_t jobs;     /* the most evaluations at once, or 0 to leave that to it */
    bool is_patient; /* a piece does not end without an answer, unless the pulse fails */
    Pulse pulse;
} DispatchOptions;

typedef struct {
    Search *search;
    DispatchOptions options;

    bool evaluating; /* the problem's evaluator has begun on the search's request */
    Crew *crew;      /* kept between batches */
    size_t crew_size;
    History batch;
    double *cells; /* room for the problem's evaluator's */
    Shelf *shelf;
    size_t ceiling; /* on the jobs, once a crew has failed; 0 before */
    bool has_news;  /* there has been an answer since the last checkpoint */
    bool announced;
} Dispatch;

/* dispatch_close is harmless on a zeroed one, or one that failed. */
bool dispatch_open(Dispatch *dispatch, Search *search, DispatchOptions options, Status *status);
void dispatch_close(Dispatch *dispatch);

/* A short piece, while the search is asking. */
bool dispatch_advance(Dispatch *dispatch, Status *status);

/* Before a checkpoint: takes a crew's answers, and its runs in flight as crew_shelve does. */
bool dispatch_gather(Dispatch *dispatch, double age, double patience, Status *status);

/* Gathers all that it can in that time, and ends the crew's threads. The next piece takes up the shelved runs. */
bool dispatch_rest(Dispatch *dispatch, double patience, Status *status);

/* Reads or writes, after the search's own fields. */
bool dispatch_checkpoint(Dispatch *dispatch, Checkpoint *checkpoint, Status *status);

/* In evaluations: what is done, but not yet in the history. */
double dispatch_progress(const Dispatch *dispatch);

#endif
