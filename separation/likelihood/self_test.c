#include "separation/likelihood/self_test.h"

#include "common/base/array.h"
#include "separation/likelihood/scorer.h"
#include "separation/model/sky.h"

enum { WEDGE = 14, STARS = BLOCK + 37, STREAMS = 2 };

typedef struct {
    const char *name;
    Background background;
    bool modfit;
    uint64_t known[2]; /* for each Quadrature */
} Case;

static const Case cases[] = {
    {"the usual halo",
     {0.997, 0.58, 1.0, 1.0, 0.0, 0.0, 0.0, false},
     true,
     {0x5b44e27ca369c453UL, 0xff3cf1a743aa43adUL}},
    {"a general halo",
     {0.9, 0.7, 1.2, 0.8, 1e-9, -2e-8, 3e-7, false},
     false,
     {0x014bea638bee1504UL, 0xd8ba10bb7142abafUL}},
    {"the broken power law",
     {1.0, 0.6, 2.3, 3.4, 0.0, 0.0, 0.0, true},
     true,
     {0x7ec641e5be3d26daUL, 0x81989071d7cb7927UL}},
};

static bool check_case(const Case *known, Quadrature quadrature, const Catalogue *stars, Backend *backend,
                       Status *status)
{
    Area areas[] = {{{{16.0, 22.5, 30}, {150.0, 200.0, 40}, {-1.25, 1.25, 9}}},
                    {{{17.0, 21.0, 3}, {170.0, 171.0, 2}, {-0.5, 0.5, 1}}}};
    Stream streams[STREAMS] = {{-1.1, 186.5, 33.0, 1.3, 0.8, 4.4}, {-2.4, 165.0, 15.0, 2.1, -0.7, 0.3}};
    const Survey survey = {WEDGE, 10, known->modfit, areas, COUNT_OF(areas)};
    const Model model = {known->background, streams, STREAMS};
    StripeScorer *scorer =
        stripe_scorer_new(&(StripeScorerSetup){&survey, stars, &model, quadrature, 1.0}, backend, status);
    StripeScore score = {0};
    Digest digest = {0};
    const bool ran = scorer && stripe_scorer_evaluate(scorer, &model, (Pulse){0}, &score, status);
    if (ran) {
        digest_doubles(&digest, score.integrals, STREAMS + 1);
        digest_doubles(&digest, score.likelihoods, STREAMS + 1);
        digest_double(&digest, score.likelihood);
    }
    stripe_scorer_free(scorer);
    return ran && (digest.value == known->known[quadrature] ||
                   fail(status, "wrong answer for %s with %s quadrature: the likelihood is %.17g and the digest %s",
                        known->name, quadrature == QUADRATURE_DIRECT ? "direct" : "reduced", score.likelihood,
                        digest_format(digest).text));
}

bool separation_self_test(Backend *backend, Status *status)
{
    const Frame frame = sky_frame(WEDGE);
    Catalogue stars;
    if (!catalogue_new(&stars, STARS, status))
        return false;
    for (size_t i = 0; i < STARS; i++) {
        double l = 0.0, b = 0.0;
        sky_to_galactic(sky_from_survey(&frame, 150.0 + 50.0 * (double)i / (double)STARS, 0.2 * (double)(i % 11) - 1.0),
                        &l, &b);
        catalogue_set(&stars, i, l, b, 2.5 + 0.04 * (double)(i * 389 % STARS));
    }
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(cases); i++)
        ok = check_case(&cases[i], QUADRATURE_REDUCED, &stars, backend, status) &&
             check_case(&cases[i], QUADRATURE_DIRECT, &stars, backend, status);
    catalogue_free(&stars);
    return ok;
}
