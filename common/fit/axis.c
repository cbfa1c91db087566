#include "common/fit/axis.h"

#include "common/cli/fit_options.h"
#include "common/maths/maths.h"
#include "common/text/number.h"

static bool take_own_range(FitAxis *axis, const FitParameter *parameter, Status *status)
{
    axis->first = parameter->least;
    axis->last = parameter->most;
    axis->is_log = parameter->is_log;
    return parameter->least != parameter->most ||
           fail(status, "%s has no range of its own: expected I=MIN:MAX, such as %s=0.1:0.4", parameter->name,
                parameter->name);
}

static bool read_range(FitAxis *axis, Span text, bool is_scan, const FitParameter *parameter, Status *status)
{
    Span least, most, steps = span_of("2"), scale = {0};
    int64_t step_count = 0;

    const bool split = span_cut(text, ':', &least, &most) && (!is_scan || span_cut(most, ':', &most, &steps));
    Span *last = is_scan ? &steps : &most;
    const bool has_scale = split && span_cut(*last, ':', last, &scale);
    if (!split || !number_parse(least, &axis->first) || !number_parse(most, &axis->last) ||
        (has_scale && !span_is(scale, "log") && !span_is(scale, "linear")))
        return fail(status, "expected %s, and then perhaps :log or :linear",
                    is_scan ? "I=MIN:MAX:STEPS, such as 3=0.1:0.4:7" : "I=MIN:MAX, such as 3=0.1:0.4");
    if (!(axis->first < axis->last) || !isfinite(axis->last - axis->first))
        return fail(status, "MIN and MAX must be finite, and MIN the smaller");
    if (!number_parse_whole(steps, 2, FIT_MAX_EVALUATIONS, &step_count))
        return fail(status, "found %s as STEPS, expected a whole number from 2 to %d", span_show(steps).text,
                    FIT_MAX_EVALUATIONS);
    axis->steps = (size_t)step_count;
    axis->is_log = has_scale ? span_is(scale, "log") : parameter->is_log;
    return !axis->is_log || axis->first > 0 ||
           fail(status, "on a logarithmic scale MIN must be greater than 0%s",
                has_scale ? "" : "; :linear changes the scale");
}

bool axis_parse(FitAxis *axis, const char *word, bool is_scan, const FitParameter *parameters, size_t count,
                Status *status)
{
    Span name = span_of(word), range = span_of("");
    const bool has_range = span_cut(name, '=', &name, &range);

    *axis = (FitAxis){0};
    if (!has_range && (is_scan || span_find(name, ':')))
        return read_range(axis, range, is_scan, parameters, status); /* which says what was expected */
    if (!parameter_find(parameters, count, name, &axis->parameter, status))
        return false;
    const FitParameter *parameter = &parameters[axis->parameter];
    return has_range ? read_range(axis, range, is_scan, parameter, status) : take_own_range(axis, parameter, status);
}

double axis_variable(const FitAxis *axis, double value)
{
    return !axis->is_log ? value : value > 0 ? maths_log(value) : -INFINITY;
}

double axis_value(const FitAxis *axis, double variable)
{
    if (!axis->is_log)
        return variable;
    return variable == maths_log(axis->first)  ? axis->first
           : variable == maths_log(axis->last) ? axis->last
                                               : maths_exp(variable);
}
