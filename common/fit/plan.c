#include "common/fit/plan.h"

#include "common/base/log.h"
#include "common/text/number.h"

enum { SMOOTH_EVALUATIONS = 200000, NOISY_EVALUATIONS_PER_VARIABLE = 50 };

/* Reads I=MIN:MAX, and then :STEPS if `has_steps`. */
static bool parse_axis(const char *word, bool has_steps, size_t count, ScanAxis *axis, Status *status)
{
    Span index, rest, least, most, steps = span_of("2");
    int64_t number = 0, step_count = 0;

    const bool split = span_cut(span_of(word), '=', &index, &rest) && span_cut(rest, ':', &least, &most) &&
                       (!has_steps || span_cut(most, ':', &most, &steps));
    if (!split || !number_parse(least, &axis->first) || !number_parse(most, &axis->last))
        return fail(status, "expected %s",
                    has_steps ? "I=MIN:MAX:STEPS, such as 3=0.1:0.4:7" : "I=MIN:MAX, such as 3=0.1:0.4");
    if (count == 0)
        return fail(status, "there are no search parameters; give a value for each after -p");
    if (!number_parse_whole(index, 1, (int64_t)count, &number))
        return fail(status, "found %s as I, expected the number of a search parameter, from 1 to %zu",
                    span_show(index).text, count);
    if (!(axis->first < axis->last) || !isfinite(axis->last - axis->first))
        return fail(status, "MIN and MAX must be finite, and MIN the smaller");
    if (!number_parse_whole(steps, 2, FIT_MAX_EVALUATIONS, &step_count))
        return fail(status, "found %s as STEPS, expected a whole number from 2 to %d", span_show(steps).text,
                    FIT_MAX_EVALUATIONS);
    axis->parameter = (size_t)number - 1;
    axis->steps = (size_t)step_count;
    return true;
}

static bool parse_axes(const WordList *words, bool has_steps, size_t count, ScanAxis *axes, Status *status)
{
    const char *flag = has_steps ? "--scan" : "--vary";
    for (size_t i = 0; i < words->count; i++) {
        if (!parse_axis(words->items[i], has_steps, count, &axes[i], status))
            return fail_within(status, "%s %s", flag, words->items[i]);
        for (size_t k = 0; k < i; k++)
            if (axes[k].parameter == axes[i].parameter)
                return fail(status, "%s names parameter %zu twice", flag, axes[i].parameter + 1);
    }
    return true;
}

static bool add_variable(FitPlan *plan, size_t index, double least, double most, Status *status)
{
    const FitParameter *parameter = &plan->parameters[index];
    const size_t i = plan->space.count;

    if (least == most)
        return true;
    if (!(least < most) || !isfinite(most - least))
        return fail(status, "parameter %zu (%s) is to vary from %g to %g, which is no range", index + 1,
                    parameter->name, least, most);
    if (i == FIT_MAX_VARIABLES)
        return fail(status, "a fit can vary %d parameters at most", FIT_MAX_VARIABLES);
    const FitRange range = {least, most, most - least >= parameter->period ? parameter->period : 0, parameter->rippled};
    plan->space.ranges[plan->space.count++] = range;
    plan->varied[i] = index;
    plan->start.at[i] = range_confine(range, parameter->value);
    if (!range_allows(range, parameter->value) && plan->method == FIT_LOCAL)
        log_warning("parameter %zu (%s) is %g, outside its bounds, so the fit starts from %g", index + 1,
                    parameter->name, parameter->value, plan->start.at[i]);
    return true;
}

static bool choose_variables(FitPlan *plan, const WordList *vary, Status *status)
{
    ScanAxis chosen[WORD_LIST_MAX];
    if (!parse_axes(vary, false, plan->parameter_count, chosen, status))
        return false;
    for (size_t index = 0; index < plan->parameter_count; index++) {
        const FitParameter *own = &plan->parameters[index];
        if (vary->count == 0 && own->varies && !add_variable(plan, index, own->least, own->most, status))
            return false;
        for (size_t k = 0; k < vary->count; k++)
            if (chosen[k].parameter == index && !add_variable(plan, index, chosen[k].first, chosen[k].last, status))
                return false;
    }
    return plan->space.count > 0 ||
           fail(status, "there is nothing to fit: give --vary I=MIN:MAX for each search parameter that may change");
}

static bool choose_scan(FitPlan *plan, const WordList *scan, Status *status)
{
    if (scan->count > MAX_SCAN_AXES)
        return fail(status, "--scan may be given once or twice, and is given %zu times", scan->count);
    if (!parse_axes(scan, true, plan->parameter_count, plan->scan, status))
        return false;
    plan->scan_axes = scan->count;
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
    if (!choose_scan(plan, &options->scan, status))
        return false;
    if (plan->method == FIT_NONE)
        return true;
    if (!choose_variables(plan, &options->vary, status))
        return false;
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
        values[plan->varied[i]] = point->at[i];
}

FitPoint plan_point_of(const FitPlan *plan, const double *values)
{
    FitPoint point = {{0}};
    for (size_t i = 0; i < plan->space.count; i++)
        point.at[i] = values[plan->varied[i]];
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
    const ScanAxis scan = plan->scan[axis];
    const size_t step = point % scan.steps, last = scan.steps - 1;
    return step == last ? scan.last : scan.first + (scan.last - scan.first) / (double)last * (double)step;
}

void plan_digest(const FitPlan *plan, Digest *digest)
{
    const uint64_t counts[] = {(uint64_t)plan->method, plan->evaluations, plan->ensemble, plan->space.count};

    digest_string(digest, "fit");
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        digest_integer(digest, counts[i]);
    for (size_t i = 0; i < plan->space.count; i++) {
        const FitRange range = plan->space.ranges[i];
        digest_doubles(digest, (const double[]){(double)plan->varied[i], range.least, range.most}, 3);
    }
    for (size_t i = 0; i < plan->scan_axes; i++) {
        const ScanAxis axis = plan->scan[i];
        digest_doubles(digest, (const double[]){(double)axis.parameter, (double)axis.steps, axis.first, axis.last}, 4);
    }
    if (plan->points)
        points_digest(plan->points, digest);
}
