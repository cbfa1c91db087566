/* The course of a run: the fit, its errors, the scan and the ensemble. It asks for one evaluation at a time. Whatever
 * it asks depends only on the seed and the scores so far, so it resumes by being answered from the history. */
#ifndef COMMON_FIT_SEARCH_H
#define COMMON_FIT_SEARCH_H

#include "common/fit/errors.h"
#include "common/fit/history.h"
#include "common/fit/problem.h"

typedef struct {
    double *values; /* the parameters that the run ends with */
    bool exhausted; /* a smooth fit used up its evaluations before it converged */
    bool has_errors;
    Uncertainty errors[FIT_MAX_VARIABLES];
    double *scan_scores, *ensemble_scores;
} Findings;

typedef struct {
    const FitProblem *problem;

    /* What a checkpoint holds. */
    uint32_t seed;
    Shortlist shortlist;
    History history;
    bool is_asking; /* the owner is to score `request`, and hand it to search_answer */
    double *request;

    bool is_done;
    Findings findings;

    Relay *relay;
    size_t cursor; /* the rows before it have been asked for, or passed over */
    Stage stage;
    bool cancelled, strayed;
    Status failure;
} Search;

/* The search must stay where it is. search_free is harmless on a zeroed one, or one that failed. */
bool search_init(Search *search, const FitProblem *problem, uint32_t seed, Status *status);
void search_free(Search *search);

/* Reads, straight after search_init, or writes. */
bool search_checkpoint(Search *search, Checkpoint *checkpoint, Status *status);

/* A short piece, after which it may be asking or done. */
bool search_advance(Search *search, Status *status);
bool search_answer(Search *search, double score, Status *status);

#endif
