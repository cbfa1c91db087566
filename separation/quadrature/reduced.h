/* The tiles of reduced quadrature. A pass cuts the area into boxes, depth first, until each is negligible, or has rules
 * whose error is provably below a threshold, or is small enough for its own nodes. The threshold rests on a guess at
 * the total, so a pass counts only if the errors' sum turns out small against what it found. */
#ifndef SEPARATION_QUADRATURE_REDUCED_H
#define SEPARATION_QUADRATURE_REDUCED_H

#include "separation/quadrature/panel.h"

#define REDUCED_TOLERANCE 2.5e-13 /* leaves three quarters of the promised 1e-12 to the samples' own rounding */

typedef struct {
    Panel *panels[AXES];
    double share; /* of the pass, for progress */
} PanelBox;

/* Start one as `ReducedPass pass = {0}`; it can be started any number of times. */
typedef struct {
    PanelTree *trees; /* one for each axis */
    const Frame *frame;
    const Term *term;
    double log_threshold;
    double error;    /* the bounds so far, in units of the threshold */
    double variance; /* from the rounding of the nodes' positions, in those units squared */
    double progress;
    uint64_t to_skip;
    PanelBox *stack;
    size_t depth, capacity;
} ReducedPass;

/* The logarithm of the first pass's threshold. The trees' weights must be positive and finite. */
double reduced_first_threshold(const PanelTree *trees, const Frame *frame, const Term *term);

/* The first `skip` tiles, which an earlier run has summed, are planned again for their errors but not handed out. */
bool pass_start(ReducedPass *pass, PanelTree *trees, const Frame *frame, const Term *term, double log_threshold,
                uint64_t skip, Status *status);
void pass_free(ReducedPass *pass);

/* Adds tiles until the batch is full, the pass is over, or some milliseconds' planning is done. */
bool pass_fill(ReducedPass *pass, Batch *batch, Status *status);

static inline bool pass_is_over(const ReducedPass *pass)
{
    return pass->depth == 0;
}

/* Whether the tiles' total is provably accurate. If not, `*log_threshold` gets a lower one to try. */
bool pass_suffices(const ReducedPass *pass, double total, double *log_threshold);

#endif
