#include "nbody/run/problem.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "nbody/failure.h"
#include "nbody/run/checks.h"
#include "nbody/simulation/revision.h"

/* Besides the simulation's own memory: the threads, and the workunit's Lua state. */
enum { WORKER_BYTES = 16 << 20, LUA_BYTES_PER_BODY = 200 };

enum { MOST_STARTING_ROWS = 1000 };

static size_t parameter_count(const NbodyProblem *fit)
{
    return fit->parameters.count;
}

static bool choose_backend(void *self, size_t evaluations, Status *status)
{
    NbodyProblem *fit = self;
    BackendJob job = fit->cost;
    job.cpu_seconds *= (double)evaluations;
    job.launches *= (double)evaluations;
    run_evaluator_release(fit->own);
    return backend_choose(fit->backend, &job, status);
}

static bool open_worker(void *self, Backend *backend, Pulse pulse, Evaluator *evaluator, Status *status)
{
    NbodyProblem *fit = self;
    *evaluator = run_evaluator_calls(run_evaluator_new(&fit->family, backend, pulse, true, status));
    return evaluator->self != NULL;
}

static void close_worker(void *evaluator)
{
    run_evaluator_free(evaluator);
}

static bool set_up_given(NbodyProblem *fit, Status *status)
{
    RunInputs inputs = fit->family.inputs;
    inputs.lua.sandbox.quiet = true;
    run_evaluator_release(fit->own);
    return setup_evaluate(&fit->own->setup, &inputs, status);
}

/* A row of the table that the workunit accepts stands for the given parameters. The trials are spread over all.
 * The library's rows are all tried, since it takes this failure to mean that none has a score. */
static bool set_up_first_point(NbodyProblem *fit, Status *status)
{
    const Points *points = fit->plan.points;
    const size_t last = points->count - 1, trials = points == &fit->points ? size_min(last, MOST_STARTING_ROWS) : last;
    for (size_t trial = 0; trial <= trials; trial++) {
        const size_t row = trial > 0 ? (size_t)((uint64_t)trial * last / trials) : 0;
        Status later = {0}, *why = row == 0 ? status : &later;
        points_get(points, row, fit->values, &(uint32_t){0});
        for (const size_t *i = points->indices; i < points->indices + points->width; i++)
            run_parameters_assign(&fit->parameters, *i, fit->values[*i]);
        if (!run_parameters_check(&fit->parameters, status))
            return false;
        const bool ok = set_up_given(fit, why);
        if (ok || why->kind != ERROR_POINT) {
            *status = *why;
            return ok;
        }
    }
    return fail_within(status, "the workunit refuses each row that was tried, and the first so");
}

static bool prepare_posterior(NbodyProblem *fit, Status *status)
{
    const Setup *setup = &fit->own->setup;
    const Bodies *bodies = &setup->workunit.bodies;
    const Comparison comparison = setup_comparison(setup);
    const char *hopeless = score_why_hopeless(&comparison, &setup->binning.params);
    HistogramCells *cells = &fit->family.cells;
    size_t stars = 0;

    for (size_t i = 0; i < bodies->count; i++)
        stars += !bodies->items[i].dark;
    if (hopeless)
        return fail(status, "there can be no posterior: %s", hopeless) || fail_as(status, ERROR_INPUT, ABOUT_HISTOGRAM);
    if (!cells_open(cells, &comparison, stars, status))
        return false;
    fit->problem.cells = cells_data(cells);
    if (cells->count <= fit->plan.space.count + fit->problem.cells.constraints)
        return fail(status, "the data have %zu usable values, which is too few for %zu parameters", cells->count,
                    fit->plan.space.count);
    if (cells->too_thin > 0)
        log_note("%zu of the data's values are left out, in bins that %zu stars cannot fill", cells->too_thin, stars);
    if (setup->workunit.context.use_best_likelihood)
        log_note("A posterior compares the data with each run's final state; useBestLike changes only the scores");
    if (setup->workunit.has_noisy_start)
        log_warning("the workunit makes no quiet start, so each seed's stream lands elsewhere and the errors will be "
                    "larger than they need be; add --quiet-start");
    return true;
}

/* Then the fit would take one sample's luck for the model. */
static bool warn_of_fixed_seed(const Setup *setup, size_t runs, Status *status)
{
    if (checks_seed_matters(setup, runs, "the errors will leave out the scatter between seeds", status))
        return true;
    if (status->kind != ERROR_INPUT)
        return false;
    log_warning("%s", status->message);
    *status = (Status){0};
    return true;
}

/* The workunit must work as it was given, so that a mistake in it is an error rather than a search without scores. */
static bool describe_problem(NbodyProblem *fit, FitProblem *problem, Status *status)
{
    const Setup *setup = &fit->own->setup;

    if (!(problem->plan->points ? set_up_first_point : set_up_given)(fit, status))
        return false;
    if (problem->plan->method == FIT_POSTERIOR && !prepare_posterior(fit, status))
        return false;
    fit->orbit_memo.is_sealed = true;
    fit->revision = workunit_revision(&setup->workunit);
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
static bool check_parameter(NbodyProblem *fit, size_t index, double least, double most, Status *status)
{
    const double trials[] = {least + 0.382 * (most - least), least, most};
    FitParameter *parameter = &fit->parameters.items[index];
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
static bool check_plan(NbodyProblem *fit, const FitPlan *plan, Status *status)
{
    const Setup *setup = &fit->own->setup;
    bool ok =
        plan->ensemble == 0 || checks_seed_matters(setup, plan->ensemble, "--ensemble would repeat one run", status);
    if (ok && plan->method == FIT_POSTERIOR)
        ok = warn_of_fixed_seed(setup, plan->evaluations, status);
    if (ok && has_several_seeds(&fit->points, fit->values))
        ok = checks_seed_matters(setup, fit->points.count, "the table's seeds would change nothing", status);
    for (size_t i = 0; ok && i < plan->space.count; i++)
        ok = check_parameter(fit, plan->varied[i].parameter, plan->varied[i].first, plan->varied[i].last, status);
    for (const FitAxis *axis = plan->scan; ok && axis < plan->scan + plan->scan_axes; axis++)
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

/* One that has only a range starts in its middle. */
static bool check_values(RunParameters *parameters, bool has_table, Status *status)
{
    for (size_t i = 0; i < parameters->count; i++) {
        const FitParameter *own = &parameters->items[i];
        if (parameters->words[i] && isnan(own->value))
            return fail(status, "found %s as search parameter %zu, and a fit, scan or ensemble needs a finite number",
                        span_show(span_of(parameters->words[i])).text, i + 1);
        if (!parameters->words[i] && !has_table && own->least < own->most)
            run_parameters_assign(parameters, i,
                                  own->is_log ? sqrt(own->least * own->most) : (own->least + own->most) / 2);
    }
    return has_table || run_parameters_check(parameters, status);
}

static bool read_inputs(NbodyProblem *fit, const SharedOptions *options, const Points *given, Status *status)
{
    const char *path = options->fit.points;
    RunParameters *parameters = &fit->parameters;
    WorkunitInput *lua = &fit->family.inputs.lua;
    Text text = {0};

    const bool ok = (!path || text_load(&text, path, TEXT_LIMIT_SMALL, status)) &&
                    run_parameters_resolve(parameters, lua, &options->settings,
                                           path    ? points_count_parameters(&text, lua->parameter_count)
                                           : given ? given->width
                                                   : 0,
                                           status) &&
                    check_values(parameters, path || given, status) &&
                    (fit->values = array_new(parameters->count, sizeof *fit->values, "parameters", status)) &&
                    (!path || points_read(&fit->points, &text, parameters->items, parameters->count, status));
    fit->family.parameters = parameters->items;
    text_free(&text);
    return ok;
}

bool nbody_problem_open(NbodyProblem *fit, const RunInputs *inputs, const SharedOptions *options, const Points *points,
                        Backend *backend, Status *status)
{
    *fit = (NbodyProblem){.backend = backend, .family.inputs = *inputs, .problem = {.plan = &fit->plan, .noisy = true}};
    fit->family.inputs.lua.orbit_memo = &fit->orbit_memo;
    if (!read_inputs(fit, options, points, status) ||
        !plan_make(&fit->plan, &options->fit, fit->parameters.items, parameter_count(fit), true, status) ||
        !(fit->own = run_evaluator_new(&fit->family, backend, inputs->lua.sandbox.pulse, false, status)))
        return false;
    fit->plan.points = options->fit.points ? &fit->points : points;
    return describe_problem(fit, &fit->problem, status) && (points || check_plan(fit, &fit->plan, status));
}

void nbody_problem_close(NbodyProblem *fit)
{
    run_evaluator_free(fit->own);
    cells_close(&fit->family.cells);
    points_free(&fit->points);
    orbit_memo_free(&fit->orbit_memo);
    run_parameters_free(&fit->parameters);
    free(fit->values);
}
