/* A stripe of stars and its model. */
#include <stdlib.h>

#include "common/base/array.h"
#include "library/model.h"
#include "separation/run/problem.h"
#include "separation/run/tags.h"

/* How many scores a caller is taken to want, for the choice of a back end. */
#define LIKELY_SCORES 30.0

typedef struct {
    hs_model model;
    Options options;
    StripeWorkunit workunit;
    StripeScorer *scorer; /* made for the first score */
    double *values;
} Stripe;

typedef struct {
    const hs_input *parameters, *stars;
} Inputs;

static bool open_stripe(hs_model *model, const void *given, Status *status)
{
    const Inputs *inputs = given;
    const Syntax syntax = options_syntax();
    const Pulse pulse = caller_pulse(&model->caller);
    Stripe *own = (Stripe *)model;
    StripeWorkunit *workunit = &own->workunit;

    own->options = options_defaults();
    own->options.is_quiet = true;
    if (!words_parse(&model->words, &syntax, &own->options, &model->shared, status) ||
        !model_open_backend(model, status) ||
        !model_load(&workunit->text, inputs->parameters, TEXT_LIMIT_SMALL, status) ||
        !model_load(&workunit->star_text, inputs->stars, TEXT_LIMIT_TABLE, status))
        return false;
    own->options.star_file = inputs->stars->name;
    const bool ok = stripe_workunit_parse(workunit, &own->options, &model->shared, pulse, status) &&
                    (workunit->set_count == 1 ||
                     fail(status, "a model has one set of parameters, and there are %zu", workunit->set_count)) &&
                    stripe_workunit_parse_stars(workunit, &own->options, pulse, status);
    own->options.star_file = NULL;
    model->parameters = workunit->parameters;
    model->parameter_count = model_parameter_count(&workunit->file.model);
    model->nats = (double)workunit->stars.count / LOG10_E;
    return ok && (own->values = array_new(model->parameter_count, sizeof(double), "parameters", status)) != NULL;
}

static void close_stripe(hs_model *model)
{
    Stripe *own = (Stripe *)model;
    stripe_scorer_free(own->scorer);
    stripe_workunit_free(&own->workunit);
    free(own->values);
}

/* A point that is no model fails with ERROR_POINT. */
static bool score_at(Stripe *own, const double *point, size_t count, StripeScore *score, Status *status)
{
    StripeWorkunit *workunit = &own->workunit;
    Model *model = &workunit->file.model;
    const StripeScorerSetup setup = {&workunit->file.survey, &workunit->stars, model, own->options.quadrature,
                                     LIKELY_SCORES};

    if (count > own->model.parameter_count)
        return fail(status, "found %zu search parameters, and the stripe's model has %zu", count,
                    own->model.parameter_count);
    for (size_t i = 0; i < own->model.parameter_count; i++)
        own->values[i] = i < count && !isnan(point[i]) ? point[i] : workunit->sets[i];
    model_set_parameters(model, own->values);
    if (!model_check(model, NULL, status))
        return fail_as(status, ERROR_POINT, ABOUT_NOTHING);
    return (own->scorer || (own->scorer = stripe_scorer_new(&setup, own->model.backend, status))) &&
           stripe_scorer_evaluate(own->scorer, model, caller_pulse(&own->model.caller), score, status);
}

static bool evaluate(hs_model *model, ModelPoint point, bool with_tables, hs_result *result, Status *status)
{
    Stripe *own = (Stripe *)model;
    StripeScore score;
    Result tags = {0};

    (void)with_tables;
    const bool ok =
        score_at(own, point.values, point.count, &score, status) &&
        stripe_tags_add_score(&tags, 0, &own->workunit.file.model, own->workunit.stars.count, score, status) &&
        answer_add_tags(result, &tags, status);
    result_free(&tags);
    return ok;
}

/* One score keeps all threads busy. */
static bool score_many(hs_model *model, const double *points, size_t count, size_t rows, const uint32_t *seeds,
                       double *scores, Status *status)
{
    (void)seeds;
    for (size_t row = 0; row < rows; row++) {
        StripeScore score = {.likelihood = UNDEFINED_LIKELIHOOD};
        model->caller.fraction = (double)row / (double)rows;
        if (!pulse_beat(caller_pulse(&model->caller), status) ||
            (!score_at((Stripe *)model, count > 0 ? points + row * count : NULL, count, &score, status) &&
             status->kind != ERROR_POINT))
            return false;
        *status = (Status){0};
        scores[row] = score.likelihood == UNDEFINED_LIKELIHOOD ? NAN : score.likelihood;
    }
    return true;
}

static bool open_problem(hs_model *model, const Words *words, ModelProblem *out, Status *status)
{
    const Syntax syntax = options_syntax();
    Stripe *own = (Stripe *)model;
    Options unused = options_defaults();

    StripeProblem *problem = out->self = array_new(1, sizeof *problem, "searches", status);
    if (!problem || !words_parse(words, &syntax, &unused, &out->options, status) ||
        !stripe_problem_open(problem, &own->workunit, own->options.quadrature, &out->options.fit, model->backend,
                             caller_pulse(&model->caller), status))
        return false;
    out->problem = &problem->problem;
    out->revision = STRIPE_BASE_REVISION;
    return true;
}

static void close_problem(void *self)
{
    stripe_problem_close(self);
    free(self);
}

static const ModelKind kind = {MODEL_FLAGS "modfit newbg quadrature drop-outside-stars ",
                               sizeof(Stripe),
                               evaluate,
                               score_many,
                               open_problem,
                               close_problem,
                               close_stripe};

hs_status hs_open_stripe(hs_model **model, const hs_input *parameters, const hs_input *stars,
                         const char *const *options, const hs_callbacks *callbacks)
{
    return model_open(model, &kind, options, callbacks, open_stripe, &(Inputs){parameters, stars});
}
