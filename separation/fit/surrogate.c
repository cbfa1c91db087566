#include "separation/fit/surrogate.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "separation/fit/cells.h"
#include "separation/model/terms.h"
#include "separation/quadrature/axis.h"

enum { STEPS_PER_BIN = 32, EXPOSURE_SAMPLES = 4, STARS_PER_BEAT = 4096 };

struct Sketch {
    const Model *like;
    const CellRoutines *routines;
    Frame frame;
    CellGrid grid;
    Cells counts;
    double star_count;
    Cells auxiliary; /* that term's prediction, which no search parameter changes */
    double auxiliary_total;
};

struct SketchPad {
    const Sketch *sketch;
    Model model;
    Term *terms, *held;
    Component *components;
    Cells *predictions;
    double *totals, *weights;
};

static const size_t cells_along[AXES] = {SKETCH_BINS, SKETCH_MUS, SKETCH_NUS};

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
                                   coordinate(survey, AXIS_MU, (double)mu + (i + 0.5) / EXPOSURE_SAMPLES),
                                   coordinate(survey, AXIS_NU, (double)nu + (k + 0.5) / EXPOSURE_SAMPLES));
    const double width = maths_cos(maths_radians(coordinate(survey, AXIS_NU, (double)nu + 0.5)));
    return width * seen / (EXPOSURE_SAMPLES * EXPOSURE_SAMPLES);
}

static void lay_lines(Sketch *sketch, const Survey *survey)
{
    CellGrid *grid = &sketch->grid;
    for (size_t line = 0; line < SKETCH_LINES; line++) {
        const size_t mu = line / SKETCH_NUS, nu = line % SKETCH_NUS;
        const Vec3 direction = sky_from_survey(&sketch->frame, coordinate(survey, AXIS_MU, (double)mu + 0.5),
                                               coordinate(survey, AXIS_NU, (double)nu + 0.5));
        grid->x[line] = direction.x;
        grid->y[line] = direction.y;
        grid->z[line] = direction.z;
        for (size_t bin = 0; bin < SKETCH_BINS; bin++)
            grid->exposure.at[bin][line] = exposure_of(survey, bin, mu, nu);
    }
}

/* Shells are evenly spaced in the magnitude that goes with the true distance. */
static void lay_shells(CellGrid *grid, double nearest, double depth)
{
    double total = 0.0;
    for (size_t shell = 0; shell < SKETCH_SHELLS; shell++)
        for (int i = 0; i < QUAD; i++)
            grid->distances[shell][i] = sky_distance(nearest + depth * ((double)shell + (i + 0.5) / QUAD));
    for (int i = 0; i < QUAD; i++)
        total += grid->sample_weights[i] = grid->distances[0][i] * grid->distances[0][i] * grid->distances[0][i];
    for (int i = 0; i < QUAD; i++)
        grid->sample_weights[i] /= total;
}

/* Sorts the true integral's nodes in distance into bins and shells. */
static void fill_transfer(Sketch *sketch, const Survey *survey, const Axis *axis)
{
    const Convolution *convolution = axis->convolution;
    const Background *background = &sketch->like->background;
    const Term auxiliary = {.kind = TERM_AUXILIARY, .shape = {background->a, background->b, background->c}};
    const double reach = -convolution->nodes[0].offset, nearest = coordinate(survey, AXIS_DISTANCE, 0.0) - reach;
    const double depth = (coordinate(survey, AXIS_DISTANCE, SKETCH_BINS) + reach - nearest) / SKETCH_SHELLS;
    CellGrid *grid = &sketch->grid;

    lay_shells(grid, nearest, depth);
    for (uint32_t bin = 0; bin < SKETCH_BINS; bin++) {
        double auxiliary_stars = 0.0;
        grid->first[bin] = SKETCH_SHELLS;
        for (uint32_t k = 0; k < convolution->count; k++) {
            double distances[STEPS_PER_BIN + AXIS_SLACK], weights[STEPS_PER_BIN + AXIS_SLACK];
            axis_read(axis, &(Run){k, bin * STEPS_PER_BIN, STEPS_PER_BIN}, 1, distances, weights);
            for (size_t i = 0; i < STEPS_PER_BIN; i++) {
                const double magnitude = sky_magnitude(distances[i]);
                const size_t shell = (size_t)fmin(SKETCH_SHELLS - 1, fmax(0.0, (magnitude - nearest) / depth));
                grid->transfer[bin][shell] += weights[i];
                grid->first[bin] = size_min(grid->first[bin], shell);
                grid->end[bin] = size_max(grid->end[bin], shell + 1);
                auxiliary_stars +=
                    weights[i] * auxiliary_density(&auxiliary, magnitude + 2.0 * convolution->nodes[k].offset);
            }
        }
        for (size_t line = 0; line < SKETCH_LINES; line++)
            sketch->auxiliary_total += sketch->auxiliary.at[bin][line] = auxiliary_stars * grid->exposure.at[bin][line];
    }
}

/* Stars outside the footprint are left out, since no cell could account for them. */
static void count_star(Sketch *sketch, const Survey *survey, const Catalogue *stars, size_t star)
{
    double place[AXES];
    size_t cell[AXES];

    catalogue_locate(stars, star, survey, &sketch->frame, place);
    for (int axis = 0; axis < AXES; axis++) {
        const double low = coordinate(survey, axis, 0.0),
                     at = (place[axis] - low) / (coordinate(survey, axis, 1.0) - low);
        if (!(at >= 0.0 && at < (double)cells_along[axis]))
            return;
        cell[axis] = (size_t)at;
    }
    const size_t line = cell[AXIS_MU] * SKETCH_NUS + cell[AXIS_NU];
    if (sketch->grid.exposure.at[cell[AXIS_DISTANCE]][line] > 0.0) {
        sketch->counts.at[cell[AXIS_DISTANCE]][line]++;
        sketch->star_count++;
    }
}

Sketch *sketch_new(const Survey *survey, const Catalogue *stars, const Model *like, Isa isa, Pulse pulse,
                   Status *status)
{
    const Range magnitudes = {coordinate(survey, AXIS_DISTANCE, 0.0), coordinate(survey, AXIS_DISTANCE, SKETCH_BINS),
                              SKETCH_BINS * STEPS_PER_BIN};
    Convolution convolution;
    Axis axis = {0};

    convolution_init(&convolution, survey->convolve, survey->modfit);
    Sketch *sketch = axis_init(&axis, AXIS_DISTANCE, magnitudes, &convolution, isa, status)
                         ? array_new(1, sizeof *sketch, "sketches", status)
                         : NULL;
    if (sketch) {
        sketch->like = like;
        sketch->routines = LANES_PICK(cell_routines, isa);
        sketch->frame = sky_frame(survey->wedge);
        lay_lines(sketch, survey);
        fill_transfer(sketch, survey, &axis);
    }
    axis_free(&axis);
    for (size_t star = 0; sketch && star < stars->count; star++) {
        if (star % STARS_PER_BEAT == 0 && !pulse_beat(pulse, status)) {
            sketch_free(sketch);
            return NULL;
        }
        count_star(sketch, survey, stars, star);
    }
    return sketch;
}

void sketch_free(Sketch *sketch)
{
    free(sketch);
}

SketchPad *sketch_pad_new(const Sketch *sketch, Status *status)
{
    const size_t terms = term_count(sketch->like), streams = sketch->like->stream_count;
    SketchPad *pad = array_new(1, sizeof *pad, "sketches", status);
    if (!pad)
        return NULL;
    *pad = (SketchPad){.sketch = sketch, .model = *sketch->like};
    if (!(pad->model.streams = array_new(streams, sizeof(Stream), "streams", status)) ||
        !(pad->components = array_new(streams + 1, sizeof(Component), "streams", status)) ||
        !(pad->terms = array_new(terms, sizeof(Term), "terms", status)) ||
        !(pad->held = array_new(terms, sizeof(Term), "terms", status)) ||
        !(pad->predictions = array_new(terms, sizeof(Cells), "terms", status)) ||
        !(pad->totals = array_new(terms, sizeof(double), "terms", status)) ||
        !(pad->weights = array_new(terms, sizeof(double), "terms", status))) {
        sketch_pad_free(pad);
        return NULL;
    }
    pad->predictions[SLOT_AUXILIARY] = sketch->auxiliary;
    pad->totals[SLOT_AUXILIARY] = sketch->auxiliary_total;
    return pad;
}

void sketch_pad_free(SketchPad *pad)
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

static void predict_changed_terms(SketchPad *pad)
{
    const Sketch *sketch = pad->sketch;
    model_terms(&pad->model, &sketch->frame, pad->terms);
    for (size_t t = 0; t < term_count(&pad->model); t++) {
        if (t == SLOT_AUXILIARY || term_equal(&pad->terms[t], &pad->held[t]))
            continue;
        pad->totals[t] = sketch->routines->predict(&sketch->grid, &pad->terms[t], &pad->predictions[t]);
        pad->held[t] = pad->terms[t];
    }
}

double sketch_score(SketchPad *pad, const double *values)
{
    const Sketch *sketch = pad->sketch;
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
    return LOG10_E * sketch->routines->compare(&sketch->counts, pad->predictions, pad->weights, terms) /
           sketch->star_count;
}
