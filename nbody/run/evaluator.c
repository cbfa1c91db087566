#include "nbody/run/evaluator.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"

enum { MAX_REFUSAL_WARNINGS = 3 };

RunEvaluator *run_evaluator_new(RunFamily *family, Backend *backend, Pulse pulse, bool is_worker, Status *status)
{
    const size_t count = family->inputs.lua.parameter_count;
    RunEvaluator *own = array_new(1, sizeof *own, "evaluators", status);
    if (!own)
        return NULL;
    *own = (RunEvaluator){.family = family, .backend = backend, .pulse = pulse, .is_worker = is_worker};
    if ((own->numbers = array_new(count, sizeof *own->numbers, "parameters", status)) &&
        (own->words = array_new(count, sizeof(const char *), "parameters", status)))
        return own;
    run_evaluator_free(own);
    return NULL;
}

void run_evaluator_free(RunEvaluator *own)
{
    if (!own)
        return;
    run_evaluator_release(own);
    free(own->numbers);
    free((void *)own->words);
    free(own);
}

static bool refuse_new_file(void *context, const char *path, Status *status)
{
    (void)context;
    return fail_with(status, ERROR_HOST, "only some points read %s", path);
}

/* A script sees its parameters as text, so those that have not changed stay as they were typed. */
RunInputs run_evaluator_inputs(RunEvaluator *own, const double *values, uint32_t seed)
{
    RunInputs inputs = own->family->inputs;
    for (size_t i = 0; i < inputs.lua.parameter_count; i++) {
        own->numbers[i] = number_format(values[i]);
        own->words[i] = values[i] == own->family->parameters[i].value ? inputs.lua.parameters[i] : own->numbers[i].text;
    }
    inputs.lua.parameters = own->words;
    inputs.lua.seed = seed;
    inputs.lua.sandbox.pulse = own->pulse;
    if (own->is_worker)
        inputs.lua.check_input = refuse_new_file;
    return inputs;
}

void run_evaluator_release(RunEvaluator *own)
{
    simulation_free(own->simulation);
    own->simulation = NULL;
    setup_free(&own->setup);
}

/* A workunit may refuse some of the box, or make a run there that cannot go on. That only leaves the point unscored. */
static bool forgive(RunEvaluator *own, Status *status)
{
    if (status->kind != ERROR_POINT)
        return false;
    const size_t refusals = ++own->family->refusals;
    if (refusals <= MAX_REFUSAL_WARNINGS)
        log_warning("a point is left without a score%s: %s",
                    refusals == MAX_REFUSAL_WARNINGS ? " (any more show only in the log)" : "", status->message);
    *status = (Status){0};
    run_evaluator_release(own);
    return true;
}

static bool begin(void *self, const double *values, uint32_t seed, Checkpoint *saved, Status *status)
{
    RunEvaluator *own = self;

    run_evaluator_release(own);
    RunInputs inputs = run_evaluator_inputs(own, values, seed);
    inputs.lua.sandbox.quiet = true;
    const bool ok = setup_evaluate(&own->setup, &inputs, status) &&
                    (own->simulation = simulation_new(&own->setup, own->backend, status)) &&
                    (!saved || simulation_restore(own->simulation, saved, status)) &&
                    simulation_begin(own->simulation, status);
    return ok || (!saved && forgive(own, status));
}

static bool is_done(const void *self)
{
    const RunEvaluator *own = self;
    return !own->simulation || simulation_is_done(own->simulation);
}

static bool advance(void *self, Status *status)
{
    RunEvaluator *own = self;
    return simulation_advance(own->simulation, status) || forgive(own, status);
}

static double score(void *self)
{
    RunEvaluator *own = self;
    const double penalty = own->simulation ? simulation_outcome(own->simulation).score.total : NAN;
    return penalty < SCORE_WORST ? -penalty : NAN;
}

static double progress(const void *self)
{
    const RunEvaluator *own = self;
    return own->simulation ? simulation_progress(own->simulation).fraction : 1;
}

static bool save(void *self, Checkpoint *checkpoint, Status *status)
{
    RunEvaluator *own = self;
    return simulation_save(own->simulation, checkpoint, status);
}

/* A best state would be of another age than the parameters say, and chosen by the stock score. */
static void measure_cells(void *self, double *cells)
{
    RunEvaluator *own = self;
    const Outcome outcome = own->simulation ? simulation_outcome(own->simulation) : (Outcome){0};
    cells_measure(&own->family->cells, outcome.scorer ? scorer_histogram(outcome.scorer, outcome.final->items) : NULL,
                  cells);
}

Evaluator run_evaluator_calls(RunEvaluator *own)
{
    return (Evaluator){own,          begin, is_done, advance, score, progress, save, own ? own->family->cells.count : 0,
                       measure_cells};
}
