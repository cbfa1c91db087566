#include "common/fit/idle.h"

typedef struct {
    bool same, changed;
} Evidence;

/* Two undefined scores show nothing. */
static void weigh(Evidence *evidence, double a, double b)
{
    evidence->same |= a == b;
    evidence->changed |= a != b && !(isnan(a) && isnan(b));
}

static void weigh_scan(const Search *search, size_t axis, Evidence *evidence)
{
    const FitPlan *plan = search->problem->plan;
    const size_t stride = axis + 1 < plan->scan_axes ? plan->scan[axis + 1].steps : 1;
    const double *scores = search->findings.scan_scores;

    for (size_t i = stride; i < plan_scan_size(plan); i++)
        if (i / stride % plan->scan[axis].steps > 0 &&
            plan_scan_value(plan, i, axis) != plan_scan_value(plan, i - stride, axis))
            weigh(evidence, scores[i - stride], scores[i]);
}

static bool differ_only_in(const History *history, const double *a, const double *b, size_t parameter)
{
    for (size_t i = ROW_VALUES; i < history->width; i++)
        if ((a[i] != b[i]) != (i == ROW_VALUES + parameter))
            return false;
    return true;
}

/* A smooth fit takes slopes, so it follows a point with at most two neighbours along each variable. */
static void weigh_fit(const Search *search, size_t parameter, Evidence *evidence)
{
    const History *history = &search->history;
    const size_t reach = 2 * search->problem->plan->space.count;

    for (size_t i = 0; i < history->count && !evidence->changed; i++)
        for (size_t k = i > reach ? i - reach : 0; k < i; k++)
            if (differ_only_in(history, history_row(history, k), history_row(history, i), parameter))
                weigh(evidence, history_row(history, k)[ROW_SCORE], history_row(history, i)[ROW_SCORE]);
}

bool idle_in_search(const Search *search, size_t parameter)
{
    const FitPlan *plan = search->problem->plan;
    Evidence evidence = {0};

    for (size_t axis = 0; axis < plan->scan_axes; axis++)
        if (plan->scan[axis].parameter == parameter)
            weigh_scan(search, axis, &evidence);
    for (size_t i = 0; i < plan->space.count && !search->problem->noisy; i++)
        if (plan->varied[i].parameter == parameter)
            weigh_fit(search, parameter, &evidence);
    return evidence.same && !evidence.changed;
}
