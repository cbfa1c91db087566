#include "common/fit/verdict.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/fit/idle.h"
#include "common/maths/maths.h"
#include "common/report/sections.h"

#define NEAR_BOUND 1e-3 /* of the range, for a fit that has no errors to judge by */

enum { DRAWN_SAMPLES = 2000 };

static const struct {
    const char *remark, *warning;
} verdicts[] = {
    [VERDICT_SOUND] = {NULL, NULL},
    [VERDICT_AT_BOUND] = {"at a bound", "is at a bound, and the best fit may lie beyond it"},
    [VERDICT_DEGENERATE] = {"degenerate", "is degenerate: the likelihood does not fall along it, alone or together "
                                          "with others, whose errors take it as fixed"},
    [VERDICT_LOOSE] = {"unconstrained", "is nearly degenerate: its error exceeds its range"},
    [VERDICT_CORRELATED] = {"strongly correlated",
                            "is nearly degenerate with others, so its error is only a rough guide"},
    [VERDICT_NEAR_BOUND] = {"near a bound",
                            "is near a bound, which cuts its posterior short; the truth may lie beyond it"},
    [VERDICT_UNCONSTRAINED] = {"unconstrained",
                               "is not constrained by the data: its value and error only reflect its range"},
};

static Uncertainty uncertainty_of(const Search *search, size_t variable)
{
    const FitPlan *plan = search->problem->plan;
    const FitRange range = plan->space.ranges[variable];
    const double value = plan_point_of(plan, search->findings.values).at[variable],
                 margin = NEAR_BOUND * range_width(range);

    if (search->findings.has_errors)
        return search->findings.errors[variable];
    const bool inside = range_allows(range, value - margin) && range_allows(range, value + margin);
    return (Uncertainty){NAN, inside ? VERDICT_SOUND : VERDICT_AT_BOUND};
}

static size_t count_rows(const History *history, Stage stage)
{
    size_t count = 0;
    for (size_t i = 0; i < history->count; i++)
        count += history_row(history, i)[ROW_STAGE] == (double)stage;
    return count;
}

static bool is_posterior(const Search *search)
{
    return search->problem->plan->method == FIT_POSTERIOR;
}

static const FitParameter *parameter_of(const FitPlan *plan, size_t variable)
{
    return &plan->parameters[plan->varied[variable].parameter];
}

/* Of a smooth fit, in natural logarithms. */
typedef struct {
    double log_likelihood, bic;
} Evidence;

static Evidence evidence_of(const Search *search)
{
    const FitProblem *problem = search->problem;
    const double total = problem->nats * search->findings.best_score;
    return (Evidence){total, (double)problem->plan->space.count * maths_log((double)problem->observations) - 2 * total};
}

static void print_table(const Search *search, FILE *file)
{
    const FitPlan *plan = search->problem->plan;
    int width = 12;
    bool has_units = false;
    for (size_t i = 0; i < plan->space.count; i++) {
        width = (int)size_max((size_t)width, strlen(parameter_of(plan, i)->name));
        has_units |= *parameter_of(plan, i)->unit != '\0';
    }
    fprintf(file, "%4s  %-*s %15s %10s %10s %10s%s\n", "I", width, "parameter", "value", "error", "min", "max",
            has_units ? "  unit" : "");
    for (size_t i = 0; i < plan->space.count; i++) {
        const FitAxis *axis = &plan->varied[i];
        const Uncertainty uncertainty = uncertainty_of(search, i);
        const char *remark = verdicts[uncertainty.verdict].remark, *unit = parameter_of(plan, i)->unit;
        char error[32] = "-";
        if (!isnan(uncertainty.error))
            snprintf(error, sizeof error, "%.3g", uncertainty.error);
        fprintf(file, "%4zu  %-*s %15.8g %10s %10g %10g%s%s%s%s\n", axis->parameter + 1, width,
                parameter_of(plan, i)->name, search->findings.values[axis->parameter], error, axis->first, axis->last,
                *unit ? "  " : "", unit, remark ? "  " : "", remark ? remark : "");
    }
}

void verdict_print(const Search *search, FILE *file)
{
    const size_t made = count_rows(&search->history, STAGE_SEARCH);
    const Goodness *goodness = &search->findings.posterior.goodness;

    fprintf(file, "\n%s, after %zu evaluation%s:\n", is_posterior(search) ? "Posterior" : "Best fit", made,
            made == 1 ? "" : "s");
    print_table(search, file);
    if (is_posterior(search))
        fprintf(file, "chi-squared is %.1f for %.0f degrees of freedom (p = %.2g)\n", goodness->chi_squared,
                goodness->freedom, goodness->chance);
    else if (search->findings.has_errors)
        fprintf(file, "The total ln L is %.3f and the BIC is %.3f, for %zu free parameters and %zu stars\n",
                evidence_of(search).log_likelihood, evidence_of(search).bic, search->problem->plan->space.count,
                search->problem->observations);
}

static void warn_of_rival(const FitPlan *plan, const Vector *rival)
{
    char place[POSTERIOR_MAX_VARIABLES * 2 * PARAMETER_NAME_SIZE] = "";
    for (size_t i = 0; i < plan->space.count; i++)
        snprintf(place + strlen(place), sizeof place - strlen(place), "%s%s = %.4g", i ? ", " : "",
                 parameter_of(plan, i)->name, rival->at[i]);
    log_warning("there are several peaks, and the errors describe only the best. Another fits about as well at %s",
                place);
}

static void warn_about_posterior(const Search *search)
{
    const FitPlan *plan = search->problem->plan;
    const Posterior *posterior = &search->findings.posterior;
    const Goodness *goodness = &posterior->goodness;

    if (goodness->chance < POOR_FIT_CHANCE)
        log_warning(
            "this is a poor fit: chi-squared is %.0f for %.0f degrees of freedom. The model cannot describe the data, "
            "or "
            "their errors are too small. The errors have been widened %.1f times, but do not trust them or the values",
            goodness->chi_squared, goodness->freedom, posterior->widening);
    if (goodness->unmeasured > 0)
        log_warning(
            "the model has too few stars for %zu of the data's values, each of which adds %g to chi-squared; if "
            "its counts match, give it more bodies",
            goodness->unmeasured, UNMEASURED_CHI_SQUARED);
    if (posterior->has_rival)
        warn_of_rival(plan, &posterior->rival);
    if (!posterior->has_converged)
        log_warning("the posterior has not converged in %zu evaluations, so its values and errors are provisional; "
                    "raise --fit-evaluations, or narrow the ranges",
                    count_rows(&search->history, STAGE_SEARCH));
    else if (!posterior->has_looked_around)
        log_warning("too few evaluations were left to look for other peaks; raise --fit-evaluations");
}

void verdict_warn(const Search *search)
{
    const FitPlan *plan = search->problem->plan;

    if (is_posterior(search))
        warn_about_posterior(search);
    else if (search->findings.exhausted)
        log_warning("the fit has not converged in %zu evaluations, so it has no errors; raise --fit-evaluations",
                    plan->evaluations);
    for (size_t i = 0; i < plan->space.count; i++) {
        const size_t index = plan->varied[i].parameter;
        const char *warning = verdicts[uncertainty_of(search, i).verdict].warning;
        if (warning && !plan->parameters[index].is_idle && !idle_in_search(search, index))
            log_warning("parameter %zu (%s) %s", index + 1, plan->parameters[index].name, warning);
    }
}

/* Parameters that were not varied have an error of 0. */
static bool add_errors(const Search *search, Result *result, Status *status)
{
    const FitPlan *plan = search->problem->plan;
    double *errors = array_new(plan->parameter_count, sizeof *errors, "parameters", status);

    for (size_t i = 0; errors && i < plan->space.count; i++)
        errors[plan->varied[i].parameter] = maths_canonical(search->findings.errors[i].error);
    const bool ok = errors && result_add_tag(result, "fit_errors", TAG_EXACT, errors, plan->parameter_count, status);
    free(errors);
    return ok;
}

static bool add_number(Result *result, const char *name, double value, Status *status)
{
    return result_add_tag(result, name, TAG_EXACT, &value, 1, status);
}

bool verdict_add_tags(const Search *search, Result *result, Status *status)
{
    const size_t n = search->problem->plan->space.count;
    const Goodness *goodness = &search->findings.posterior.goodness;

    if (!add_errors(search, result, status) ||
        !result_add_tag(result, "fit_covariance", TAG_EXACT, search->findings.covariance, n * n, status))
        return false;
    if (is_posterior(search))
        return add_number(result, "fit_chi_squared", goodness->chi_squared, status) &&
               add_number(result, "fit_degrees_of_freedom", goodness->freedom, status);
    return add_number(result, "fit_log_likelihood", evidence_of(search).log_likelihood, status) &&
           add_number(result, "fit_bic", evidence_of(search).bic, status);
}

void verdict_write_samples(const Search *search, Provenance provenance, FILE *file)
{
    const FitPlan *plan = search->problem->plan;
    const Posterior *posterior = &search->findings.posterior;
    const EcsvEntry entries[] = {{.key = "chi_squared", .number = posterior->goodness.chi_squared},
                                 {.key = "degrees_of_freedom", .number = posterior->goodness.freedom},
                                 {.key = "converged", .number = posterior->has_converged}};
    EcsvColumn columns[POSTERIOR_MAX_VARIABLES];
    for (size_t i = 0; i < plan->space.count; i++)
        columns[i] = (EcsvColumn){.name = parameter_of(plan, i)->name, .unit = parameter_of(plan, i)->unit};
    const EcsvTable table = {columns, plan->space.count, entries, COUNT_OF(entries), provenance};
    ecsv_write_header(file, &table);
    for (size_t i = 0; i < POSTERIOR_SAMPLES; i++)
        ecsv_write_row(file, &table, posterior->samples + i * plan->space.count);
}

static void report_lead(const Search *search, const ReportParameter *rows, Report *report)
{
    const FitPlan *plan = search->problem->plan;
    const Goodness *goodness = &search->findings.posterior.goodness;

    report_begin_lead(report);
    for (size_t i = 0; i < plan->space.count; i++)
        report_values(report, &rows[plan->varied[i].parameter], 1);
    if (is_posterior(search)) {
        report_fact(report, "χ²", "%.1f for %.0f degrees of freedom (%s)", goodness->chi_squared, goodness->freedom,
                    goodness->chance < POOR_FIT_CHANCE ? "a poor fit" : "an acceptable fit");
    } else if (search->findings.has_errors) {
        report_fact(report, "total ln L", "%.3f", evidence_of(search).log_likelihood);
        report_fact(report, "BIC", "%.3f", evidence_of(search).bic);
    }
    report_end_lead(report);
}

static void report_samples(const Search *search, Report *report)
{
    const FitPlan *plan = search->problem->plan;
    ReportAxis axes[POSTERIOR_MAX_VARIABLES];
    for (size_t i = 0; i < plan->space.count; i++)
        axes[i] = (ReportAxis){.label = parameter_of(plan, i)->name, .unit = parameter_of(plan, i)->unit};
    report_corner(report, "Samples of the posterior", axes, plan->space.count, search->findings.posterior.samples,
                  DRAWN_SAMPLES);
}

static void report_scores(const History *history, Report *report)
{
    double *scores = report_array(report, history->count, sizeof *scores);
    size_t count = 0;
    for (size_t i = 0; scores && i < history->count; i++)
        if (history_row(history, i)[ROW_STAGE] == (double)STAGE_SEARCH)
            scores[count++] = history_row(history, i)[ROW_SCORE];
    report_convergence(report, scores, count);
    free(scores);
}

void verdict_report(const Search *search, Report *report)
{
    const FitPlan *plan = search->problem->plan;
    ReportParameter *rows = report_array(report, plan->parameter_count, sizeof *rows);
    if (!rows)
        return;
    for (size_t i = 0; i < plan->parameter_count; i++)
        rows[i] = (ReportParameter){
            .name = plan->parameters[i].name, .unit = plan->parameters[i].unit, .value = search->findings.values[i]};
    for (size_t i = 0; i < plan->space.count; i++) {
        ReportParameter *row = &rows[plan->varied[i].parameter];
        const Uncertainty uncertainty = uncertainty_of(search, i);
        row->error = uncertainty.error;
        row->remark = verdicts[uncertainty.verdict].remark;
        row->least = plan->varied[i].first;
        row->most = plan->varied[i].last;
    }
    report_lead(search, rows, report);
    report_parameters(report, is_posterior(search) ? "Posterior" : "Best fit", rows, plan->parameter_count);
    free(rows);
    if (is_posterior(search))
        report_samples(search, report);
    else
        report_scores(&search->history, report);
}
