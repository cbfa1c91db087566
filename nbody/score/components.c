#include "nbody/score/components.h"

#include <assert.h>
#include <string.h>

#include "common/base/array.h"

#define DISPERSION_OF(name) .statistic = STATISTIC_DISPERSION, .quantity = QUANTITY_##name
#define AVERAGE_OF(name) .statistic = STATISTIC_AVERAGE, .quantity = QUANTITY_##name
#define CLIPPED_BY(cut, correction) .cut_key = (cut), .correction_key = (correction)

/* clang-format off */
const ScoreComponentKind score_components[] = {
    {.tag = "search_likelihood_EMD", .title = "Shape of the counts", .key = "useEMD", .on = true, .match_flags = "sSVDQA",
     .column = {COLUMN_FRACTION, "fraction", "Share of stars", ""}},
    {.tag = "search_likelihood_Mass", .title = "Mass", .key = "useMass", .on = true, .match_flags = "sSVDQA"},
    {.tag = "search_likelihood_Beta", .key = "useBetaDisp", .on = true,
     DISPERSION_OF(BETA), CLIPPED_BY("BetaSigma", "BetaCorrect"), .match_flags = "SDA", .match_switch = 'S',
     .column = {1, "beta_dispersion", "β dispersion", "deg"}, .smoothed = true},
    {.tag = "search_likelihood_Vel", .key = "useVelDisp",
     DISPERSION_OF(VLOS), CLIPPED_BY("VelSigma", "VelCorrect"), .match_flags = "VDA", .match_switch = 'V',
     .column = {2, "vlos_dispersion", "Line-of-sight dispersion", "kpc/Gyr"}},
    {.tag = "search_likelihood_BetaAvg", .key = "useBetaComp",
     AVERAGE_OF(BETA), CLIPPED_BY("BetaSigma", "BetaCorrect"), .match_flags = "QA", .match_switch = 'B',
     .column = {4, "beta_average", "Mean β", "deg"}},
    {.tag = "search_likelihood_VelAvg", .key = "useVlos",
     AVERAGE_OF(VLOS), CLIPPED_BY("VelSigma", "VelCorrect"), .match_flags = "QA", .match_switch = 'Q',
     .column = {3, "vlos", "Line-of-sight velocity", "kpc/Gyr"}},
    {.tag = "search_likelihood_Dist", .key = "useDist",
     AVERAGE_OF(DISTANCE), CLIPPED_BY("DistSigma", "DistCorrect"), .match_flags = "QA", .match_switch = 'D',
     .column = {5, "distance", "Distance", "kpc"}},
    {.tag = "search_likelihood_PM_dec", .key = "usePropMot",
     AVERAGE_OF(PM_DEC), CLIPPED_BY("PMSigma", "PMCorrect"), .match_flags = "A", .match_switch = 'U',
     .column = {6, "pm_dec", "Proper motion in δ", "mas/yr"}},
    {.tag = "search_likelihood_PM_ra", .key = "usePropMot",
     AVERAGE_OF(PM_RA), CLIPPED_BY("PMSigma", "PMCorrect"), .match_flags = "A", .match_switch = 'U',
     .column = {7, "pm_ra", "Proper motion in α cos δ", "mas/yr"}},
    {.tag = "search_likelihood_Momentum", .title = "Angular momentum", .key = "useMomentum",
     CLIPPED_BY("MomentumSigma", "MomentumCorrect"), .match_switch = 'L'},
};
/* clang-format on */

_Static_assert(COUNT_OF(score_components) == SCORE_COMPONENTS && SCORE_COMPONENTS <= 32, "each row has a bit in a set");

static bool is_key(const char *named, const char *key)
{
    return named && strcmp(named, key) == 0;
}

ScoreComponent component_of_key(const char *key)
{
    ScoreComponent c = 0;
    for (; !is_key(score_components[c].key, key) && !is_key(score_components[c].cut_key, key); c++)
        assert(c + 1 < SCORE_COMPONENTS);
    return c;
}

ScoreComponent component_of_column(unsigned column)
{
    ScoreComponent c = 0;
    for (; score_components[c].column.place != column; c++)
        assert(c + 1 < SCORE_COMPONENTS);
    return c;
}

unsigned components_columns(ComponentSet use)
{
    unsigned count = 0;
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++)
        if (component_in_use(c, use) && score_components[c].column.place >= count)
            count = score_components[c].column.place + 1;
    return count;
}
