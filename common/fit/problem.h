/* What a program tells the fit driver about its score. */
#ifndef COMMON_FIT_PROBLEM_H
#define COMMON_FIT_PROBLEM_H

#include "common/backend/backend.h"
#include "common/base/pulse.h"
#include "common/checkpoint/checkpoint.h"
#include "common/fit/optimise.h"
#include "common/fit/plan.h"
#include "common/fit/posterior/cells.h"
#include "common/fit/relay.h"

/* One evaluation at a time, in pieces as short as a Job's. After any failure, the next call is `begin`. */
typedef struct {
    void *self;

    /* `saved` is NULL, or stands at what `save` wrote for these same arguments. */
    bool (*begin)(void *self, const double *values, uint32_t seed, Checkpoint *saved, Status *status);
    bool (*is_done)(const void *self);
    bool (*advance)(void *self, Status *status);
    double (*score)(void *self); /* as its tag gives it, or NaN if it is undefined */
    double (*progress)(const void *self);
    bool (*save)(void *self, Checkpoint *checkpoint, Status *status);

    /* For a posterior: the model's value in each of the problem's cells, or NaN where it has none. */
    size_t cell_count;
    void (*cells)(void *self, double *cells);
} Evaluator;

/* Makes more evaluators, each of which then works on a thread of its own. Only the main thread calls these. */
typedef struct {
    void *self;
    uint64_t bytes;  /* that one evaluation needs */
    bool by_default; /* they are worth having without --jobs */

    /* One evaluation keeps all threads or a device nearly busy, and is quicker after a similar one. */
    bool suits_one_at_a_time;

    /* Optional: has the program's back end chosen for that many evaluations. */
    bool (*choose_backend)(void *self, size_t evaluations, Status *status);

    /* It is closed even after a failure. */
    bool (*open)(void *self, Backend *backend, Pulse pulse, Evaluator *evaluator, Status *status);
    void (*close)(void *evaluator_self);
} EvaluatorMaker;

enum { SHORTLIST_SIZE = 16 };

/* The best places found so far, best first. */
typedef struct {
    Candidate candidates[SHORTLIST_SIZE];
    size_t count, rounds;
} Shortlist;

/* Looks for a smooth score's highest peaks by some cheaper means than evaluating it. */
typedef struct {
    void *self;
    size_t rounds;
    double round_cost; /* in evaluations, for the progress line */

    /* Improves the list; what it does may depend only on the list and the seed. It runs as the relay's runner, may
     * use the back end's threads, and is false if the relay or memory gave out. */
    bool (*round)(void *self, uint32_t seed, Relay *relay, Shortlist *list);
} Scout;

/* Optional: what lies beyond some bounds is the same as something within them. */
typedef struct {
    bool (*carries_on)(const FitPlan *plan, size_t variable);
    void (*fold)(const FitPlan *plan, double *values); /* to the same model within the bounds */
} Symmetry;

typedef struct {
    const FitPlan *plan;
    Digest identity; /* of the inputs, without the seed */
    Evaluator evaluator;
    EvaluatorMaker maker;

    bool noisy;          /* the score depends on the seed, and jumps with the least change of a parameter */
    double nats;         /* if not, it is a log-likelihood, with this many natural units in one of its own */
    Scout scout;         /* for a global fit of such a score */
    size_t observations; /* that such a score sums over */
    Symmetry symmetry;

    CellData cells; /* for a posterior */
} FitProblem;

#endif
