#include "nbody/run/match.h"

#include <string.h>

#include "common/base/log.h"
#include "nbody/report/report.h"
#include "nbody/run/inputs.h"
#include "nbody/score/warnings.h"
#include "nbody/simulation/tags.h"

/* MATCH_KINDS if there is none. */
static MatchKind kind_of(const NbodyOptions *options)
{
    MatchKind kind = 0;
    while (kind < MATCH_KINDS && !options->match[kind])
        kind++;
    return kind;
}

bool match_is_wanted(const NbodyOptions *options)
{
    return kind_of(options) < MATCH_KINDS;
}

static ComponentSet components_of_kind(MatchKind kind)
{
    static const char letters[MATCH_KINDS + 1] = "sSVDQA"; /* the flag of each kind */
    ComponentSet use = 0;
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++)
        if (score_components[c].match_flags && strchr(score_components[c].match_flags, letters[kind]))
            use |= 1U << c;
    return use;
}

static ComponentSet components_of_switches(const NbodyOptions *options)
{
    ComponentSet use = 0;
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++)
        for (size_t i = 0; i < MATCH_SWITCHES; i++)
            if (options->match_switches[i] && score_components[c].match_switch == MATCH_SWITCH_LETTERS[i])
                use |= 1U << c;
    return use;
}

bool match_check_flags(const NbodyOptions *options, Status *status)
{
    return options->match[MATCH_SHAPE] || !components_of_switches(options) ||
           fail(status, "-B, -U, -L and the other --match switches add to a comparison, so they need -s FILE");
}

static bool compare(Driver *driver, const Comparison *comparison, const Histogram *model, Score *score, Status *status)
{
    if (!score_compare(comparison, model, score, status))
        return false;
    score_warn_about_data(comparison);
    score_warn_about_model_grid(comparison->data, model);
    score_warn_about_empty_bins(comparison, model);
    if (score_lacks_momentum_error(comparison))
        log_warning("the data's LErr is missing or holds a 0, so the angular momentum's term is infinite");
    if (isnan(score->total))
        return fail(status, "the likelihood is undefined: %s", score_why_undefined(comparison, model));
    if (driver_report(driver))
        report_histograms(driver_report(driver), comparison, model, score);
    return true;
}

bool match_files(Driver *driver, const NbodyOptions *options, Status *status)
{
    const MatchKind kind = kind_of(options);
    const ComponentSet switched = components_of_switches(options);
    const Rules given = nbody_option_rules(options);
    const Rules rules = given != RULES_UNSTATED ? given : switched ? RULES_1_96 : RULES_1_93;
    Result *result = driver_result(driver);
    Histogram data = {0}, model = {0};
    Score score;

    if (!options->data)
        return fail(status, "comparing %s needs a data histogram: give -h FILE", options->match[kind]);
    for (MatchKind other = kind + 1; other < MATCH_KINDS; other++)
        if (options->match[other])
            log_warning("one comparison is made, of %s; the flag that names %s is ignored", options->match[kind],
                        options->match[other]);
    digest_integer(&result->inputs, kind);
    if (switched)
        digest_integer(&result->inputs, switched);
    rules_digest(&result->inputs, rules);

    bool ok = inputs_load_data(&data, options, &result->inputs, status) &&
              inputs_load_model(&model, options->match[kind], &result->inputs, status);
    if (ok && component_in_use(COMPONENT_MOMENTUM, switched) && !model.has_momentum) {
        log_warning("%s has no L, so its angular momentum is taken as 0", options->match[kind]);
        model.has_momentum = true;
    }
    if (ok) {
        const Comparison comparison = comparison_of_files(&data, &model, components_of_kind(kind) | switched, rules);
        ok = compare(driver, &comparison, &model, &score, status);
    }
    ok = tags_add_total(result, ok ? score.total : NAN, status) && ok;
    histogram_free(&data);
    histogram_free(&model);
    return ok;
}
