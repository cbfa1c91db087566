#include "common/fit/summary.h"

#include "common/base/log.h"
#include "common/fit/idle.h"
#include "common/fit/verdict.h"
#include "common/maths/maths.h"
#include "common/report/sections.h"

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

static void print_heading(const FitParameter *parameter, FILE *file)
{
    char text[sizeof parameter->name + sizeof parameter->unit + 2];
    snprintf(text, sizeof text, *parameter->unit ? "%s[%s]" : "%s%s", parameter->name, parameter->unit);
    fprintf(file, "%15s ", text);
}

static void print_scan(const Search *search, FILE *file)
{
    const FitPlan *plan = search->problem->plan;

    fputs("\nScan:\n", file);
    for (size_t axis = 0; axis < plan->scan_axes; axis++)
        print_heading(&plan->parameters[plan->scan[axis].parameter], file);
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

void summary_warn(const Search *search)
{
    const FitPlan *plan = search->problem->plan;
    const Spread spread = ensemble_spread(search);
    const size_t undefined = plan->ensemble - spread.count;

    for (size_t i = 0; i < plan->parameter_count; i++)
        if (!plan->parameters[i].is_idle && idle_in_search(search, i))
            log_warning("parameter %zu (%s) changes nothing: the likelihood is the same for each value that was tried",
                        i + 1, plan->parameters[i].name);
    if (plan->method != FIT_NONE)
        verdict_warn(search);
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
        verdict_print(search, file);
    if (plan->scan_axes > 0)
        print_scan(search, file);
    if (plan->points)
        print_points(search, file);
    if (plan->ensemble > 0)
        fprintf(file, "\nOver %zu seeds the likelihood has a mean of %.6g and a scatter of %.3g\n", spread.count,
                spread.mean, spread.scatter);
    fflush(file);
}

bool summary_add_tags(const Search *search, Result *result, Status *status)
{
    const FitPlan *plan = search->problem->plan;
    const Spread spread = ensemble_spread(search);

    if (plan->ensemble > 0 && !(result_add_tag(result, "ensemble_mean", TAG_EXACT, &spread.mean, 1, status) &&
                                result_add_tag(result, "ensemble_scatter", TAG_EXACT, &spread.scatter, 1, status)))
        return false;
    if (search->findings.has_errors && !verdict_add_tags(search, result, status))
        return false;
    return (plan->method == FIT_NONE && plan->scan_axes == 0 && !plan->points) ||
           result_add_tag(result, "fit_parameters", TAG_EXACT, search->findings.values, plan->parameter_count, status);
}

void summary_report(const Search *search, Report *report)
{
    const FitPlan *plan = search->problem->plan;
    const Spread spread = ensemble_spread(search);
    ReportScanAxis axes[MAX_SCAN_AXES];
    char names[MAX_SCAN_AXES][2 * PARAMETER_NAME_SIZE];

    if (plan->method != FIT_NONE)
        verdict_report(search, report);
    for (size_t i = 0; i < plan->scan_axes; i++) {
        const FitAxis *axis = &plan->scan[i];
        const FitParameter *parameter = &plan->parameters[axis->parameter];
        axes[i] = (ReportScanAxis){parameter->name, parameter->unit, axis->first, axis->last, axis->steps};
        snprintf(names[i], sizeof names[i], "log₁₀ %s", parameter->name);
        if (axis->is_log)
            axes[i] = (ReportScanAxis){names[i], parameter->unit, maths_log10(axis->first), maths_log10(axis->last),
                                       axis->steps};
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
