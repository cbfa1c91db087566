/* A score as the tags that a server reads. */
#ifndef SEPARATION_RUN_TAGS_H
#define SEPARATION_RUN_TAGS_H

#include "common/result/result.h"
#include "separation/likelihood/scorer.h"

bool stripe_tags_add_counts(Result *result, size_t sets, size_t parameters, Status *status);

/* Also adds the score to the result's state, with a milestone, and warns with the cause if it is undefined. */
bool stripe_tags_add_score(Result *result, size_t set, const Model *model, size_t star_count, StripeScore score,
                           Status *status);

#endif
