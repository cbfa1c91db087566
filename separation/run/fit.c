#include "separation/run/fit.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/driver/fit_job.h"
#include "separation/fit/basin_hopping.h"
#include "separation/run/bundle.h"
#include "separation/run/evaluator.h"

typedef struct {
    Driver *driver;
    const Options *options;
    StripeWorkunit *workunit;
    Model *model; /* the workunit's */
    FitParameter *parameters;
    FitPlan plan;
    Points points;
    StripeScorerSetup setup;
    StripeEvaluator *own; /* the main thread's */
    Surrogate *surrogate;
    BasinHopping hopping;
} Fit;

static const struct {
    const char *name, *unit;
    double period;
} kinds[BACKGROUND_PARAMETERS + STREAM_PARAMETERS] = {
    {"f", NULL, 0},  {"q", NULL, 0},       {"epsilon", NULL, 0},   {"mu", "deg", 0},
    {"r", "kpc", 0}, {"theta", "rad", PI}, {"phi", "rad", 2 * PI}, {"sigma", "kpc", 0},
};

static bool open_worker(void *self, Backend *backend, Pulse pulse, Evaluator *evaluator, Status *status)
{
    const Fit *fit = self;
    (void)pulse;
    *evaluator = stripe_evaluator_calls(stripe_evaluator_new(&fit->setup, backend, status));
    return evaluator->self != NULL;
}

static void close_worker(void *evaluator)
{
    stripe_evaluator_free(evaluator);
}

static bool run_best(void *self, const double *values, uint32_t seed, Status *status)
{
    Fit *fit = self;

    (void)seed;
    stripe_evaluator_free(fit->own);
    fit->own = NULL;
    memcpy(fit->workunit->sets, values, fit->plan.parameter_count * sizeof *values);
    return bundle_run(fit->driver, fit->options, fit->workunit, status);
}

static void write_parameters(void *self, const double *values, FILE *file)
{
    Fit *fit = self;
    model_set_parameters(fit->model, values);
    parameters_write(file, &fit->workunit->file, &fit->workunit->text, fit->model);
}

static void describe_parameter(const StripeWorkunit *workunit, size_t index, FitParameter *parameter)
{
    const SearchRange range = workunit->file.ranges ? workunit->file.ranges[index] : (SearchRange){0};
    const size_t stream = index < BACKGROUND_PARAMETERS ? 0 : (index - BACKGROUND_PARAMETERS) / STREAM_PARAMETERS;
    const size_t kind = index - stream * STREAM_PARAMETERS;

    *parameter = (FitParameter){.unit = kinds[kind].unit,
                                .value = workunit->sets[index],
                                .varies = range.optimise,
                                .least = range.min,
                                .most = range.max,
                                .period = kinds[kind].period};
    if (index < BACKGROUND_PARAMETERS)
        snprintf(parameter->name, sizeof parameter->name, "%s", kinds[kind].name);
    else
        snprintf(parameter->name, sizeof parameter->name, "%s_%zu", kinds[kind].name, stream + 1);
}

static bool read_points(Fit *fit, const char *path, Status *status)
{
    Text text = {0};
    const bool ok = text_load(&text, path, TEXT_LIMIT_SMALL, status) &&
                    points_read(&fit->points, &text, fit->parameters, fit->plan.parameter_count, status);
    text_free(&text);
    fit->plan.points = &fit->points;
    return ok && (fit->points.width > 0 || fail(status, "%s has no column for any search parameter", path));
}

static bool make_plan(Fit *fit, Status *status)
{
    const StripeWorkunit *workunit = fit->workunit;
    const FitOptions *options = &driver_options(fit->driver)->fit;
    const size_t count = model_parameter_count(fit->model);
    size_t flagged = 0;

    if (workunit->set_count > 1)
        return fail(status, "a fit or scan starts from one set of parameters, and there are %zu", workunit->set_count);
    if (!(fit->parameters = array_new(count, sizeof *fit->parameters, "parameters", status)))
        return false;
    for (size_t i = 0; i < count; i++) {
        describe_parameter(workunit, i, &fit->parameters[i]);
        flagged += fit->parameters[i].varies;
    }
    const bool follows_file = options->method != FIT_NONE && options->vary.count == 0;
    if (follows_file && flagged < workunit->file.flag_count)
        log_warning("%s: the halo's powers and radius are not search parameters, and stay as they are despite their "
                    "optimise flags",
                    workunit->text.name);
    if (follows_file && fit->model->background.broken)
        fit->parameters[0].varies = false;                      /* that profile has no halo weight */
    fit->parameters[1].rippled = fit->model->background.broken; /* q moves samples across its jump */
    if (!plan_make(&fit->plan, options, fit->parameters, count, false, status) ||
        (options->points && !read_points(fit, options->points, status)))
        return false;
    const FitRange first = fit->plan.space.ranges[0];
    return fit->plan.space.count == 0 || fit->plan.varied[0] != 0 || (first.least >= 0.0 && first.most <= 1.0) ||
           fail(status, "the halo's weight f is to vary from %g to %g, and must stay within 0 to 1", first.least,
                first.most);
}

static bool prepare(Fit *fit, FitProblem *problem, Status *status)
{
    const StripeWorkunit *workunit = fit->workunit;
    const FitPlan *plan = &fit->plan;
    Backend *backend = driver_backend(fit->driver);

    /* Most evaluations of a fit redo one term alone. */
    const double n = (double)plan->space.count, models = fmin(3.0 * n * n, (double)plan->evaluations);
    const StripeScorerSetup setup = {&workunit->file.survey, &workunit->stars, fit->model, fit->options->quadrature,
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
        surrogate_new(setup.survey, setup.stars, fit->model, backend_isa(backend), driver_pulse(fit->driver), status);
    if (!fit->surrogate)
        return false;
    fit->hopping = (BasinHopping){plan, fit->surrogate, problem->nats, backend_pool(backend)};
    problem->scout = basin_hopping_scout(&fit->hopping);
    return true;
}

bool separation_fit(Driver *driver, const Options *options, StripeWorkunit *workunit, Status *status)
{
    Fit fit = {.driver = driver, .options = options, .workunit = workunit, .model = &workunit->file.model};

    /* The score is a mean of common logarithms. */
    FitProblem problem = {.plan = &fit.plan,
                          .identity = stripe_workunit_digest(workunit),
                          .nats = (double)workunit->stars.count / LOG10_E};
    const FitEnding ending = {.self = &fit, .run = run_best, .write = write_parameters};
    digest_integer(&problem.identity, options->quadrature);

    const bool ok = make_plan(&fit, status) && bundle_check_outputs(driver, options, status) &&
                    prepare(&fit, &problem, status) && fit_run(driver, &problem, &ending, status);
    stripe_evaluator_free(fit.own);
    points_free(&fit.points);
    surrogate_free(fit.surrogate);
    free(fit.parameters);
    return ok;
}
