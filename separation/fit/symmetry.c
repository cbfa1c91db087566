#include "separation/fit/symmetry.h"

#include "separation/model/model.h"

#define SLACK 0.01 /* people write pi as 3.14 */

enum { THETA = offsetof(Stream, theta) / sizeof(double), PHI = THETA + 1 };

/* One that is held has only its value. */
static FitRange bounds_of(const FitPlan *plan, size_t parameter)
{
    for (const FitAxis *axis = plan->varied; axis < plan->varied + plan->space.count; axis++)
        if (axis->parameter == parameter)
            return (FitRange){.least = axis->first, .most = axis->last};
    return (FitRange){.least = plan->parameters[parameter].value, .most = plan->parameters[parameter].value};
}

static bool spans(FitRange range, double angle)
{
    return range_width(range) >= angle - SLACK;
}

static bool holds_a_quadrant(FitRange range)
{
    return (ceil((range.least - SLACK) / (PI / 2)) + 1) * (PI / 2) <= range.most + SLACK;
}

static bool carries_on(const FitPlan *plan, size_t variable)
{
    const size_t parameter = plan->varied[variable].parameter,
                 role = (parameter - BACKGROUND_PARAMETERS) % STREAM_PARAMETERS;
    if (parameter < BACKGROUND_PARAMETERS || (role != THETA && role != PHI) || plan->varied[variable].is_log)
        return false;
    const FitRange theta = bounds_of(plan, parameter - role + THETA), phi = bounds_of(plan, parameter - role + PHI);
    return (role == THETA ? spans(theta, PI) : spans(phi, 2 * PI)) || (spans(theta, PI) && spans(phi, PI)) ||
           (holds_a_quadrant(theta) && spans(phi, 2 * PI));
}

/* Moves the angle by whole periods, and returns how far outside the range that still leaves it. */
static double bring_near(double *angle, double period, FitRange range)
{
    if (!range_allows(range, *angle))
        *angle -= period * round((*angle - (range.least + range.most) / 2) / period);
    return fabs(*angle - range_confine(range, *angle));
}

static void fold(const FitPlan *plan, double *values)
{
    for (size_t first = BACKGROUND_PARAMETERS; first < plan->parameter_count; first += STREAM_PARAMETERS) {
        const FitRange thetas = bounds_of(plan, first + THETA), phis = bounds_of(plan, first + PHI);
        double *own = values + first, theta = -own[THETA], phi = own[PHI] + PI;
        const double miss = bring_near(&own[THETA], PI, thetas) + bring_near(&own[PHI], 2 * PI, phis);
        if (range_width(thetas) > 0 && range_width(phis) > 0 &&
            bring_near(&theta, PI, thetas) + bring_near(&phi, 2 * PI, phis) < miss) {
            own[THETA] = theta;
            own[PHI] = phi;
        }
    }
}

const Symmetry stream_axis_symmetry = {carries_on, fold};
