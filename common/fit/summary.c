#include "common/fit/summary.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/fit/idle.h"
#include "common/maths/maths.h"
#include "common/report/sections.h"

#define NEAR_BOUND 1e-3 /* of the range, for a fit that has no errors to judge by */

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
};

static Uncertainty uncertainty_of(const Search *search, size_t variable)
{
    const FitPlan *plan = search->problem->plan;
    const FitRange range = plan->space.ranges[variable];
    const double value = search->findings.values[plan->varied[variable]], margin = NEAR_BOUND * range_width(range);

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

/* Of the defined scores of an ensemble. */
typedef struct {
    size_t count;
    double mean, scatter;
} Spread;

static Spread ensemble_spread(const Search *search)
{
    const double *scores = search->findings.ensemble_scores;
    size_t count = 0;
    double mean = 0, squares = 0;

    for (size_t i = 0; i < search->problem->plan->ensemble; i++) {
        if (isnan(scores[i]))
            continue;
        const double change = scores[i] - mean;
        mean += change / (double)++count;
        squares += change * (scores[i] - mean);
    }
    const double undefined = maths_canonical(NAN);
    return (Spread){count, count > 0 ? mean : undefined, count > 1 ? sqrt(squares / (double)(count - 1)) : undefined};
}

static void print_fit(const Search *search, FILE *file)
{
    const FitPlan *plan = search->problem->plan;

    const size_t made = count_rows(&search->history, STAGE_SEARCH);
    fprintf(file, "\nBest fit, after %zu evaluation%s:\n%4s  %-12s %15s %10s %10s %10s\n", made, made == 1 ? "" : "s",
            "I", "parameter", "value", "error", "min", "max");
    for (size_t i = 0; i < plan->space.count; i++) {
        const size_t index = plan->varied[i];
        const Uncertainty uncertainty = uncertainty_of(search, i);
        const char *remark = verdicts[uncertainty.verdict].remark;
        char error[32] = "-";
        if (!isnan(uncertainty.error))
            snprintf(error, sizeof error, "%.3g", uncertainty.error);
        fprintf(file, "%4zu  %-12s %15.8g %10s %10g %10g%s%s\n", index + 1, plan->parameters[index].name,
                search->findings.values[index], error, plan->space.ranges[i].least, plan->space.ranges[i].most,
                remark ? "  " : "", remark ? remark : "");
    }
}

static void print_scan(const Search *search, FILE *file)
{
    const FitPlan *plan = search->problem->plan;

    fputs("\nScan:\n", file);
    for (size_t axis = 0; axis < plan->scan_axes; axis++)
        fprintf(file, "%15s ", plan->parameters[plan->scan[axis].parameter].name);
    fprintf(file, "%22s\n", "likelihood");
    for (size_t i = 0; i < plan_scan_size(plan); i++) {
        for (size_t axis = 0; axis < plan->scan_axes; axis++)
            fprintf(file, "%15.8g ", plan_scan_value(plan, i, axis));
        fprintf(file, "%22.15f\n", search->findings.scan_scores[i]);
    }
}

static size_t best_point(const Search *search)
{
    const History *history = &search->history;
    return (size_t)(history_best(history, STAGE_POINTS, history->count) - history->rows) / history->width;
}

static void print_points(const Search *search, FILE *file)
{
    const History *history = &search->history;

    fprintf(file, "\nPoints:\n%8s %22s\n", "row", "likelihood");
    for (size_t i = 0; i < history->count; i++)
        fprintf(file, "%8zu %22.15f\n", i + 1, history_row(history, i)[ROW_SCORE]);
    fprintf(file, "The best is row %zu", best_point(search) + 1);
    if (search->problem->noisy)
        fprintf(file, ", with the seed %u", (unsigned)search->findings.seed);
    fputc('\n', file);
}

/* In the score's own units. It is only for a smooth one. */
static double fall_at_one_deviation(const Search *search)
{
    return 0.5 / search->problem->nats;
}

/* Whether a scan went clearly higher than the fit that it passes through. */
static bool scan_beats_fit(const Search *search)
{
    const History *history = &search->history;
    const double *fitted = history_best(history, STAGE_SEARCH, history->count);
    const double *scanned = history_best(history, STAGE_SCAN, history->count);
    return fitted && scanned && !search->problem->noisy &&
           scanned[ROW_SCORE] - fitted[ROW_SCORE] > fall_at_one_deviation(search);
}

static bool is_idle(const Search *search, size_t parameter)
{
    return search->problem->plan->parameters[parameter].is_idle || idle_in_search(search, parameter);
}

static void warn(const Search *search)
{
    const FitPlan *plan = search->problem->plan;
    const Spread spread = ensemble_spread(search);
    const size_t undefined = plan->ensemble - spread.count;

    if (search->findings.exhausted)
        log_warning("the fit has not converged in %zu evaluations, so it has no errors; raise --fit-evaluations",
                    plan->evaluations);
    for (size_t i = 0; i < plan->parameter_count; i++)
        if (!plan->parameters[i].is_idle && idle_in_search(search, i))
            log_warning("parameter %zu (%s) changes nothing: the likelihood is the same for each value that was tried",
                        i + 1, plan->parameters[i].name);
    for (size_t i = 0; i < plan->space.count; i++) {
        const char *warning = verdicts[uncertainty_of(search, i).verdict].warning;
        if (warning && !is_idle(search, plan->varied[i]))
            log_warning("parameter %zu (%s) %s", plan->varied[i] + 1, plan->parameters[plan->varied[i]].name, warning);
    }
    if (scan_beats_fit(search))
        log_warning("the scan found a better point than the fit's, which the results still describe; fit again from "
                    "there, with the scanned parameters free");
    if (spread.scatter == 0)
        log_warning("every seed gave the same likelihood, so the scatter of 0 measures nothing");
    if (undefined > 0)
        log_warning("the likelihood is undefined for %zu of the %zu seeds, which are left out", undefined,
                    plan->ensemble);
}

void summary_print(const Search *search, FILE *file)
{
    const FitPlan *plan = search->problem->plan;
    const Spread spread = ensemble_spread(search);

    if (plan->method != FIT_NONE)
        print_fit(search, file);
    if (plan->scan_axes > 0)
        print_scan(search, file);
    if (plan->points)
        print_points(search, file);
    if (plan->ensemble > 0)
        fprintf(file, "\nOver %zu seeds the likelihood has a mean of %.6g and a scatter of %.3g\n", spread.count,
                spread.mean, spread.scatter);
    fflush(file);
    warn(search);
}

/* Parameters that were not varied have an error of 0. */
static bool add_errors(const Search *search, Result *result, Status *status)
{
    const FitPlan *plan = search->problem->plan;
    double *errors = array_new(plan->parameter_count, sizeof *errors, "parameters", status);

    for (size_t i = 0; errors && i < plan->space.count; i++)
        errors[plan->varied[i]] = maths_canonical(search->findings.errors[i].error);
    const bool ok = errors && result_add_tag(result, "fit_errors", TAG_EXACT, errors, plan->parameter_count, status);
    free(errors);
    return ok;
}

bool summary_add_tags(const Search *search, Result *result, Status *status)
{
    const FitPlan *plan = search->problem->plan;
    const Spread spread = ensemble_spread(search);

    if (plan->ensemble > 0 && !(result_add_tag(result, "ensemble_mean", TAG_EXACT, &spread.mean, 1, status) &&
                                result_add_tag(result, "ensemble_scatter", TAG_EXACT, &spread.scatter, 1, status)))
        return false;
    if (search->findings.has_errors && !add_errors(search, result, status))
        return false;
    return (plan->method == FIT_NONE && plan->scan_axes == 0 && !plan->points) ||
           result_add_tag(result, "fit_parameters", TAG_EXACT, search->findings.values, plan->parameter_count, status);
}

static void report_fit(const Search *search, Report *report)
{
    const FitPlan *plan = search->problem->plan;
    const History *history = &search->history;
    ReportParameter *rows = report_array(report, plan->parameter_count, sizeof *rows);
    double *scores = report_array(report, history->count, sizeof *scores);
    size_t count = 0;

    if (rows && scores) {
        for (size_t i = 0; i < plan->parameter_count; i++)
            rows[i] = (ReportParameter){.name = plan->parameters[i].name,
                                        .unit = plan->parameters[i].unit,
                                        .value = search->findings.values[i]};
        for (size_t i = 0; i < plan->space.count; i++) {
            ReportParameter *row = &rows[plan->varied[i]];
            const Uncertainty uncertainty = uncertainty_of(search, i);
            row->error = uncertainty.error;
            row->remark = verdicts[uncertainty.verdict].remark;
            row->least = plan->space.ranges[i].least;
            row->most = plan->space.ranges[i].most;
        }
        for (size_t i = 0; i < history->count; i++)
            if (history_row(history, i)[ROW_STAGE] == (double)STAGE_SEARCH)
                scores[count++] = history_row(history, i)[ROW_SCORE];
        report_parameters(report, "Best fit", rows, plan->parameter_count);
        if (search->findings.exhausted)
            report_note(report, "The fit ran out of evaluations before it converged.");
        report_convergence(report, scores, count);
    }
    free(rows);
    free(scores);
}

void summary_report(const Search *search, Report *report)
{
    const FitPlan *plan = search->problem->plan;
    const Spread spread = ensemble_spread(search);
    ReportScanAxis axes[MAX_SCAN_AXES];

    if (plan->method != FIT_NONE)
        report_fit(search, report);
    for (size_t i = 0; i < plan->scan_axes; i++) {
        const ScanAxis *axis = &plan->scan[i];
        const FitParameter *parameter = &plan->parameters[axis->parameter];
        axes[i] = (ReportScanAxis){parameter->name, parameter->unit, axis->first, axis->last, axis->steps};
    }
    if (plan->scan_axes > 0)
        report_scan(report, axes, plan->scan_axes, search->findings.scan_scores);
    if (plan->scan_axes > 0 && !search->problem->noisy)
        report_note(report, "One standard deviation from a peak, the likelihood is lower by %.2g.",
                    fall_at_one_deviation(search));
    if (plan->points) {
        report_section(report, "Points");
        report_fact(report, "rows", "%zu", plan->points->count);
        report_fact(report, "best row", "%zu", best_point(search) + 1);
    }
    if (plan->ensemble > 0) {
        report_section(report, "Ensemble");
        report_fact(report, "seeds", "%zu", spread.count);
        report_fact(report, "mean likelihood", "%.6g", spread.mean);
        report_fact(report, "scatter", "%.3g", spread.scatter);
    }
}
