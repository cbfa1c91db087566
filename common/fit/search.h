/* The course of a run: the fit, its errors, the scan and the ensemble. Whatever it asks depends only on the seed and
 * the scores so far. So it resumes by being answered from the history, and a rehearsal shows what it will ask next. */
#ifndef COMMON_FIT_SEARCH_H
#define COMMON_FIT_SEARCH_H

#include "common/fit/errors.h"
#include "common/fit/history.h"
#include "common/fit/posterior/posterior.h"
#include "common/fit/problem.h"

typedef struct {
    double *values; /* the parameters that the run ends with */
    uint32_t seed;  /* and their seed */
    bool exhausted; /* the fit used up its evaluations before it converged */
    bool has_errors;
    Uncertainty errors[FIT_MAX_VARIABLES]; /* these two are in the parameters' own units */
    double *covariance;                    /* of the variables */
    double best_score;                     /* of a smooth fit */
    bool crossed_bound;                    /* it went on beyond one, by symmetry */
    Posterior posterior;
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
    const double *answer; /* the row that answered the last request, until the next; NULL if it was invented */
    History batch;        /* what a posterior has yet to ask in this round, from `batch_next` on */
    size_t batch_next;
    Stage stage;
    bool cancelled, strayed;
    Status failure;
} Search;

/* Of all that decides what it asks and is told, but for the seed. */
Digest search_identity(const FitProblem *problem);
bool search_uses_seed(const FitProblem *problem);

/* The search must stay where it is. search_free is harmless on a zeroed one, or one that failed. */
bool search_init(Search *search, const FitProblem *problem, uint32_t seed, Status *status);
void search_free(Search *search);

/* Reads, straight after search_init, or writes. */
bool search_checkpoint(Search *search, Checkpoint *checkpoint, Status *status);

/* A short piece, after which it may be asking or done. It takes an early answer whose turn has come. */
bool search_advance(Search *search, Status *status);

/* While it is asking: the request, and then as many of the later ones as do not depend on the answers, up to `most` in
 * all. One that it does not go on to ask would only waste time. `rows` starts as an empty history without cells. */
bool search_foresee(const Search *search, size_t most, History *rows, Status *status);

/* The score and any cells of such a row. They may come in any order, and enter the history in the order in which they
 * are asked. */
bool search_tell(Search *search, const double *row, double score, const double *cells, Status *status);

/* ---- For the stages, in common/fit alone ---- */

/* Scores the values in `request`. False if the search is to end. */
bool search_ask(Search *search, uint32_t seed, double *score);

/* Makes the best point of the stage that has just ended the one to go on with. NULL on failure. */
const double *search_adopt_best(Search *search);

bool search_optimise(Search *search); /* --fit local and global */
bool search_infer(Search *search);    /* --fit posterior */

#endif
