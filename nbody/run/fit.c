#include "nbody/run/fit.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/driver/fit_job.h"
#include "common/text/number.h"
#include "nbody/run/checks.h"
#include "nbody/run/job.h"
#include "nbody/simulation/revision.h"

enum { MAX_REFUSAL_WARNINGS = 3 };

typedef struct {
    Driver *driver;
    const RunInputs *given;
    RunFiles *files;
    FitParameter *parameters;
    NumberText *numbers;
    const char **words;

    Setup setup;
    Simulation *simulation; /* NULL once the point has been refused */
    size_t refusals;
} Fit;

static size_t parameter_count(const Fit *fit)
{
    return fit->given->lua.parameter_count;
}

/* A script sees its parameters as text, so those that have not changed stay as they were typed. */
static RunInputs inputs_at(Fit *fit, const double *values, uint32_t seed)
{
    RunInputs inputs = *fit->given;
    for (size_t i = 0; i < parameter_count(fit); i++) {
        fit->numbers[i] = number_format(values[i]);
        fit->words[i] = values[i] == fit->parameters[i].value ? inputs.lua.parameters[i] : fit->numbers[i].text;
    }
    inputs.lua.parameters = fit->words;
    inputs.lua.seed = seed;
    return inputs;
}

static void release(Fit *fit)
{
    simulation_free(fit->simulation);
    fit->simulation = NULL;
    setup_free(&fit->setup);
}

/* A workunit may refuse some of the box, or make a run there that cannot go on. That only leaves the point unscored. */
static bool forgive(Fit *fit, Status *status)
{
    if (status->kind != ERROR_POINT)
        return false;
    if (++fit->refusals <= MAX_REFUSAL_WARNINGS)
        log_warning("a point is left without a score%s: %s",
                    fit->refusals == MAX_REFUSAL_WARNINGS ? " (any more show only in the log)" : "", status->message);
    *status = (Status){0};
    release(fit);
    return true;
}

static bool begin(void *self, const double *values, uint32_t seed, Checkpoint *saved, Status *status)
{
    Fit *fit = self;

    release(fit);
    RunInputs inputs = inputs_at(fit, values, seed);
    inputs.lua.sandbox.quiet = true;
    const bool ok = setup_evaluate(&fit->setup, &inputs, status) &&
                    (fit->simulation = simulation_new(&fit->setup, driver_backend(fit->driver), status)) &&
                    (!saved || simulation_restore(fit->simulation, saved, status)) &&
                    simulation_begin(fit->simulation, status);
    return ok || (!saved && forgive(fit, status));
}

static bool is_done(const void *self)
{
    const Fit *fit = self;
    return !fit->simulation || simulation_is_done(fit->simulation);
}

static bool advance(void *self, Status *status)
{
    Fit *fit = self;
    return simulation_advance(fit->simulation, status) || forgive(fit, status);
}

static double score(void *self)
{
    Fit *fit = self;
    const double penalty = fit->simulation ? simulation_outcome(fit->simulation).score.total : NAN;
    return penalty < SCORE_WORST ? -penalty : NAN;
}

static double progress(const void *self)
{
    const Fit *fit = self;
    return fit->simulation ? simulation_progress(fit->simulation).fraction : 1;
}

static bool save(void *self, Checkpoint *checkpoint, Status *status)
{
    Fit *fit = self;
    return simulation_save(fit->simulation, checkpoint, status);
}

static bool run_best(void *self, const double *values, uint32_t seed, Status *status)
{
    Fit *fit = self;
    release(fit);
    RunInputs inputs = inputs_at(fit, values, seed);
    inputs.data_is_checked = true;
    return job_simulate(fit->driver, &inputs, fit->files, status);
}

static void write_parameters(void *self, const double *values, FILE *file)
{
    Fit *fit = self;
    const RunInputs inputs = inputs_at(fit, values, 0);

    fprintf(file, "-np %zu -p", parameter_count(fit));
    for (size_t i = 0; i < parameter_count(fit); i++)
        fprintf(file, " %s", inputs.lua.parameters[i]);
    fputc('\n', file);
}

static bool read_parameters(Fit *fit, Status *status)
{
    const size_t count = parameter_count(fit);

    if (!(fit->parameters = array_new(count, sizeof *fit->parameters, "parameters", status)) ||
        !(fit->numbers = array_new(count, sizeof *fit->numbers, "parameters", status)) ||
        !(fit->words = array_new(count, sizeof(const char *), "parameters", status)))
        return false;
    for (size_t i = 0; i < count; i++) {
        FitParameter *parameter = &fit->parameters[i];
        const Span word = span_of(fit->given->lua.parameters[i]);
        snprintf(parameter->name, sizeof parameter->name, "p%zu", i + 1);
        if (!number_parse(word, &parameter->value) || !isfinite(parameter->value))
            return fail(status, "found %s as search parameter %zu, and a fit, scan or ensemble needs a finite number",
                        span_show(word).text, i + 1);
    }
    return true;
}

/* The workunit must work as it was given, so that a mistake in it is an error rather than a search without scores. */
static bool identify(Fit *fit, Digest *identity, Status *status)
{
    RunInputs inputs = *fit->given;

    inputs.lua.sandbox.quiet = true;
    if (!setup_evaluate(&fit->setup, &inputs, status))
        return false;
    driver_use_revision(fit->driver, workunit_revision(&fit->setup.workunit));
    *identity = run_inputs_digest(&inputs);
    digest_integer(identity, fit->setup.workunit.files.value);
    digest_integer(identity, fit->setup.workunit.context.gravity.method);
    rules_digest(identity, fit->setup.workunit.context.rules);
    return true;
}

/* Names a parameter that makes the given run wherever it is put in its range. Two scores of a chaotic run could not
 * show that, so the runs' descriptions are compared. */
static bool check_parameter(Fit *fit, size_t index, double least, double most, Status *status)
{
    const double trials[] = {least + 0.382 * (most - least), least, most};
    FitParameter *parameter = &fit->parameters[index];
    RunInputs other = fit->setup.inputs;
    bool same = !parameter->is_idle && (least != parameter->value || most != parameter->value);

    memcpy((void *)fit->words, (const void *)other.lua.parameters, parameter_count(fit) * sizeof(const char *));
    fit->words[index] = fit->numbers[index].text;
    other.lua.parameters = fit->words;
    for (size_t i = 0; same && i < COUNT_OF(trials); i++) {
        fit->numbers[index] = number_format(trials[i]);
        if (!checks_same_run(&fit->setup, &other, &same, status))
            return false;
    }
    if (same)
        log_warning("parameter %zu (%s) changes nothing: with the others as given, the workunit makes the same run "
                    "from %g to %g",
                    index + 1, parameter->name, least, most);
    parameter->is_idle |= same;
    return true;
}

/* While the setup is still that of the given parameters, and before hours are spent. */
static bool check_plan(Fit *fit, const FitPlan *plan, Status *status)
{
    bool ok = plan->ensemble == 0 || checks_seed_matters(&fit->setup, plan->ensemble, status);
    for (size_t i = 0; ok && i < plan->space.count; i++)
        ok = check_parameter(fit, plan->varied[i], plan->space.ranges[i].least, plan->space.ranges[i].most, status);
    for (const ScanAxis *axis = plan->scan; ok && axis < plan->scan + plan->scan_axes; axis++)
        ok = check_parameter(fit, axis->parameter, axis->first, axis->last, status);
    if (ok)
        checks_warn_about_data(&fit->setup);
    return ok;
}

bool nbody_fit(Driver *driver, const RunInputs *inputs, RunFiles *files, Status *status)
{
    const NbodyOptions *options = files->options;
    Fit fit = {.driver = driver, .given = inputs, .files = files};
    FitPlan plan;
    FitProblem problem = {
        .plan = &plan, .evaluator = {&fit, begin, is_done, advance, score, progress, save}, .noisy = true};
    const FitEnding ending = {
        .self = &fit, .run = run_best, .write = write_parameters, .keep_checkpoint = options->keep_checkpoint};

    const bool ok =
        read_parameters(&fit, status) &&
        plan_make(&plan, &driver_options(driver)->fit, fit.parameters, parameter_count(&fit), true, status) &&
        identify(&fit, &problem.identity, status) && check_plan(&fit, &plan, status) &&
        fit_run(driver, &problem, &ending, status);
    release(&fit);
    free(fit.parameters);
    free(fit.numbers);
    free((void *)fit.words);
    return ok;
}
