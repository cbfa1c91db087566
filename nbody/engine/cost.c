#include "nbody/engine/cost.h"

#include "common/maths/maths.h"

StepCost step_cost(const Gravity *gravity, size_t count)
{
    /* Fitted to Plummer spheres, where 40,000 bodies have 580 terms each at theta = 1. */
    const double n = (double)count, pair_operations = 32.0, cell_operations = 60.0;
    const double terms = 70.0 * maths_log(1.0 + 0.1 * n) / (gravity->theta * gravity->theta);
    const bool direct = gravity->criterion == CRITERION_EXACT;
    const double each = direct || !(terms < n) ? n * pair_operations : terms * cell_operations;
    const double besides = 500.0; /* the tree, the field and the kicks, which are always in doubles */
    const double operations = n * (each + besides), double_rate = 2e10, single_rate = 7e10;
    if (direct || gravity->method != GRAVITY_FAST)
        return (StepCost){operations, operations / double_rate, 0.0};
    return (StepCost){operations, n * (each / single_rate + besides / double_rate), n * each / single_rate};
}
