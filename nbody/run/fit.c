#include "nbody/run/fit.h"

#include "common/driver/fit_job.h"
#include "nbody/report/report.h"
#include "nbody/run/job.h"
#include "nbody/run/problem.h"

typedef struct {
    Driver *driver;
    RunFiles *files;
    NbodyProblem problem;
} Fit;

static bool run_best(void *self, const double *values, uint32_t seed, Status *status)
{
    Fit *fit = self;
    run_evaluator_release(fit->problem.own);
    RunInputs inputs = run_evaluator_inputs(fit->problem.own, values, seed);
    inputs.data_is_checked = true;
    inputs.is_illustration = fit->problem.plan.method == FIT_POSTERIOR;
    return job_simulate(fit->driver, &inputs, fit->files, status);
}

static void write_parameters(void *self, const double *values, FILE *file)
{
    Fit *fit = self;
    const RunInputs inputs = run_evaluator_inputs(fit->problem.own, values, 0);

    fprintf(file, "-np %zu -p", inputs.lua.parameter_count);
    for (size_t i = 0; i < inputs.lua.parameter_count; i++)
        fprintf(file, " %s", inputs.lua.parameters[i]);
    fputc('\n', file);
}

static void conclude(void *self, const Findings *findings)
{
    const Fit *fit = self;
    Report *report = driver_report(fit->driver);
    if (report && findings->posterior.model)
        report_bands(report, &fit->problem.family.cells, findings->posterior.model, findings->posterior.spread);
}

bool nbody_fit(Driver *driver, const RunInputs *inputs, RunFiles *files, Status *status)
{
    Fit fit = {.driver = driver, .files = files};
    const FitEnding ending = {&fit, run_best, write_parameters, conclude, files->options->keep_checkpoint};

    bool ok = nbody_problem_open(&fit.problem, inputs, driver_options(driver), NULL, driver_backend(driver), status);
    driver_use_revision(driver, fit.problem.revision);
    ok = ok && fit_run(driver, &fit.problem.problem, &ending, status);
    nbody_problem_close(&fit.problem);
    return ok;
}
