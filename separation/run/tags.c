#include "separation/run/tags.h"

#include "common/base/array.h"
#include "common/base/log.h"
#include "separation/model/terms.h"

bool stripe_tags_add_counts(Result *result, size_t sets, size_t parameters, Status *status)
{
    return result_add_tag(result, "number_WUs", TAG_COUNT, &(double){(double)sets}, 1, status) &&
           result_add_tag(result, "number_params_per_WU", TAG_COUNT, &(double){(double)parameters}, 1, status);
}

static void explain_undefined(const Model *model, size_t star_count, StripeScore score, char *cause, size_t size)
{
    snprintf(cause, size, "%s",
             star_count == 0 ? "there are no stars"
             : !(score.integrals[0] > 0.0 && isfinite(score.integrals[0]))
                 ? "the background's integral is not a positive number; check the areas"
                 : "the model's density at some star is not a positive number");
    for (size_t j = model->stream_count; j > 0 && star_count > 0 && score.integrals[0] > 0.0; j--)
        if (fabs(model->streams[j - 1].sigma) <= THINNEST_STREAM)
            snprintf(cause, size, "stream %zu is no wider than %g kpc, so its integral counts as 0", j,
                     THINNEST_STREAM);
        else if (!(score.integrals[j] > 0.0))
            snprintf(cause, size, "stream %zu's integral is %g: it misses the area, or lies in a cut", j,
                     score.integrals[j]);
}

bool stripe_tags_add_score(Result *result, size_t set, const Model *model, size_t star_count, StripeScore score,
                           Status *status)
{
    const size_t streams = model->stream_count;
    const struct {
        const char *name;
        TagStyle style;
        const double *values;
        size_t count;
    } tags[] = {
        {"background_integral", TAG_SPACED, score.integrals, 1},
        {"stream_integral", TAG_LIST, score.integrals + 1, streams},
        {"background_likelihood", TAG_SPACED, score.likelihoods, 1},
        {"stream_only_likelihood", TAG_LIST, score.likelihoods + 1, streams},
        {"search_likelihood", TAG_SPACED, &score.likelihood, 1},
    };
    char text[128];
    if (score.likelihood == UNDEFINED_LIKELIHOOD) {
        explain_undefined(model, star_count, score, text, sizeof text);
        log_warning("set %zu scores -999 because %s", set, text);
    }
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        snprintf(text, sizeof text, "%s%.0zu", tags[i].name, set); /* with no digits asked for, 0 prints as nothing */
        if (!result_add_tag(result, text, tags[i].style, tags[i].values, tags[i].count, status))
            return false;
        digest_doubles(&result->state, tags[i].values, tags[i].count);
    }
    snprintf(text, sizeof text, "set %zu", set);
    return result_add_milestone(result, text, result->state, status);
}
