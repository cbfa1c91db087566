#include "common/fit/plan.h"

#include <string.h>

#include "common/base/log.h"
#include "common/fit/posterior/posterior.h"

enum { SMOOTH_EVALUATIONS = 200000, NOISY_EVALUATIONS_PER_VARIABLE = 50 };

static bool parse_axes(const FitPlan *plan, const WordList *words, bool is_scan, FitAxis *axes, size_t *count,
                       Status *status)
{
    const char *flag = is_scan ? "--scan" : "--vary";
    *count = 0;
    for (size_t i = 0; i < words->count; i++) {
        if (!is_scan && strcmp(words->items[i], "all") == 0)
            continue;
        FitAxis *axis = &axes[(*count)++];
        if (!axis_parse(axis, words->items[i], is_scan, plan->parameters, plan->parameter_count, status))
            return fail_within(status, "%s %s", flag, words->items[i]);
        for (const FitAxis *earlier = axes; earlier < axis; earlier++)
            if (earlier->parameter == axis->parameter)
                return fail(status, "%s names parameter %zu twice", flag, axis->parameter + 1);
    }
    return true;
}

static bool add_variable(FitPlan *plan, FitAxis axis, Status *status)
{
    const FitParameter *parameter = &plan->parameters[axis.parameter];
    const size_t i = plan->space.count;
    const double least = axis.first, most = axis.last;

    if (least == most)
        return true;
    if (!(least < most) || !isfinite(most - least))
        return fail(status, "parameter %zu (%s) is to vary from %g to %g, which is no range", axis.parameter + 1,
                    parameter->name, least, most);
    if (i == FIT_MAX_VARIABLES)
        return fail(status, "a fit can vary %d parameters at most", FIT_MAX_VARIABLES);
    const bool wraps = !axis.is_log && most - least >= parameter->period;
    const FitRange range = {axis_variable(&axis, least), axis_variable(&axis, most), wraps ? parameter->period : 0,
                            parameter->rippled};
    const double given = axis_variable(&axis, parameter->value);
    plan->space.ranges[plan->space.count++] = range;
    plan->varied[i] = axis;
    plan->start.at[i] = range_confine(range, given);
    if (!range_allows(range, given) && plan->method == FIT_LOCAL)
        log_warning("parameter %zu (%s) is %g, outside its bounds, so the fit starts from %g", axis.parameter + 1,
                    parameter->name, parameter->value, axis_value(&axis, plan->start.at[i]));
    return true;
}

static bool choose_variables(FitPlan *plan, const WordList *vary, Status *status)
{
    FitAxis chosen[WORD_LIST_MAX];
    size_t count;
    if (!parse_axes(plan, vary, false, chosen, &count, status))
        return false;
    for (size_t index = 0; index < plan->parameter_count; index++) {
        const FitParameter *own = &plan->parameters[index];
        const bool by_default = !own->is_held && (vary->count == 0 ? own->varies : count < vary->count);
        FitAxis axis = by_default ? (FitAxis){index, 0, own->least, own->most, own->is_log} : (FitAxis){0};
        for (size_t k = 0; k < count; k++)
            axis = chosen[k].parameter == index ? chosen[k] : axis;
        if (!add_variable(plan, axis, status))
            return false;
    }
    return plan->space.count > 0 ||
           fail(status, "there is nothing to fit: give --vary I=MIN:MAX for each search parameter that may change");
}

static bool choose_scan(FitPlan *plan, const WordList *scan, Status *status)
{
    if (scan->count > MAX_SCAN_AXES)
        return fail(status, "--scan may be given once or twice, and is given %zu times", scan->count);
    if (!parse_axes(plan, scan, true, plan->scan, &plan->scan_axes, status))
        return false;
    return scan->count < 2 || plan->scan[0].steps <= FIT_MAX_EVALUATIONS / plan->scan[1].steps ||
           fail(status, "a scan can have %d points at most", FIT_MAX_EVALUATIONS);
}

bool plan_make(FitPlan *plan, const FitOptions *options, const FitParameter *parameters, size_t count, bool noisy,
               Status *status)
{
    *plan = (FitPlan){.parameters = parameters,
                      .parameter_count = count,
                      .method = (FitMethod)options->method,
                      .ensemble = (size_t)options->ensemble};
    if (plan->ensemble > 0 && !noisy)
        return fail(status, "--ensemble repeats a run with other seeds, and this score does not depend on the seed");
    if (plan->method == FIT_POSTERIOR && !noisy)
        return fail(
            status,
            "--fit posterior is for N-body; here --fit local and --fit global give the errors and the covariance");
    if (!choose_scan(plan, &options->scan, status))
        return false;
    if (plan->method == FIT_NONE)
        return true;
    if (!choose_variables(plan, &options->vary, status))
        return false;
    if (plan->method == FIT_POSTERIOR)
        return posterior_budget(plan->space.count, (size_t)options->evaluations, &plan->evaluations, status);
    const size_t rounds = plan->method == FIT_GLOBAL ? 2 : 1;
    plan->evaluations = options->evaluations > 0 ? (size_t)options->evaluations
                        : noisy                  ? rounds * NOISY_EVALUATIONS_PER_VARIABLE * plan->space.count
                                                 : SMOOTH_EVALUATIONS;
    return true;
}

void plan_expand(const FitPlan *plan, const FitPoint *point, double *values)
{
    for (size_t i = 0; i < plan->parameter_count; i++)
        values[i] = plan->parameters[i].value;
    for (size_t i = 0; i < plan->space.count; i++)
        values[plan->varied[i].parameter] = axis_value(&plan->varied[i], point->at[i]);
}

FitPoint plan_point_of(const FitPlan *plan, const double *values)
{
    FitPoint point = {{0}};
    for (size_t i = 0; i < plan->space.count; i++)
        point.at[i] = axis_variable(&plan->varied[i], values[plan->varied[i].parameter]);
    return point;
}

size_t plan_scan_size(const FitPlan *plan)
{
    size_t size = plan->scan_axes > 0;
    for (size_t i = 0; i < plan->scan_axes; i++)
        size *= plan->scan[i].steps;
    return size;
}

double plan_scan_value(const FitPlan *plan, size_t point, size_t axis)
{
    for (size_t later = axis + 1; later < plan->scan_axes; later++)
        point /= plan->scan[later].steps;
    const FitAxis *scan = &plan->scan[axis];
    const size_t step = point % scan->steps, last = scan->steps - 1;
    const double from = axis_variable(scan, scan->first), to = axis_variable(scan, scan->last);
    return step == last ? scan->last : axis_value(scan, from + (to - from) / (double)last * (double)step);
}

void plan_digest(const FitPlan *plan, Digest *digest)
{
    const uint64_t counts[] = {(uint64_t)plan->method, plan->evaluations, plan->ensemble, plan->space.count};

    digest_string(digest, "fit");
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        digest_integer(digest, counts[i]);
    for (size_t i = 0; i < plan->space.count; i++) {
        const FitAxis axis = plan->varied[i];
        digest_doubles(digest, (const double[]){(double)axis.parameter, axis.first, axis.last}, 3);
        if (axis.is_log)
            digest_string(digest, "log");
    }
    for (size_t i = 0; i < plan->scan_axes; i++) {
        const FitAxis axis = plan->scan[i];
        digest_doubles(digest, (const double[]){(double)axis.parameter, (double)axis.steps, axis.first, axis.last}, 4);
        if (axis.is_log)
            digest_string(digest, "log");
    }
    if (plan->points)
        points_digest(plan->points, digest);
}
