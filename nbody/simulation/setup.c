#include "nbody/simulation/setup.h"

#include "nbody/engine/adaptive/stepper.h"
#include "nbody/simulation/timeline.h"

enum { ENGINE_BYTES_PER_BODY = 410, ADAPTIVE_BYTES_PER_BODY = 112 }; /* measured on the CPU with a million bodies */

Digest run_inputs_digest(const RunInputs *inputs)
{
    Digest digest = inputs->data_digest;
    digest_bytes(&digest, inputs->lua.script->data, inputs->lua.script->size);
    digest_integer(&digest, inputs->lua.parameter_count);
    for (size_t i = 0; i < inputs->lua.parameter_count; i++)
        digest_string(&digest, inputs->lua.parameters[i]);
    if (inputs->lua.override_seed)
        digest_string(&digest, "override seed");
    if (inputs->lua.quiet_start)
        digest_string(&digest, "quiet start");
    return digest;
}

Digest setup_digest(const Setup *setup, uint32_t seed)
{
    Digest digest = run_inputs_digest(&setup->inputs);
    digest_integer(&digest, seed);
    digest_integer(&digest, setup->workunit.files.value);
    digest_integer(&digest, setup->workunit.context.gravity.method);
    context_digest(&digest, &setup->workunit.context);
    return digest;
}

static bool evaluate_binning(Setup *setup, BinningUse use, Status *status)
{
    if (use == BINNING_UNUSED)
        return true;
    const WorkunitInput later = workunit_later_input(&setup->workunit, &setup->inputs.lua);
    setup->has_binning = workunit_histogram(&setup->binning, &later, &setup->no_binning);
    if (setup->has_binning)
        setup->workunit.context.score.method = setup->binning.method;
    if (setup->has_binning || (use == BINNING_WANTED && setup->no_binning.kind == ERROR_POINT))
        return true;
    *status = setup->no_binning;
    return false;
}

/* Where every step needs self-gravity, fixed steps are the quicker, unless a Lua potential is the main cost. */
static void settle_stepping(Setup *setup)
{
    const Workunit *workunit = &setup->workunit;
    const Timeline timeline = {.workunit = workunit};

    setup->longest_interval = 1;
    if (workunit->context.stepping == STEPPING_FIXED)
        return;
    setup->longest_interval =
        stepper_longest_interval(&workunit->bodies, &workunit->context.gravity, timeline_clock(&timeline));
    setup->is_adaptive = setup->longest_interval > 1 || workunit->open_host_field;
}

bool setup_evaluate(Setup *setup, const RunInputs *inputs, Status *status)
{
    Context *context = &setup->workunit.context;

    *setup = (Setup){.inputs = *inputs};
    if (!workunit_evaluate(&setup->workunit, &inputs->lua, status))
        return false;
    if (inputs->gravity != GRAVITY_OF_WORKUNIT)
        context->gravity.method = (GravityMethod)inputs->gravity;
    if (inputs->stepping != STEPPING_OF_WORKUNIT)
        context->stepping = (Stepping)inputs->stepping;
    if (inputs->step_accuracy > 0 && context->stepping != STEPPING_ADAPTIVE)
        return fail(status, "--step-accuracy is for adaptive stepping: add --stepping adaptive");
    if (inputs->step_accuracy > 0)
        context->step_accuracy = inputs->step_accuracy;
    settle_stepping(setup);

    setup->digest = setup_digest(setup, inputs->lua.seed);

    const bool wanted = inputs->binning_use == BINNING_WANTED || !context->simple_output || context->output_lambda_beta;
    const bool needed = inputs->binning_use == BINNING_NEEDED || inputs->data;
    return evaluate_binning(setup, needed ? BINNING_NEEDED : wanted ? BINNING_WANTED : BINNING_UNUSED, status);
}

void setup_free(Setup *setup)
{
    workunit_free(&setup->workunit);
    *setup = (Setup){0};
}

uint64_t setup_window_start(const Setup *setup)
{
    const Context *context = &setup->workunit.context;
    uint64_t first = 1, past = (uint64_t)context->steps + 1;

    if (!context->use_best_likelihood || !setup->inputs.data)
        return past;
    /* The rule is about the rounded quotient, so search for where it starts to hold. */
    while (first < past) {
        const uint64_t middle = first + (past - first) / 2;
        if ((double)middle / context->steps >= context->best_likelihood_start)
            past = middle;
        else
            first = middle + 1;
    }
    return first;
}

uint64_t setup_passes(const Setup *setup)
{
    const Workunit *workunit = &setup->workunit;
    const bool barred = workunit->field && workunit->field->turn_count > 0;
    const bool can_find_best = setup_window_start(setup) <= workunit->context.steps;
    return barred && can_find_best ? (uint64_t)workunit->context.calibration_runs + 1 : 1;
}

uint64_t setup_memory(const Setup *setup)
{
    const bool has_best = setup_window_start(setup) <= setup->workunit.context.steps;
    const size_t copies = 1 + (size_t)has_best + (setup_passes(setup) > 1);
    const BodyFiles *files = setup->inputs.lua.body_files;
    uint64_t text = 0;
    for (size_t i = 0; files && i < files->count; i++)
        text += files->items[i].text.size;
    const size_t stepping = setup->is_adaptive ? ADAPTIVE_BYTES_PER_BODY : 0;
    return text + (uint64_t)setup->workunit.bodies.count * (ENGINE_BYTES_PER_BODY + stepping + copies * sizeof(Body));
}

double setup_time_of(const Setup *setup, uint64_t step)
{
    const Context *context = &setup->workunit.context;
    return step == 0 ? 0 : (double)step / context->steps * context->time_evolve;
}

Comparison setup_comparison(const Setup *setup)
{
    if (!setup->inputs.data)
        return (Comparison){0};
    return comparison_of_run(setup->inputs.data, &setup->workunit.context.score, &setup->binning.targets);
}
