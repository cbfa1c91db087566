#include "nbody/run/checks.h"

#include <inttypes.h>

#include "common/base/log.h"
#include "nbody/engine/rule.h"
#include "nbody/score/warnings.h"
#include "nbody/workunit/compare.h"

void checks_warn_about_gravity(const Gravity *gravity)
{
    if (gravity->method == GRAVITY_FAST && gravity->criterion != CRITERION_EXACT &&
        !softening_suits_fast(gravity->eps2))
        log_warning("the three softening lengths differ too much for fast gravity, so reference gravity is used, which "
                    "softens every cell with the second");
}

void checks_warn_about_data(const Setup *setup)
{
    if (!setup->inputs.data)
        return;
    const Comparison comparison = setup_comparison(setup);
    const char *hopeless = score_why_hopeless(&comparison, &setup->binning.params);
    score_warn_about_data(&comparison);
    score_warn_about_grid(setup->inputs.data, &setup->binning.params);
    const uint32_t view = setup->inputs.data->binned_for;
    if (view && view != score_settings_view(&setup->workunit.context.score, &setup->binning.params))
        log_warning("the data were binned for another Sun, frame or rejection of outliers than this workunit's, so the "
                    "two cannot be compared; run --bin-stars again");
    /* The stock client reports the worst score for such data, so it is no error. */
    if (hopeless)
        log_warning("the likelihood will be undefined or infinite, so the worst will be reported: %s", hopeless);
}

void checks_warn_about_outcome(const Setup *setup, const Outcome *outcome)
{
    const Context *context = &setup->workunit.context;
    const Comparison comparison = setup_comparison(setup);

    if (outcome->incest && !context->quiet_errors)
        log_warning("tree incest: a body accepted a cell that holds it, which allowIncest permits");
    if (!comparison.data || setup->inputs.is_illustration || score_why_hopeless(&comparison, &setup->binning.params))
        return;
    const Histogram *model = scorer_histogram(outcome->scorer, outcome->scored->items);
    if (outcome->score.total < SCORE_WORST)
        score_warn_about_empty_bins(&comparison, model);
    else if (isnan(outcome->score.total))
        log_warning("the likelihood is undefined, so the worst is reported: %s",
                    score_why_undefined(&comparison, model));
    else
        log_warning("the worst likelihood is reported; %" PRIu64 " of the %zu bodies are light and on the grid",
                    model->total, outcome->final->count);
}

bool checks_same_run(const Setup *setup, const RunInputs *other, bool *same, Status *status)
{
    Setup second;
    bool ok = setup_evaluate(&second, other, status);
    *same = ok && workunit_same_histogram(&setup->binning, &second.binning) &&
            workunit_same_run(&setup->workunit, &second.workunit);
    if (*same && second.workunit.open_host_field)
        ok = workunit_same_lua_potential(&setup->inputs.lua, &other->lua, context_time_back(&setup->workunit.context),
                                         same, status);
    setup_free(&second);
    if (ok || status->kind == ERROR_STOPPED)
        return ok;
    *same = false;
    *status = (Status){0};
    return true;
}

bool checks_seed_matters(const Setup *setup, size_t seeds, const char *otherwise, Status *status)
{
    const uint32_t offsets[] = {1, (uint32_t)seeds + 1};
    bool same = true;
    for (size_t i = 0; same && i < sizeof offsets / sizeof *offsets; i++) {
        RunInputs other = setup->inputs;
        other.lua.seed += offsets[i];
        if (!checks_same_run(setup, &other, &same, status))
            return false;
    }
    return !same || fail(status, "%s, since %s makes the same bodies for every seed; %s", otherwise,
                         setup->inputs.lua.script->name,
                         setup->inputs.lua.override_seed
                             ? "it must take its random numbers from the global argSeed"
                             : "if it assigns to argSeed, add --override-seed, and if not, make it use argSeed");
}
