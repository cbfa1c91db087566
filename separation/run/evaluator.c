#include "separation/run/evaluator.h"

#include <stdlib.h>

#include "common/base/array.h"

struct StripeEvaluator {
    Model model;
    StripeScorer *scorer;
    bool refused; /* the point is no model, as with a width of 0 */
};

StripeEvaluator *stripe_evaluator_new(const StripeScorerSetup *setup, Backend *backend, Status *status)
{
    StripeEvaluator *own = array_new(1, sizeof *own, "evaluators", status);
    if (!own)
        return NULL;
    own->model = *setup->like;
    if ((own->model.streams = array_new(own->model.stream_count, sizeof(Stream), "streams", status)) &&
        (own->scorer = stripe_scorer_new(setup, backend, status)))
        return own;
    stripe_evaluator_free(own);
    return NULL;
}

void stripe_evaluator_free(StripeEvaluator *own)
{
    if (!own)
        return;
    stripe_scorer_free(own->scorer);
    model_free(&own->model);
    free(own);
}

static bool begin(void *self, const double *values, uint32_t seed, Checkpoint *saved, Status *status)
{
    StripeEvaluator *own = self;
    Status reason = {0};

    (void)seed;
    model_set_parameters(&own->model, values);
    own->refused = !model_check(&own->model, NULL, &reason);
    if (own->refused)
        return true;
    if (!stripe_scorer_begin(own->scorer, &own->model, status))
        return false;
    if (saved)
        stripe_scorer_checkpoint(own->scorer, saved);
    return !saved || checkpoint_ok(saved, status);
}

static bool is_done(const void *self)
{
    const StripeEvaluator *own = self;
    return own->refused || stripe_scorer_is_done(own->scorer);
}

static bool advance(void *self, Status *status)
{
    StripeEvaluator *own = self;
    return stripe_scorer_advance(own->scorer, status);
}

static double score(void *self)
{
    const StripeEvaluator *own = self;
    const double likelihood = own->refused ? UNDEFINED_LIKELIHOOD : stripe_scorer_score(own->scorer).likelihood;
    return likelihood == UNDEFINED_LIKELIHOOD ? NAN : likelihood;
}

static double progress(const void *self)
{
    const StripeEvaluator *own = self;
    return is_done(own) ? 1.0 : stripe_scorer_progress(own->scorer);
}

static bool save(void *self, Checkpoint *checkpoint, Status *status)
{
    StripeEvaluator *own = self;
    stripe_scorer_checkpoint(own->scorer, checkpoint);
    return checkpoint_ok(checkpoint, status);
}

Evaluator stripe_evaluator_calls(StripeEvaluator *own)
{
    return (Evaluator){own, begin, is_done, advance, score, progress, save, 0, NULL};
}
