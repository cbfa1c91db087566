#include "nbody/score/scorer.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "nbody/score/binning/binner.h"

struct Scorer {
    ScorerSetup setup;
    size_t body_count;
    Comparison comparison; /* only with data */
    Binner *binner;
    Emd *emd;
};

Scorer *scorer_new(const ScorerSetup *setup, const Bodies *bodies, Status *status)
{
    Scorer *scorer = array_new(1, sizeof *scorer, "scorer", status);
    if (!scorer)
        return NULL;
    scorer->setup = *setup;
    scorer->body_count = bodies->count;
    if (setup->data)
        scorer->comparison = comparison_of_run(setup->data, &setup->settings, &scorer->setup.targets);

    const bool needs_emd = setup->data && setup->settings.method == SHAPE_EMD;
    if ((scorer->binner = binner_new(setup, bodies, status)) &&
        (!needs_emd || (scorer->emd = emd_new(histogram_size(setup->data), setup->isa, status))))
        return scorer;
    scorer_free(scorer);
    return NULL;
}

void scorer_free(Scorer *scorer)
{
    if (!scorer)
        return;
    binner_free(scorer->binner);
    emd_free(scorer->emd);
    free(scorer);
}

const Histogram *scorer_histogram(Scorer *scorer, const Body *bodies)
{
    return binner_run(scorer->binner, bodies, EVERY_COMPONENT);
}

Score scorer_score(Scorer *scorer, const Body *bodies)
{
    const Histogram *data = scorer->setup.data;
    const ScoreSettings *settings = &scorer->setup.settings;
    if (!data || data->lambda_bins != scorer->setup.params.lambda_bins)
        return (Score){.total = maths_canonical(NAN)};

    const Histogram *model = binner_run(scorer->binner, bodies, scorer->comparison.use);
    const double least_share = settings->rules >= RULES_1_95 ? 1e-2 : 1e-4; /* of all bodies, in the bins */
    if (settings->method == SHAPE_EMD && (double)model->total < least_share * (double)scorer->body_count)
        return (Score){.total = SCORE_WORST, .components[COMPONENT_SHAPE] = SCORE_WORST};

    Score score = compare_histograms(&scorer->comparison, model, scorer->emd);
    if (fabs(score.total) > SCORE_WORST)
        score.total = SCORE_WORST;
    else if (score.total == 0.0)
        score.total = SCORE_BEST;
    return score;
}
