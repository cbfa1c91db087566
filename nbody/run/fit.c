#include "nbody/run/fit.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/driver/fit_job.h"
#include "nbody/run/checks.h"
#include "nbody/run/evaluator.h"
#include "nbody/run/job.h"
#include "nbody/simulation/revision.h"

/* Besides the simulation's own memory: the threads, and the workunit's Lua state. */
enum { WORKER_BYTES = 16 << 20, LUA_BYTES_PER_BODY = 200 };

enum { MOST_STARTING_ROWS = 1000 };

typedef struct {
    Driver *driver;
    RunFiles *files;
    RunFamily family;
    FitParameter *parameters;
    const char **words; /* the family's */
    NumberText *numbers;
    double *values;
    Points points;
    OrbitMemo orbit_memo;

    RunEvaluator *own; /* the main thread's */
    BackendJob cost;   /* of a run with the given parameters */
} Fit;

static size_t parameter_count(const Fit *fit)
{
    return fit->family.inputs.lua.parameter_count;
}

static bool choose_backend(void *self, size_t evaluations, Status *status)
{
    Fit *fit = self;
    BackendJob job = fit->cost;
    job.cpu_seconds *= (double)evaluations;
    job.launches *= (double)evaluations;
    run_evaluator_release(fit->own);
    return backend_choose(driver_backend(fit->driver), &job, status);
}

static bool open_worker(void *self, Backend *backend, Pulse pulse, Evaluator *evaluator, Status *status)
{
    Fit *fit = self;
    *evaluator = run_evaluator_calls(run_evaluator_new(&fit->family, backend, pulse, true, status));
    return evaluator->self != NULL;
}

static void close_worker(void *evaluator)
{
    run_evaluator_free(evaluator);
}

static bool run_best(void *self, const double *values, uint32_t seed, Status *status)
{
    Fit *fit = self;
    run_evaluator_release(fit->own);
    RunInputs inputs = run_evaluator_inputs(fit->own, values, seed);
    inputs.data_is_checked = true;
    return job_simulate(fit->driver, &inputs, fit->files, status);
}

static void write_parameters(void *self, const double *values, FILE *file)
{
    Fit *fit = self;
    const RunInputs inputs = run_evaluator_inputs(fit->own, values, 0);

    fprintf(file, "-np %zu -p", parameter_count(fit));
    for (size_t i = 0; i < parameter_count(fit); i++)
        fprintf(file, " %s", inputs.lua.parameters[i]);
    fputc('\n', file);
}

/* Those that the command line lacks are left as NaN. */
static bool read_parameters(Fit *fit, size_t count, Status *status)
{
    WorkunitInput *lua = &fit->family.inputs.lua;

    if (!(fit->parameters = array_new(count, sizeof *fit->parameters, "parameters", status)) ||
        !(fit->numbers = array_new(count, sizeof *fit->numbers, "parameters", status)) ||
        !(fit->values = array_new(count, sizeof *fit->values, "parameters", status)) ||
        !(fit->words = array_new(count, sizeof(const char *), "parameters", status)))
        return false;
    for (size_t i = 0; i < count; i++) {
        FitParameter *parameter = &fit->parameters[i];
        snprintf(parameter->name, sizeof parameter->name, "p%zu", i + 1);
        parameter->value = NAN;
        if (i >= lua->parameter_count)
            continue;
        const Span word = span_of(fit->words[i] = lua->parameters[i]);
        if (!number_parse(word, &parameter->value) || !isfinite(parameter->value))
            return fail(status, "found %s as search parameter %zu, and a fit, scan or ensemble needs a finite number",
                        span_show(word).text, i + 1);
    }
    lua->parameters = fit->words;
    lua->parameter_count = count;
    fit->family.parameters = fit->parameters;
    return true;
}

static bool read_inputs(Fit *fit, Status *status)
{
    const char *path = driver_options(fit->driver)->fit.points;
    if (!path)
        return read_parameters(fit, parameter_count(fit), status);
    Text text = {0};
    const bool ok = text_load(&text, path, TEXT_LIMIT_SMALL, status) &&
                    read_parameters(fit, points_count_parameters(&text, parameter_count(fit)), status) &&
                    points_read(&fit->points, &text, fit->parameters, parameter_count(fit), status);
    text_free(&text);
    return ok;
}

static bool set_up_given(Fit *fit, Status *status)
{
    RunInputs inputs = fit->family.inputs;
    inputs.lua.sandbox.quiet = true;
    run_evaluator_release(fit->own);
    return setup_evaluate(&fit->own->setup, &inputs, status);
}

/* A row of the table that the workunit accepts stands for the given parameters. The trials are spread over all. */
static bool set_up_first_point(Fit *fit, Status *status)
{
    const size_t last = fit->points.count - 1, trials = size_min(last, MOST_STARTING_ROWS);
    for (size_t trial = 0; trial <= trials; trial++) {
        const size_t row = trial > 0 ? (size_t)((uint64_t)trial * last / trials) : 0;
        Status later = {0}, *why = row == 0 ? status : &later;
        points_get(&fit->points, row, fit->values, &(uint32_t){0});
        for (const size_t *i = fit->points.indices; i < fit->points.indices + fit->points.width; i++) {
            fit->parameters[*i].value = fit->values[*i];
            fit->numbers[*i] = number_format(fit->values[*i]);
            fit->words[*i] = fit->numbers[*i].text;
        }
        const bool ok = set_up_given(fit, why);
        if (ok || why->kind != ERROR_POINT) {
            *status = *why;
            return ok;
        }
    }
    return fail_within(status, "the workunit refuses each row that was tried, and the first so");
}

/* The workunit must work as it was given, so that a mistake in it is an error rather than a search without scores. */
static bool describe_problem(Fit *fit, FitProblem *problem, Status *status)
{
    const Setup *setup = &fit->own->setup;

    if (!(problem->plan->points ? set_up_first_point : set_up_given)(fit, status))
        return false;
    fit->orbit_memo.is_sealed = true;
    driver_use_revision(fit->driver, workunit_revision(&setup->workunit));
    problem->identity = run_inputs_digest(&setup->inputs);
    digest_integer(&problem->identity, setup->workunit.files.value);
    digest_integer(&problem->identity, setup->workunit.context.gravity.method);
    context_digest(&problem->identity, &setup->workunit.context);

    fit->cost = simulation_cost(setup);
    problem->evaluator = run_evaluator_calls(fit->own);
    problem->maker = (EvaluatorMaker){
        .self = fit,
        .bytes = setup_memory(setup) + WORKER_BYTES + (uint64_t)setup->workunit.bodies.count * LUA_BYTES_PER_BODY,
        .by_default = !setup->inputs.lua.sandbox.debug_libraries, /* with them, a script can have effects */
        .choose_backend = choose_backend,
        .open = open_worker,
        .close = close_worker};
    return true;
}

/* Names a parameter that makes the given run wherever it is put in its range. Two scores of a chaotic run could not
 * show that, so the runs' descriptions are compared. */
static bool check_parameter(Fit *fit, size_t index, double least, double most, Status *status)
{
    const double trials[] = {least + 0.382 * (most - least), least, most};
    FitParameter *parameter = &fit->parameters[index];
    RunEvaluator *own = fit->own;
    RunInputs other = own->setup.inputs;
    bool same = !parameter->is_idle && (least != parameter->value || most != parameter->value);

    memcpy((void *)own->words, (const void *)other.lua.parameters, parameter_count(fit) * sizeof(const char *));
    own->words[index] = own->numbers[index].text;
    other.lua.parameters = own->words;
    for (size_t i = 0; same && i < COUNT_OF(trials); i++) {
        own->numbers[index] = number_format(trials[i]);
        if (!checks_same_run(&own->setup, &other, &same, status))
            return false;
    }
    if (same)
        log_warning("parameter %zu (%s) changes nothing: with the others as given, the workunit makes the same run "
                    "from %g to %g",
                    index + 1, parameter->name, least, most);
    parameter->is_idle |= same;
    return true;
}

static bool has_several_seeds(const Points *points, double *values)
{
    uint32_t first = 0, seed = 0;
    for (size_t row = 0; row < points->count && seed == first; row++) {
        points_get(points, row, values, &seed);
        first = row == 0 ? seed : first;
    }
    return seed != first;
}

/* While the setup is still that of the given parameters, and before hours are spent. */
static bool check_plan(Fit *fit, const FitPlan *plan, Status *status)
{
    const Setup *setup = &fit->own->setup;
    bool ok =
        plan->ensemble == 0 || checks_seed_matters(setup, plan->ensemble, "--ensemble would repeat one run", status);
    if (ok && has_several_seeds(&fit->points, fit->values))
        ok = checks_seed_matters(setup, fit->points.count, "the table's seeds would change nothing", status);
    for (size_t i = 0; ok && i < plan->space.count; i++)
        ok = check_parameter(fit, plan->varied[i], plan->space.ranges[i].least, plan->space.ranges[i].most, status);
    for (const ScanAxis *axis = plan->scan; ok && axis < plan->scan + plan->scan_axes; axis++)
        ok = check_parameter(fit, axis->parameter, axis->first, axis->last, status);
    for (size_t i = 0; ok && i < fit->points.width; i++) {
        double least, most;
        points_span(&fit->points, i, &least, &most);
        ok = check_parameter(fit, fit->points.indices[i], least, most, status);
    }
    if (ok)
        checks_warn_about_data(setup);
    return ok;
}

bool nbody_fit(Driver *driver, const RunInputs *inputs, RunFiles *files, Status *status)
{
    const FitOptions *options = &driver_options(driver)->fit;
    Fit fit = {.driver = driver, .files = files, .family.inputs = *inputs};
    fit.family.inputs.lua.orbit_memo = &fit.orbit_memo;
    FitPlan plan;
    FitProblem problem = {.plan = &plan, .noisy = true};
    const FitEnding ending = {
        .self = &fit, .run = run_best, .write = write_parameters, .keep_checkpoint = files->options->keep_checkpoint};

    bool ok = read_inputs(&fit, status) &&
              plan_make(&plan, options, fit.parameters, parameter_count(&fit), true, status) &&
              (fit.own = run_evaluator_new(&fit.family, driver_backend(driver), driver_pulse(driver), false, status));
    plan.points = options->points ? &fit.points : NULL;
    ok = ok && describe_problem(&fit, &problem, status) && check_plan(&fit, &plan, status) &&
         fit_run(driver, &problem, &ending, status);
    run_evaluator_free(fit.own);
    points_free(&fit.points);
    orbit_memo_free(&fit.orbit_memo);
    free(fit.parameters);
    free(fit.numbers);
    free(fit.values);
    free((void *)fit.words);
    return ok;
}
