#include "separation/run/fit.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/driver/fit_job.h"
#include "separation/fit/basin_hopping.h"
#include "separation/likelihood/scorer.h"
#include "separation/run/bundle.h"

typedef struct {
    Driver *driver;
    const Options *options;
    StripeWorkunit *workunit;
    Model *model; /* the workunit's, which takes each point's values */
    FitParameter *parameters;
    FitPlan plan;
    StripeScorer *scorer;
    Surrogate *surrogate;
    BasinHopping hopping;
    bool refused; /* the point is no model, as with a width of 0 */
} Fit;

static const struct {
    const char *name, *unit;
    double period;
} kinds[BACKGROUND_PARAMETERS + STREAM_PARAMETERS] = {
    {"f", NULL, 0},  {"q", NULL, 0},       {"epsilon", NULL, 0},   {"mu", "deg", 0},
    {"r", "kpc", 0}, {"theta", "rad", PI}, {"phi", "rad", 2 * PI}, {"sigma", "kpc", 0},
};

static bool begin(void *self, const double *values, uint32_t seed, Checkpoint *saved, Status *status)
{
    Fit *fit = self;
    Status reason = {0};

    (void)seed;
    model_set_parameters(fit->model, values);
    fit->refused = !model_check(fit->model, NULL, &reason);
    if (fit->refused)
        return true;
    if (!stripe_scorer_begin(fit->scorer, fit->model, status))
        return false;
    if (saved)
        stripe_scorer_checkpoint(fit->scorer, saved);
    return !saved || checkpoint_ok(saved, status);
}

static bool is_done(const void *self)
{
    const Fit *fit = self;
    return fit->refused || stripe_scorer_is_done(fit->scorer);
}

static bool advance(void *self, Status *status)
{
    Fit *fit = self;
    return stripe_scorer_advance(fit->scorer, status);
}

static double score(void *self)
{
    const Fit *fit = self;
    const double likelihood = fit->refused ? UNDEFINED_LIKELIHOOD : stripe_scorer_score(fit->scorer).likelihood;
    return likelihood == UNDEFINED_LIKELIHOOD ? NAN : likelihood;
}

static double progress(const void *self)
{
    const Fit *fit = self;
    return is_done(fit) ? 1.0 : stripe_scorer_progress(fit->scorer);
}

static bool save(void *self, Checkpoint *checkpoint, Status *status)
{
    Fit *fit = self;
    stripe_scorer_checkpoint(fit->scorer, checkpoint);
    return checkpoint_ok(checkpoint, status);
}

static bool run_best(void *self, const double *values, uint32_t seed, Status *status)
{
    Fit *fit = self;

    (void)seed;
    stripe_scorer_free(fit->scorer);
    fit->scorer = NULL;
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
    if (!plan_make(&fit->plan, options, fit->parameters, count, false, status))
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
                                     models + (double)plan_scan_size(plan)};
    if (!(fit->scorer = stripe_scorer_new(&setup, backend, status)))
        return false;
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
                          .evaluator = {&fit, begin, is_done, advance, score, progress, save},
                          .nats = (double)workunit->stars.count / LOG10_E};
    const FitEnding ending = {.self = &fit, .run = run_best, .write = write_parameters};
    digest_integer(&problem.identity, options->quadrature);

    const bool ok = make_plan(&fit, status) && bundle_check_outputs(driver, options, status) &&
                    prepare(&fit, &problem, status) && fit_run(driver, &problem, &ending, status);
    stripe_scorer_free(fit.scorer);
    surrogate_free(fit.surrogate);
    free(fit.parameters);
    return ok;
}
