/* A search's evaluations: a scorer, and a model that takes each point's values. */
#ifndef SEPARATION_RUN_EVALUATOR_H
#define SEPARATION_RUN_EVALUATOR_H

#include "common/fit/problem.h"
#include "separation/likelihood/scorer.h"

typedef struct StripeEvaluator StripeEvaluator;

/* NULL on failure. */
StripeEvaluator *stripe_evaluator_new(const StripeScorerSetup *setup, Backend *backend, Status *status);
void stripe_evaluator_free(StripeEvaluator *own);

Evaluator stripe_evaluator_calls(StripeEvaluator *own);

#endif
