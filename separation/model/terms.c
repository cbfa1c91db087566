#include "separation/model/terms.h"

#include "common/maths/maths.h"
#include "separation/model/sky.h"

TermKind halo_kind(const Background *background)
{
    if (background->broken)
        return TERM_BROKEN;
    return background->inner_power == 1.0 && background->outer_power == 1.0 ? TERM_HERNQUIST : TERM_HALO;
}

/* One about the Galactic centre, with B = diag(across, across, up). */
static Term galactic_term(TermKind kind, double across, double up)
{
    return (Term){.kind = kind,
                  .rows = {{across, 0.0, 0.0}, {0.0, across, 0.0}, {0.0, 0.0, up}},
                  .sun = {-SUN_DISTANCE * across, 0.0, 0.0}};
}

static Term stream_term(const Stream *stream, const Frame *frame)
{
    const double cos_theta = maths_cos(stream->theta), sin_theta = maths_sin(stream->theta);
    const double cos_phi = maths_cos(stream->phi), sin_phi = maths_sin(stream->phi);
    const double scale = sqrt(0.5 * LOG2_E) / fabs(stream->sigma);
    const Vec3 to_sun = vec3_scale(-stream->r, sky_from_survey(frame, stream->mu, 0.0));

    /* Two directions across the axis. */
    Term term = {.kind = TERM_STREAM};
    term.rows[0] = vec3_scale(scale, vec3(cos_theta * cos_phi, cos_theta * sin_phi, -sin_theta));
    term.rows[1] = vec3_scale(scale, vec3(-sin_phi, cos_phi, 0.0));
    term.sun = vec3(vec3_dot(term.rows[0], to_sun), vec3_dot(term.rows[1], to_sun), 0.0);
    return term;
}

void model_terms(const Model *model, const Frame *frame, Term *terms)
{
    const Background *background = &model->background;
    Term *halo = &terms[SLOT_HALO];
    *halo = galactic_term(halo_kind(background), 1.0, 1.0 / fabs(background->q));
    halo->shape[0] = background->inner_power;
    halo->shape[1] =
        background->broken ? background->outer_power : 3.0 - background->inner_power + background->outer_power;

    terms[SLOT_DISK] = terms[SLOT_AUXILIARY] = (Term){.kind = TERM_NONE};
    if (!background->broken) {
        terms[SLOT_DISK] = galactic_term(TERM_DISK, DISK_RADIAL_FALLOFF * LOG2_E, 0.0);
        if (background->a != 0.0 || background->b != 0.0 || background->c != 0.0)
            terms[SLOT_AUXILIARY] =
                (Term){.kind = TERM_AUXILIARY, .shape = {background->a, background->b, background->c}};
    }
    for (size_t j = 0; j < model->stream_count; j++)
        terms[BACKGROUND_TERMS + j] = stream_term(&model->streams[j], frame);
}

Mixture model_mixture(const Model *model, MixturePart *components)
{
    const double f = model->background.broken ? 1.0 : model->background.halo_weight;
    Mixture mixture = {.shares = {[SLOT_HALO] = f, [SLOT_DISK] = 1.0 - f, [SLOT_AUXILIARY] = f}};
    for (size_t j = 0; j <= model->stream_count; j++) {
        components[j].weight = j == 0 ? 1.0 : maths_exp(model->streams[j - 1].epsilon);
        mixture.total_weight += components[j].weight;
    }
    return mixture;
}

bool term_equal(const Term *a, const Term *b)
{
    uint64_t first[sizeof *a / sizeof(uint64_t)], second[sizeof *b / sizeof(uint64_t)];
    memcpy(first, a, sizeof first);
    memcpy(second, b, sizeof second);
    return memcmp(first, second, sizeof first) == 0;
}
