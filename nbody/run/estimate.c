#include "nbody/run/estimate.h"

#include "nbody/engine/cost.h"

/* Adaptive stepping is taken to keep its first interval, which costs one evaluation to find. Intervals grow as a dwarf
 * is torn apart, so that errs on the long side. */
static bool first_interval(Setup *setup, Backend *backend, uint64_t *interval, Status *status)
{
    *interval = 1;
    if (!setup->is_adaptive)
        return true;
    backend_keep_quiet(backend);
    Simulation *simulation = simulation_new(setup, backend, status);
    const bool ok = simulation && simulation_begin(simulation, status);
    if (ok)
        *interval = simulation_interval(simulation);
    simulation_free(simulation);
    return ok;
}

/* The figures for bytes are rounded well up. */
bool nbody_estimate(const RunInputs *inputs, const RunFiles *files, Status *status)
{
    enum { BASE_MEMORY = 64 << 20, CHECKPOINTS = 3, STATE_A_BODY = 96, ADAPTIVE_STATE = 48, TEXT_A_BODY = 400 };
    RunInputs quiet = *inputs;
    Setup setup;

    quiet.lua.sandbox.quiet = true;
    uint64_t interval;
    const bool ok = setup_evaluate(&setup, &quiet, status) &&
                    first_interval(&setup, driver_backend(files->driver), &interval, status);
    if (ok) {
        const Context *context = &setup.workunit.context;
        const size_t count = setup.workunit.bodies.count;
        const double bodies = (double)count, steps = (double)setup_passes(&setup) * context->steps;
        const double periodic = context->multi_output ? context->steps / fmax(floor(context->output_frequency), 1) : 0;
        const double body_files = floor(periodic) + fmin((double)files->snapshot_count, context->steps + 1.0) +
                                  context->initial_output + (files->options->bodies_file != NULL);
        const int state = STATE_A_BODY + (setup.is_adaptive ? ADAPTIVE_STATE : 0);

        driver_print_estimate(&(Estimate){
            .steps = steps,
            .operations = (steps / (double)interval + 1) * step_cost(&context->gravity, count).operations,
            .memory_bytes = (double)BASE_MEMORY + 1.25 * (double)setup_memory(&setup),
            .disk_bytes = (1 << 20) + bodies * (CHECKPOINTS * state + body_files * (double)TEXT_A_BODY),
        });
    }
    setup_free(&setup);
    return ok;
}
