#include "separation/fit/surrogate.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "separation/fit/cells.h"
#include "separation/model/terms.h"
#include "separation/quadrature/axis.h"

enum { STEPS_PER_BIN = 32, EXPOSURE_SAMPLES = 4, STARS_PER_BEAT = 4096 };

struct Surrogate {
    const Model *like;
    const CellRoutines *routines;
    Frame frame;
    CellMesh mesh;
    Cells counts;
    double star_count;
    Cells auxiliary; /* that term's prediction, which no search parameter changes */
    double auxiliary_total;
};

struct SurrogatePad {
    const Surrogate *surrogate;
    Model model;
    Term *terms, *held;
    MixturePart *components;
    Cells *predictions;
    double *totals, *weights;
};

static const size_t cells_along[AXES] = {SURROGATE_BINS, SURROGATE_MUS, SURROGATE_NUS};

/* The footprint's coordinate at a place that is counted in cells. */
static double coordinate(const Survey *survey, int axis, double place)
{
    const Range range = survey->areas[0].ranges[axis];
    return real_min(range.min, range.max) + fabs(range.max - range.min) * place / (double)cells_along[axis];
}

static double exposure_of(const Survey *survey, size_t bin, size_t mu, size_t nu)
{
    int seen = 0;
    for (int i = 0; i < EXPOSURE_SAMPLES; i++)
        for (int k = 0; k < EXPOSURE_SAMPLES; k++)
            seen += !survey_is_cut(survey, coordinate(survey, AXIS_DISTANCE, (double)bin + 0.5),
                                   coordinate(survey, AXIS_MU, (double)mu + (i + 0.5) / (double)EXPOSURE_SAMPLES),
                                   coordinate(survey, AXIS_NU, (double)nu + (k + 0.5) / (double)EXPOSURE_SAMPLES));
    const double width = maths_cos(maths_radians(coordinate(survey, AXIS_NU, (double)nu + 0.5)));
    return width * seen / (EXPOSURE_SAMPLES * EXPOSURE_SAMPLES);
}

static void lay_lines(Surrogate *surrogate, const Survey *survey)
{
    CellMesh *mesh = &surrogate->mesh;
    for (size_t line = 0; line < SURROGATE_LINES; line++) {
        const size_t mu = line / SURROGATE_NUS, nu = line % SURROGATE_NUS;
        const Vec3 direction = sky_from_survey(&surrogate->frame, coordinate(survey, AXIS_MU, (double)mu + 0.5),
                                               coordinate(survey, AXIS_NU, (double)nu + 0.5));
        mesh->x[line] = direction.x;
        mesh->y[line] = direction.y;
        mesh->z[line] = direction.z;
        for (size_t bin = 0; bin < SURROGATE_BINS; bin++)
            mesh->exposure.at[bin][line] = exposure_of(survey, bin, mu, nu);
    }
}

/* Shells are evenly spaced in the magnitude that goes with the true distance. */
static void lay_shells(CellMesh *mesh, double nearest, double depth)
{
    double total = 0.0;
    for (size_t shell = 0; shell < SURROGATE_SHELLS; shell++)
        for (int i = 0; i < QUAD; i++)
            mesh->distances[shell][i] = sky_distance(nearest + depth * ((double)shell + (i + 0.5) / QUAD));
    for (int i = 0; i < QUAD; i++)
        total += mesh->sample_weights[i] = mesh->distances[0][i] * mesh->distances[0][i] * mesh->distances[0][i];
    for (int i = 0; i < QUAD; i++)
        mesh->sample_weights[i] /= total;
}

/* Sorts the true integral's nodes in distance into bins and shells. */
static void fill_transfer(Surrogate *surrogate, const Survey *survey, const Axis *axis)
{
    const Convolution *convolution = axis->convolution;
    const Background *background = &surrogate->like->background;
    const Term auxiliary = {.kind = TERM_AUXILIARY, .shape = {background->a, background->b, background->c}};
    const double reach = -convolution->nodes[0].offset, nearest = coordinate(survey, AXIS_DISTANCE, 0.0) - reach;
    const double depth =
        (coordinate(survey, AXIS_DISTANCE, SURROGATE_BINS) + reach - nearest) / (double)SURROGATE_SHELLS;
    CellMesh *mesh = &surrogate->mesh;

    lay_shells(mesh, nearest, depth);
    for (uint32_t bin = 0; bin < SURROGATE_BINS; bin++) {
        double auxiliary_stars = 0.0;
        mesh->first[bin] = SURROGATE_SHELLS;
        for (uint32_t k = 0; k < convolution->count; k++) {
            double distances[STEPS_PER_BIN + AXIS_SLACK], weights[STEPS_PER_BIN + AXIS_SLACK];
            axis_read(axis, &(NodeRun){k, bin * STEPS_PER_BIN, STEPS_PER_BIN}, 1, distances, weights);
            for (size_t i = 0; i < STEPS_PER_BIN; i++) {
                const double magnitude = sky_magnitude(distances[i]);
                const size_t shell = (size_t)fmin(SURROGATE_SHELLS - 1, fmax(0.0, (magnitude - nearest) / depth));
                mesh->transfer[bin][shell] += weights[i];
                mesh->first[bin] = size_min(mesh->first[bin], shell);
                mesh->end[bin] = size_max(mesh->end[bin], shell + 1);
                auxiliary_stars +=
                    weights[i] * auxiliary_density(&auxiliary, magnitude + 2.0 * convolution->nodes[k].offset);
            }
        }
        for (size_t line = 0; line < SURROGATE_LINES; line++)
            surrogate->auxiliary_total += surrogate->auxiliary.at[bin][line] =
                auxiliary_stars * mesh->exposure.at[bin][line];
    }
}

/* Stars outside the footprint are left out, since no cell could account for them. */
static void count_star(Surrogate *surrogate, const Survey *survey, const Catalogue *stars, size_t star)
{
    double place[AXES];
    size_t cell[AXES];

    catalogue_locate(stars, star, survey, &surrogate->frame, place);
    for (int axis = 0; axis < AXES; axis++) {
        const double low = coordinate(survey, axis, 0.0),
                     at = (place[axis] - low) / (coordinate(survey, axis, 1.0) - low);
        if (!(at >= 0.0 && at < (double)cells_along[axis]))
            return;
        cell[axis] = (size_t)at;
    }
    const size_t line = cell[AXIS_MU] * SURROGATE_NUS + cell[AXIS_NU];
    if (surrogate->mesh.exposure.at[cell[AXIS_DISTANCE]][line] > 0.0) {
        surrogate->counts.at[cell[AXIS_DISTANCE]][line]++;
        surrogate->star_count++;
    }
}

Surrogate *surrogate_new(const Survey *survey, const Catalogue *stars, const Model *like, Isa isa, Pulse pulse,
                         Status *status)
{
    const Range magnitudes = {coordinate(survey, AXIS_DISTANCE, 0.0), coordinate(survey, AXIS_DISTANCE, SURROGATE_BINS),
                              SURROGATE_BINS * STEPS_PER_BIN};
    Convolution convolution;
    Axis axis = {0};

    convolution_init(&convolution, survey->convolve, survey->modfit);
    Surrogate *surrogate = axis_init(&axis, AXIS_DISTANCE, magnitudes, &convolution, isa, status)
                               ? array_new(1, sizeof *surrogate, "sketches", status)
                               : NULL;
    if (surrogate) {
        surrogate->like = like;
        surrogate->routines = LANES_PICK(cell_routines, isa);
        surrogate->frame = sky_frame(survey->wedge);
        lay_lines(surrogate, survey);
        fill_transfer(surrogate, survey, &axis);
    }
    axis_free(&axis);
    for (size_t star = 0; surrogate && star < stars->count; star++) {
        if (star % STARS_PER_BEAT == 0 && !pulse_beat(pulse, status)) {
            surrogate_free(surrogate);
            return NULL;
        }
        count_star(surrogate, survey, stars, star);
    }
    return surrogate;
}

void surrogate_free(Surrogate *surrogate)
{
    free(surrogate);
}

SurrogatePad *surrogate_pad_new(const Surrogate *surrogate, Status *status)
{
    const size_t terms = term_count(surrogate->like), streams = surrogate->like->stream_count;
    SurrogatePad *pad = array_new(1, sizeof *pad, "sketches", status);
    if (!pad)
        return NULL;
    *pad = (SurrogatePad){.surrogate = surrogate, .model = *surrogate->like};
    if (!(pad->model.streams = array_new(streams, sizeof(Stream), "streams", status)) ||
        !(pad->components = array_new(streams + 1, sizeof(MixturePart), "streams", status)) ||
        !(pad->terms = array_new(terms, sizeof(Term), "terms", status)) ||
        !(pad->held = array_new(terms, sizeof(Term), "terms", status)) ||
        !(pad->predictions = array_new(terms, sizeof(Cells), "terms", status)) ||
        !(pad->totals = array_new(terms, sizeof(double), "terms", status)) ||
        !(pad->weights = array_new(terms, sizeof(double), "terms", status))) {
        surrogate_pad_free(pad);
        return NULL;
    }
    pad->predictions[SLOT_AUXILIARY] = surrogate->auxiliary;
    pad->totals[SLOT_AUXILIARY] = surrogate->auxiliary_total;
    return pad;
}

void surrogate_pad_free(SurrogatePad *pad)
{
    if (!pad)
        return;
    model_free(&pad->model);
    free(pad->components);
    free(pad->terms);
    free(pad->held);
    free(pad->predictions);
    free(pad->totals);
    free(pad->weights);
    free(pad);
}

static void predict_changed_terms(SurrogatePad *pad)
{
    const Surrogate *surrogate = pad->surrogate;
    model_terms(&pad->model, &surrogate->frame, pad->terms);
    for (size_t t = 0; t < term_count(&pad->model); t++) {
        if (t == SLOT_AUXILIARY || term_equal(&pad->terms[t], &pad->held[t]))
            continue;
        pad->totals[t] = surrogate->routines->predict(&surrogate->mesh, &pad->terms[t], &pad->predictions[t]);
        pad->held[t] = pad->terms[t];
    }
}

double surrogate_score(SurrogatePad *pad, const double *values)
{
    const Surrogate *surrogate = pad->surrogate;
    const size_t terms = term_count(&pad->model);
    double background = 0.0;

    model_set_parameters(&pad->model, values);
    predict_changed_terms(pad);
    const Mixture mixture = model_mixture(&pad->model, pad->components);
    for (size_t t = 0; t < BACKGROUND_TERMS; t++)
        background += mixture.shares[t] * pad->totals[t];
    for (size_t t = 0; t < terms; t++) {
        if (t >= BACKGROUND_TERMS)
            pad->weights[t] = pad->components[t - BACKGROUND_TERMS + 1].weight / pad->totals[t];
        else
            pad->weights[t] = pad->terms[t].kind == TERM_NONE ? 0.0 : mixture.shares[t] / background;
        pad->weights[t] /= mixture.total_weight;
        if (!isfinite(pad->weights[t]))
            return NAN;
    }
    return LOG10_E * surrogate->routines->compare(&surrogate->counts, pad->predictions, pad->weights, terms) /
           surrogate->star_count;
}
