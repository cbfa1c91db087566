#include "separation/run/problem.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "separation/fit/symmetry.h"

static bool open_worker(void *self, Backend *backend, Pulse pulse, Evaluator *evaluator, Status *status)
{
    const StripeProblem *fit = self;
    (void)pulse;
    *evaluator = stripe_evaluator_calls(stripe_evaluator_new(&fit->setup, backend, status));
    return evaluator->self != NULL;
}

static void close_worker(void *evaluator)
{
    stripe_evaluator_free(evaluator);
}

static bool read_points(StripeProblem *fit, const char *path, Status *status)
{
    Text text = {0};
    const bool ok = text_load(&text, path, TEXT_LIMIT_SMALL, status) &&
                    points_read(&fit->points, &text, fit->parameters, fit->plan.parameter_count, status);
    text_free(&text);
    fit->plan.points = &fit->points;
    return ok && (fit->points.width > 0 || fail(status, "%s has no column for any search parameter", path));
}

static bool make_plan(StripeProblem *fit, const FitOptions *options, Status *status)
{
    const StripeWorkunit *workunit = fit->workunit;
    const size_t count = model_parameter_count(&workunit->file.model);
    size_t flagged = 0;

    if (workunit->set_count > 1)
        return fail(status, "a fit or scan starts from one set of parameters, and there are %zu", workunit->set_count);
    if (!(fit->parameters = array_new(count, sizeof *fit->parameters, "parameters", status)))
        return false;
    for (size_t i = 0; i < count; i++) {
        fit->parameters[i] = workunit->parameters[i];
        flagged += fit->parameters[i].varies;
    }
    const bool follows_file = options->method != FIT_NONE && options->vary.count == 0;
    if (follows_file && flagged < workunit->file.flag_count)
        log_warning("%s: the halo's powers and radius are not search parameters, and stay as they are despite their "
                    "optimise flags",
                    workunit->text.name);
    if (workunit->file.model.background.broken)
        fit->parameters[0].is_held = true;                               /* that profile has no halo weight */
    fit->parameters[1].rippled = workunit->file.model.background.broken; /* q moves samples across its jump */
    if (!plan_make(&fit->plan, options, fit->parameters, count, false, status) ||
        (options->points && !read_points(fit, options->points, status)))
        return false;
    const FitAxis first = fit->plan.varied[0];
    return fit->plan.space.count == 0 || first.parameter != 0 || (first.first >= 0.0 && first.last <= 1.0) ||
           fail(status, "the halo's weight f is to vary from %g to %g, and must stay within 0 to 1", first.first,
                first.last);
}

static bool prepare(StripeProblem *fit, Quadrature quadrature, Backend *backend, Pulse pulse, Status *status)
{
    FitProblem *problem = &fit->problem;
    const StripeWorkunit *workunit = fit->workunit;
    const FitPlan *plan = &fit->plan;

    /* Most evaluations of a fit redo one term alone. */
    const double n = (double)plan->space.count, models = fmin(3.0 * n * n, (double)plan->evaluations);
    const StripeScorerSetup setup = {&workunit->file.survey, &workunit->stars, &workunit->file.model, quadrature,
                                     models + (double)(plan_scan_size(plan) + fit->points.count)};
    fit->setup = setup;
    if (!(fit->own = stripe_evaluator_new(&setup, backend, status)))
        return false;
    problem->evaluator = stripe_evaluator_calls(fit->own);
    problem->maker = (EvaluatorMaker){.self = fit,
                                      .bytes = (uint64_t)stripe_scorer_cost(&setup).bytes,
                                      .by_default = true,
                                      .suits_one_at_a_time = true,
                                      .open = open_worker,
                                      .close = close_worker};
    if (plan->method != FIT_GLOBAL)
        return true;
    fit->surrogate =
        surrogate_new(setup.survey, setup.stars, &workunit->file.model, backend_isa(backend), pulse, status);
    if (!fit->surrogate)
        return false;
    fit->hopping = (BasinHopping){plan, fit->surrogate, problem->nats, backend_pool(backend)};
    problem->scout = basin_hopping_scout(&fit->hopping);
    return true;
}

bool stripe_problem_open(StripeProblem *fit, StripeWorkunit *workunit, Quadrature quadrature, const FitOptions *options,
                         Backend *backend, Pulse pulse, Status *status)
{
    /* The score is a mean of common logarithms. */
    *fit = (StripeProblem){.workunit = workunit,
                           .problem = {.plan = &fit->plan,
                                       .identity = stripe_workunit_digest(workunit),
                                       .nats = (double)workunit->stars.count / LOG10_E,
                                       .observations = workunit->stars.count,
                                       .symmetry = stream_axis_symmetry}};
    digest_integer(&fit->problem.identity, quadrature);
    return make_plan(fit, options, status) && prepare(fit, quadrature, backend, pulse, status);
}

void stripe_problem_close(StripeProblem *fit)
{
    stripe_evaluator_free(fit->own);
    points_free(&fit->points);
    surrogate_free(fit->surrogate);
    free(fit->parameters);
}
