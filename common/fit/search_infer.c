/* The stage that finds a posterior. Each of its runs has a seed of its own. */
#include <string.h>

#include "common/fit/search.h"

static bool plan_batch(Search *search, const double *points, size_t count)
{
    const FitPlan *plan = search->problem->plan;
    double *row = search->request;

    search->batch.count = search->batch_next = 0;
    plan_expand(plan, &plan->start, row + ROW_VALUES);
    row[ROW_STAGE] = search->stage;
    for (size_t run = 0; run < count; run++) {
        row[ROW_SEED] = (uint32_t)(search->seed + 1 + search->cursor + run);
        for (size_t i = 0; i < plan->space.count; i++)
            row[ROW_VALUES + plan->varied[i].parameter] = *points++;
        if (!history_add(&search->batch, row, &search->failure))
            return false;
    }
    return true;
}

static bool run_batch(void *context, const double *points, size_t count, double *cells)
{
    Search *search = context;
    const size_t asked = search->batch.width, cell_count = search->history.cells;
    bool is_known = true;

    if (!plan_batch(search, points, count))
        return false;
    for (; search->batch_next < count; search->batch_next++) {
        const double *row = history_row(&search->batch, search->batch_next);
        double score;
        memcpy(search->request, row, asked * sizeof *row);
        if (!search_ask(search, (uint32_t)row[ROW_SEED], &score))
            return false;
        is_known &= search->answer != NULL;
        if (is_known)
            memcpy(cells + search->batch_next * cell_count, search->answer + asked, cell_count * sizeof *cells);
    }
    return is_known;
}

bool search_infer(Search *search)
{
    const FitPlan *plan = search->problem->plan;
    const PosteriorTask task = {
        plan->varied, plan->space.count, &search->problem->cells, plan->evaluations, search->seed, run_batch, search};
    const size_t n = plan->space.count;
    Findings *findings = &search->findings;
    const Posterior *posterior = &findings->posterior;

    if (!posterior_find(&findings->posterior, &task, &search->failure))
        return false;
    findings->has_errors = true;
    findings->exhausted = !posterior->has_converged;
    for (size_t i = 0; i < n; i++) {
        findings->values[plan->varied[i].parameter] = posterior->moments.mean.at[i];
        findings->errors[i] = (Uncertainty){sqrt(posterior->moments.covariance.at[i][i]), posterior->verdicts[i]};
        for (size_t k = 0; k < n; k++)
            findings->covariance[i * n + k] = posterior->moments.covariance.at[i][k];
    }
    return true;
}
