/* The course of a run: the fit, its errors, the scan and the ensemble. Whatever it asks depends only on the seed and
 * the scores so far. So it resumes by being answered from the history, and a rehearsal shows what it will ask next. */
#ifndef COMMON_FIT_SEARCH_H
#define COMMON_FIT_SEARCH_H

#include "common/fit/errors.h"
#include "common/fit/history.h"
#include "common/fit/problem.h"

typedef struct {
    double *values; /* the parameters that the run ends with */
    uint32_t seed;  /* and their seed */
    bool exhausted; /* a smooth fit used up its evaluations before it converged */
    bool has_errors;
    Uncertainty errors[FIT_MAX_VARIABLES];
    double *scan_scores, *ensemble_scores;
} Findings;

typedef struct Rehearsal Rehearsal;

typedef struct {
    const FitProblem *problem;

    /* What a checkpoint holds. */
    uint32_t seed;
    Shortlist shortlist;
    History history;
    bool is_asking; /* it waits for the score of `request` */
    double *request;
    History early; /* answers that came before their turn */

    bool is_done;
    Findings findings;

    Relay *relay;
    Rehearsal *rehearsal; /* in place of the relay, in a copy that only finds out what will be asked */
    size_t cursor;        /* the rows before it have been asked for, or passed over */
    Stage stage;
    bool cancelled, strayed;
    Status failure;
} Search;

/* The search must stay where it is. search_free is harmless on a zeroed one, or one that failed. */
bool search_init(Search *search, const FitProblem *problem, uint32_t seed, Status *status);
void search_free(Search *search);

/* Reads, straight after search_init, or writes. */
bool search_checkpoint(Search *search, Checkpoint *checkpoint, Status *status);

/* A short piece, after which it may be asking or done. It takes an early answer whose turn has come. */
bool search_advance(Search *search, Status *status);

/* While it is asking: the request, and then as many of the later ones as do not depend on the answers, up to `most` in
 * all. One that it does not go on to ask would only waste time. `rows` starts as an empty history of the same width. */
bool search_foresee(const Search *search, size_t most, History *rows, Status *status);

/* The score of such a row. They may come in any order, and enter the history in the order in which they are asked. */
bool search_tell(Search *search, const double *row, double score, Status *status);

#endif
