/* One term's integral over one area at a time, as batches of tiles for an engine to sum:
 *
 *     integrator_start(integrator, term, area, (IntegralState){0}, status);
 *     while (!integrator_is_done(integrator)) {
 *         batch = integrator_next(integrator, budget, status);
 *         ... fill in batch->sums ...
 *         integrator_accept(integrator, status);
 *     } */
#ifndef SEPARATION_QUADRATURE_INTEGRATOR_H
#define SEPARATION_QUADRATURE_INTEGRATOR_H

#include "common/cpu/isa.h"
#include "common/cpu/pool.h"
#include "separation/model/model.h"
#include "separation/model/sum.h"
#include "separation/quadrature/batch.h"

typedef enum { QUADRATURE_REDUCED, QUADRATURE_DIRECT } Quadrature;

/* All that is needed to take up an integral again, on any machine. With no tiles it stands for the start. */
typedef struct {
    uint64_t tiles;
    Sum sum;
    double log_threshold; /* of reduced quadrature's current pass */
} IntegralState;

typedef struct Integrator Integrator;

/* The survey must outlive it. NULL on failure. */
Integrator *integrator_new(const Survey *survey, Quadrature quadrature, Isa isa, Pool *pool, Status *status);
void integrator_free(Integrator *integrator);

bool integrator_start(Integrator *integrator, const Term *term, size_t area, IntegralState state, Status *status);

/* About `budget` samples; it may hold no tiles. NULL on failure. */
Batch *integrator_next(Integrator *integrator, double budget, Status *status);
bool integrator_accept(Integrator *integrator, Status *status);

bool integrator_is_done(const Integrator *integrator);
double integrator_progress(const Integrator *integrator);

/* Once it is done, the sum is the integral. */
IntegralState integrator_state(const Integrator *integrator);

#endif
