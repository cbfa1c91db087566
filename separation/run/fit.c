#include "separation/run/fit.h"

#include "common/driver/fit_job.h"
#include "separation/run/bundle.h"
#include "separation/run/problem.h"

typedef struct {
    Driver *driver;
    const Options *options;
    StripeWorkunit *workunit;
    StripeProblem problem;
} Fit;

static bool run_best(void *self, const double *values, uint32_t seed, Status *status)
{
    Fit *fit = self;

    (void)seed;
    stripe_evaluator_free(fit->problem.own);
    fit->problem.own = NULL;
    memcpy(fit->workunit->sets, values, fit->problem.plan.parameter_count * sizeof *values);
    return bundle_run(fit->driver, fit->options, fit->workunit, status);
}

static void write_parameters(void *self, const double *values, FILE *file)
{
    StripeWorkunit *workunit = ((Fit *)self)->workunit;
    model_set_parameters(&workunit->file.model, values);
    parameters_write(file, &workunit->file, &workunit->text, &workunit->file.model);
}

static void conclude(void *self, const Findings *findings)
{
    if (findings->crossed_bound)
        driver_use_revision(((Fit *)self)->driver, STRIPE_CROSSING_REVISION);
}

bool separation_fit(Driver *driver, const Options *options, StripeWorkunit *workunit, Status *status)
{
    Fit fit = {.driver = driver, .options = options, .workunit = workunit};
    const FitEnding ending = {&fit, run_best, write_parameters, conclude, false};

    const bool ok = stripe_problem_open(&fit.problem, workunit, options->quadrature, &driver_options(driver)->fit,
                                        driver_backend(driver), driver_pulse(driver), status) &&
                    bundle_check_outputs(driver, options, status) &&
                    fit_run(driver, &fit.problem.problem, &ending, status);
    stripe_problem_close(&fit.problem);
    return ok;
}
