#include "separation/likelihood/scorer.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/system.h"
#include "common/maths/maths.h"
#include "separation/engine/engine.h"
#include "separation/model/terms.h"

#define SECONDS_PER_SAMPLE 0.9e-9 /* of one term; those with a power in them take longer */
#define POWER_COST 6.0
#define REDUCED_SAMPLES 4e6 /* for a term over an area, typically */
#define JUMP_SHARE 0.02     /* of the raw samples lie so near the broken power law's jump that all are needed */
#define FIXED_BYTES 32e6

/* A term's integral over the footprint less the cuts. */
typedef struct {
    Term term;
    double value;
    bool known;
} Integral;

struct StripeScorer {
    const Survey *survey;
    const Catalogue *stars;
    Quadrature quadrature;
    Profile *profile;
    Shape shape;
    Integrator *integrator;
    StripeEngine *engine;

    Term *terms;
    Integral *integrals;
    bool *too_thin; /* for each term */
    MixturePart *components;
    Mixture mixture;

    /* The integrals come term by term and area by area, and then the stars. */
    size_t term, area;
    double partial; /* the term's integral over the areas before */
    IntegralState state;
    bool integrating; /* the integrator has been started from `state` */
    double fraction;  /* of that integral; it waits while another pass catches up */
    size_t next_star;
    Sum *totals;
    bool done;

    double *values; /* the score's two arrays */
    double likelihood;
};

static double integral_samples(const Survey *survey, Quadrature quadrature, TermKind kind, const Area *area)
{
    const double raw = area_samples(survey, area);
    if (kind == TERM_NONE || kind == TERM_AUXILIARY)
        return 0.0;
    if (quadrature == QUADRATURE_DIRECT)
        return raw;
    return real_min(raw, REDUCED_SAMPLES + (kind == TERM_BROKEN ? JUMP_SHARE * raw : 0.0));
}

static double sample_seconds(TermKind kind)
{
    return SECONDS_PER_SAMPLE * (kind == TERM_HALO || kind == TERM_BROKEN ? POWER_COST : 1.0);
}

StripeScorerCost stripe_scorer_cost(const StripeScorerSetup *setup)
{
    const Survey *survey = setup->survey;
    const Model *model = setup->like;
    const struct {
        TermKind kind;
        double times;
    } rows[] = {
        {halo_kind(&model->background), setup->models},
        {TERM_DISK, !model->background.broken}, /* it is the same in every model */
        {TERM_STREAM, setup->models * (double)model->stream_count},
    };
    StripeScorerCost cost = {.bytes =
                                 FIXED_BYTES + (double)stripe_engine_bytes(term_count(model), setup->stars->count)};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        double samples = rows[i].times * (double)setup->stars->count * survey->convolve;
        for (size_t area = 0; area < survey->area_count; area++)
            samples += rows[i].times * integral_samples(survey, setup->quadrature, rows[i].kind, &survey->areas[area]);
        cost.cpu_seconds += samples * sample_seconds(rows[i].kind);
    }
    return cost;
}

static bool set_up(StripeScorer *scorer, const StripeScorerSetup *setup, Backend *backend, Status *status)
{
    const size_t terms = term_count(setup->like), components = setup->like->stream_count + 1;
    scorer->terms = array_new(terms, sizeof(Term), "terms", status);
    scorer->integrals = array_new(terms, sizeof(Integral), "terms", status);
    scorer->too_thin = array_new(terms, sizeof(bool), "terms", status);
    scorer->components = array_new(components, sizeof(MixturePart), "components", status);
    scorer->totals = array_new(components + 1, sizeof(Sum), "components", status);
    scorer->values = array_new(2 * components, sizeof(double), "components", status);
    scorer->integrator =
        integrator_new(setup->survey, setup->quadrature, backend_isa(backend), backend_pool(backend), status);
    if (!scorer->terms || !scorer->integrals || !scorer->too_thin || !scorer->components || !scorer->totals ||
        !scorer->values || !scorer->integrator)
        return false;
    const BackendJob job = {.cpu_seconds = stripe_scorer_cost(setup).cpu_seconds,
                            .launches = setup->models * 8.0 * (double)(terms * setup->survey->area_count)};
    scorer->engine = stripe_engine_new(&scorer->shape, setup->stars, job, backend, status);
    return scorer->engine != NULL;
}

StripeScorer *stripe_scorer_new(const StripeScorerSetup *setup, Backend *backend, Status *status)
{
    StripeScorer *scorer = array_new(1, sizeof *scorer, "scorers", status);
    if (!scorer)
        return NULL;
    *scorer = (StripeScorer){.survey = setup->survey,
                             .stars = setup->stars,
                             .quadrature = setup->quadrature,
                             .profile = backend_profile(backend),
                             .done = true};
    shape_init(&scorer->shape, setup->survey, setup->like);
    if (!set_up(scorer, setup, backend, status)) {
        stripe_scorer_free(scorer);
        return NULL;
    }
    return scorer;
}

void stripe_scorer_free(StripeScorer *scorer)
{
    if (!scorer)
        return;
    stripe_engine_free(scorer->engine);
    integrator_free(scorer->integrator);
    free(scorer->terms);
    free(scorer->integrals);
    free(scorer->too_thin);
    free(scorer->components);
    free(scorer->totals);
    free(scorer->values);
    free(scorer);
}

static void begin_area(StripeScorer *scorer, size_t area)
{
    scorer->area = area;
    scorer->state = (IntegralState){0};
    scorer->integrating = false;
    scorer->fraction = 0.0;
}

static void begin_term(StripeScorer *scorer, size_t term)
{
    scorer->term = term;
    scorer->partial = 0.0;
    begin_area(scorer, 0);
    scorer->next_star = 0;
}

bool stripe_scorer_begin(StripeScorer *scorer, const Model *model, Status *status)
{
    if (!model_check(model, NULL, status))
        return false;
    if (model->stream_count != scorer->shape.stream_count || halo_kind(&model->background) != scorer->shape.halo)
        return fail(status, "the model's number of streams or kind of halo is not the one that was prepared for");
    model_terms(model, &scorer->shape.frame, scorer->terms);
    scorer->mixture = model_mixture(model, scorer->components);
    for (size_t j = 0; j < model->stream_count; j++)
        scorer->too_thin[BACKGROUND_TERMS + j] = fabs(model->streams[j].sigma) <= THINNEST_STREAM;
    scorer->done = false;
    begin_term(scorer, 0);
    return true;
}

static bool needs_integral(const StripeScorer *scorer, size_t t)
{
    const Integral *integral = &scorer->integrals[t];
    return !scorer->too_thin[t] && !(integral->known && term_equal(&integral->term, &scorer->terms[t]));
}

static bool sum_batch(StripeScorer *scorer, Status *status)
{
    double mark = system_seconds();
    if (!scorer->integrating &&
        !integrator_start(scorer->integrator, &scorer->terms[scorer->term], scorer->area, scorer->state, status))
        return false;
    scorer->integrating = true;
    mark = profile_phase(scorer->profile, "rules", mark);
    if (integrator_is_done(scorer->integrator))
        return true;
    Batch *batch = integrator_next(scorer->integrator, stripe_engine_budget(scorer->engine), status);
    mark = profile_phase(scorer->profile, "planning", mark);
    if (!batch || !stripe_engine_sum_tiles(scorer->engine, batch, status))
        return false;
    profile_phase(scorer->profile, "integrals", mark);
    return integrator_accept(scorer->integrator, status);
}

static bool advance_integral(StripeScorer *scorer, Status *status)
{
    if (!sum_batch(scorer, status))
        return false;
    scorer->state = integrator_state(scorer->integrator);
    scorer->fraction = real_max(scorer->fraction, integrator_progress(scorer->integrator));
    if (!integrator_is_done(scorer->integrator))
        return true;
    const double value = sum_value(scorer->state.sum);
    scorer->partial += scorer->area == 0 ? value : -value;
    begin_area(scorer, scorer->area + 1);
    if (scorer->area == scorer->survey->area_count) {
        scorer->integrals[scorer->term] = (Integral){scorer->terms[scorer->term], scorer->partial, true};
        begin_term(scorer, scorer->term + 1);
    }
    return true;
}

static void begin_stars(StripeScorer *scorer)
{
    double background = 0.0;
    for (size_t t = 0; t < BACKGROUND_TERMS; t++)
        background += scorer->mixture.shares[t] * scorer->integrals[t].value;
    scorer->components[0].integral = background;
    for (size_t t = BACKGROUND_TERMS; t < shape_term_count(&scorer->shape); t++)
        scorer->components[t - BACKGROUND_TERMS + 1].integral = scorer->too_thin[t] ? 0.0 : scorer->integrals[t].value;
    memset(scorer->totals, 0, shape_score_count(&scorer->shape) * sizeof(Sum));
}

static void finish(StripeScorer *scorer)
{
    const size_t count = scorer->shape.stream_count + 1;
    const double stars = (double)scorer->stars->count;
    scorer->likelihood = sum_value(scorer->totals[count]) / stars;
    bool defined = isfinite(scorer->likelihood);
    for (size_t j = 0; j < count; j++) {
        scorer->values[j] = maths_canonical(scorer->components[j].integral);
        scorer->values[count + j] = maths_canonical(sum_value(scorer->totals[j]) / stars);
        defined = defined && isfinite(scorer->values[j]) && isfinite(scorer->values[count + j]);
    }
    if (!defined)
        scorer->likelihood = UNDEFINED_LIKELIHOOD;
    scorer->done = true;
}

static bool advance_stars(StripeScorer *scorer, Status *status)
{
    const double mark = system_seconds();
    const Prediction prediction = {scorer->terms, scorer->mixture, scorer->components};
    if (scorer->next_star == 0)
        begin_stars(scorer);
    if (!stripe_engine_score_stars(scorer->engine, &prediction, &scorer->next_star, scorer->totals, status))
        return false;
    profile_phase(scorer->profile, "stars", mark);
    if (scorer->next_star == scorer->stars->count)
        finish(scorer);
    return true;
}

bool stripe_scorer_advance(StripeScorer *scorer, Status *status)
{
    const size_t terms = shape_term_count(&scorer->shape);
    while (scorer->term < terms && !needs_integral(scorer, scorer->term))
        begin_term(scorer, scorer->term + 1);
    if (scorer->term < terms ? advance_integral(scorer, status) : advance_stars(scorer, status))
        return true;
    if (status->kind != ERROR_TAINTED)
        return false;
    /* The checkpoint may hold tainted integrals too, so the model starts again here and not from there. */
    *status = (Status){0};
    memset(scorer->integrals, 0, terms * sizeof(Integral));
    begin_term(scorer, 0);
    return true;
}

bool stripe_scorer_is_done(const StripeScorer *scorer)
{
    return scorer->done;
}

double stripe_scorer_progress(const StripeScorer *scorer)
{
    const Survey *survey = scorer->survey;
    double done = 0.0, all = 0.0;
    for (size_t t = 0; t < shape_term_count(&scorer->shape); t++) {
        const TermKind kind = (TermKind)scorer->terms[t].kind;
        const double star_seconds = sample_seconds(kind) * survey->convolve;
        done += star_seconds * (double)scorer->next_star;
        all += star_seconds * (double)scorer->stars->count;
        for (size_t area = 0; area < survey->area_count; area++) {
            const double seconds =
                sample_seconds(kind) * integral_samples(survey, scorer->quadrature, kind, &survey->areas[area]);
            all += seconds;
            if (t < scorer->term || (t == scorer->term && area < scorer->area))
                done += seconds;
            else if (t == scorer->term && area == scorer->area)
                done += seconds * scorer->fraction;
        }
    }
    return done / all;
}

StripeScore stripe_scorer_score(const StripeScorer *scorer)
{
    return (StripeScore){scorer->values, scorer->values + scorer->shape.stream_count + 1, scorer->likelihood};
}

bool stripe_scorer_evaluate(StripeScorer *scorer, const Model *model, Pulse pulse, StripeScore *score, Status *status)
{
    if (!stripe_scorer_begin(scorer, model, status))
        return false;
    while (!scorer->done)
        if (!pulse_beat(pulse, status) || !stripe_scorer_advance(scorer, status))
            return false;
    *score = stripe_scorer_score(scorer);
    return true;
}

void stripe_scorer_checkpoint(StripeScorer *scorer, Checkpoint *checkpoint)
{
    checkpoint_size(checkpoint, "terms done", &scorer->term, shape_term_count(&scorer->shape));
    checkpoint_strided(checkpoint, "their integrals", &scorer->integrals->value, 1, scorer->term, sizeof(Integral));
    checkpoint_size(checkpoint, "areas done", &scorer->area, scorer->survey->area_count - 1);
    checkpoint_double(checkpoint, "their integral", &scorer->partial);
    checkpoint_integer(checkpoint, "tiles done", &scorer->state.tiles);
    checkpoint_double(checkpoint, "their sum", &scorer->state.sum.leading);
    checkpoint_double(checkpoint, "its compensation", &scorer->state.sum.lost);
    checkpoint_double(checkpoint, "threshold", &scorer->state.log_threshold);
    checkpoint_double(checkpoint, "progress", &scorer->fraction);
    if (!checkpoint_is_reading(checkpoint))
        return;
    if (!(fabs(scorer->state.log_threshold) < 1e4 && scorer->fraction >= 0.0 && scorer->fraction < 2.0))
        checkpoint_reject(checkpoint, "its threshold or progress is out of range");
    for (size_t t = 0; t < scorer->term; t++) {
        scorer->integrals[t].term = scorer->terms[t];
        scorer->integrals[t].known = !scorer->too_thin[t];
    }
}
