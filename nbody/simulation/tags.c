#include "nbody/simulation/tags.h"

static bool add_penalty(Result *result, const char *name, double penalty, Status *status)
{
    const double value = -penalty;
    return result_add_tag(result, name, TAG_TIGHT, &value, 1, status);
}

bool tags_add_total(Result *result, double total, Status *status)
{
    return add_penalty(result, "search_likelihood", total, status);
}

bool tags_add_score(Result *result, const Score *score, ComponentSet use, Status *status)
{
    if (isnan(score->total))
        return tags_add_total(result, SCORE_WORST, status);

    bool ok = tags_add_total(result, score->total, status);
    for (ScoreComponent i = 0; i < SCORE_COMPONENTS && ok; i++)
        ok = !component_in_use(i, use) || add_penalty(result, score_components[i].tag, score->components[i], status);
    return ok;
}
