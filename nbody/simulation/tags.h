/* Scores as a server reads them: negated, so that larger is better. */
#ifndef NBODY_SIMULATION_TAGS_H
#define NBODY_SIMULATION_TAGS_H

#include "common/result/result.h"
#include "nbody/score/score.h"

bool tags_add_total(Result *result, double total, Status *status);

/* A simulation's total and components. An undefined total is reported as the worst, with no components. */
bool tags_add_score(Result *result, const Score *score, ComponentSet use, Status *status);

#endif
