/* Rejection sampling. With R the true distance and k a node of the convolution, a star's density is
 *     rho(R, mu, nu) R^2 cos nu  x  the node's weight without its R^3  x  the selection at r = R / ratio_k,
 * so boxes in (R, mu, nu) with the quadrature's bounds on rho make an envelope, however thin a stream is. */
#include "separation/likelihood/mock.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "common/maths/random.h"
#include "separation/model/sky.h"
#include "separation/model/terms.h"
#include "separation/quadrature/bounds.h"

#define CORE 0.01 /* kpc; the halo's cusp is flat within it */

enum { CELLS = 4096, ROUNDS = 200, SELECTION_SAMPLES = 1024, MOST_TRIALS = 1 << 24, TRIALS_PER_BEAT = 4096 };

typedef struct {
    double low[AXES], high[AXES]; /* kpc, and radians as the kernels count them */
    double peak;                  /* of the density */
    double mass, running_mass;    /* of the envelope: in this cell, and up to its end */
    uint32_t first_node, end_node;
    int longest;
} Cell;

typedef struct {
    Cell *cells; /* NULL until the component is first drawn from */
    size_t count, capacity;
} Envelope;

struct Mock {
    const Survey *survey;
    Frame frame;
    Convolution convolution;
    Random random;
    size_t component_count;
    Term *terms;
    MixturePart *components;
    Mixture mixture;
    Envelope *envelopes;
    double nearest, farthest;             /* nominal distances */
    double most_scale, least_steepness;   /* of the selection between them */
    double node_masses[MAX_CONVOLVE + 1]; /* the envelope's sum over the nodes before each */
};

static Range ascending(Range range)
{
    return (Range){real_min(range.min, range.max), real_max(range.min, range.max), range.steps};
}

static void bound_selection(Mock *mock)
{
    const Range magnitudes = ascending(mock->survey->areas[0].ranges[AXIS_DISTANCE]);
    mock->nearest = sky_distance(magnitudes.min);
    mock->farthest = sky_distance(magnitudes.max);
    mock->least_steepness = selection_at(mock->nearest, mock->survey->modfit).steepness;
    for (int i = 0; i <= SELECTION_SAMPLES; i++) {
        const double r =
            sky_distance(magnitudes.min + (magnitudes.max - magnitudes.min) * i / (double)SELECTION_SAMPLES);
        const Selection selection = selection_at(r, mock->survey->modfit);
        mock->most_scale = real_max(1.01 * selection.scale, mock->most_scale);
        mock->least_steepness = real_min(selection.steepness, mock->least_steepness);
    }
    for (uint32_t k = 0; k < mock->convolution.count; k++) {
        const MagnitudeNode *node = &mock->convolution.nodes[k];
        mock->node_masses[k + 1] = mock->node_masses[k] + node->weight / (node->ratio * node->ratio * node->ratio) *
                                                              falloff(node->spread * mock->least_steepness);
    }
}

Mock *mock_new(const Survey *survey, const Model *model, uint32_t seed, Status *status)
{
    Mock *mock = array_new(1, sizeof *mock, "samplers", status);
    if (!mock)
        return NULL;
    *mock = (Mock){.survey = survey, .frame = sky_frame(survey->wedge), .component_count = model->stream_count + 1};
    mock->terms = array_new(term_count(model), sizeof(Term), "terms", status);
    mock->components = array_new(mock->component_count, sizeof(MixturePart), "components", status);
    mock->envelopes = array_new(mock->component_count, sizeof(Envelope), "components", status);
    if (!mock->terms || !mock->components || !mock->envelopes) {
        mock_free(mock);
        return NULL;
    }
    convolution_init(&mock->convolution, survey->convolve, survey->modfit);
    random_start(&mock->random, seed);
    model_terms(model, &mock->frame, mock->terms);
    mock->mixture = model_mixture(model, mock->components);
    bound_selection(mock);
    return mock;
}

void mock_free(Mock *mock)
{
    if (!mock)
        return;
    for (size_t j = 0; mock->envelopes && j < mock->component_count; j++)
        free(mock->envelopes[j].cells);
    free(mock->envelopes);
    free(mock->components);
    free(mock->terms);
    free(mock);
}

/* MixturePart j's terms are those from here to where the next one's start. */
static size_t first_term(size_t j)
{
    return j == 0 ? 0 : BACKGROUND_TERMS + j - 1;
}

static double share_of(const Mock *mock, size_t t)
{
    return mock->terms[t].kind == TERM_NONE ? 0.0 : t < BACKGROUND_TERMS ? mock->mixture.shares[t] : 1.0;
}

static double auxiliary_peak(const Mock *mock, const Term *term)
{
    const double reach = mock->convolution.nodes[mock->convolution.count - 1].offset;
    const double low = sky_magnitude(mock->nearest) - reach, high = sky_magnitude(mock->farthest) + reach;
    const double vertex = term->shape[0] < 0.0 ? -0.5 * term->shape[1] / term->shape[0] : low;
    return real_max(real_max(0.0, auxiliary_density(term, real_min(high, real_max(low, vertex)))),
                    real_max(auxiliary_density(term, low), auxiliary_density(term, high)));
}

static void bound_density(const Mock *mock, size_t j, Cell *cell)
{
    AxisInterval extents[AXES];
    for (int axis = 0; axis < AXES; axis++)
        extents[axis] = extent_between(cell->low[axis], cell->high[axis], axis);
    cell->peak = 0.0;
    for (size_t t = first_term(j); t < first_term(j + 1); t++) {
        const Term *term = &mock->terms[t];
        if (share_of(mock, t) == 0.0)
            continue;
        if (term->kind == TERM_AUXILIARY) {
            cell->peak += share_of(mock, t) * auxiliary_peak(mock, term);
            continue;
        }
        Enclosure enclosure =
            enclose(term, &mock->frame, (const AxisInterval *const[]){extents, extents + 1, extents + 2});
        if (t == SLOT_HALO)
            enclosure.least = real_max(CORE, enclosure.least);
        cell->peak += share_of(mock, t) * maths_exp2(enclosure_log_peak(&enclosure) + 1e-3);
        for (int axis = 0; axis < AXES; axis++)
            if (enclosure_length(&enclosure, axis) > enclosure_length(&enclosure, cell->longest))
                cell->longest = axis;
    }
}

static double cube(double x)
{
    return x * x * x;
}

/* The nodes' ratios descend. */
static void weigh(const Mock *mock, size_t j, Cell *cell)
{
    const MagnitudeNode *nodes = mock->convolution.nodes;
    while (cell->first_node < cell->end_node &&
           cell->high[AXIS_DISTANCE] < mock->nearest * nodes[cell->first_node].ratio)
        cell->first_node++;
    while (cell->end_node > cell->first_node &&
           cell->low[AXIS_DISTANCE] > mock->farthest * nodes[cell->end_node - 1].ratio)
        cell->end_node--;
    bound_density(mock, j, cell);
    cell->mass = cell->peak * (mock->node_masses[cell->end_node] - mock->node_masses[cell->first_node]) *
                 (cube(cell->high[AXIS_DISTANCE]) - cube(cell->low[AXIS_DISTANCE])) *
                 (cell->high[AXIS_MU] - cell->low[AXIS_MU]) * (cell->high[AXIS_NU] - cell->low[AXIS_NU]);
}

static Cell whole_area(const Mock *mock)
{
    const Range *ranges = mock->survey->areas[0].ranges;
    const Range mu = ascending(ranges[AXIS_MU]), nu = ascending(ranges[AXIS_NU]);
    const Convolution *convolution = &mock->convolution;
    return (Cell){
        .low = {mock->nearest * convolution->nodes[convolution->count - 1].ratio, maths_radians(mu.min - NODE_MU),
                maths_radians(nu.min)},
        .high = {mock->farthest * convolution->nodes[0].ratio, maths_radians(mu.max - NODE_MU), maths_radians(nu.max)},
        .end_node = convolution->count};
}

static double accumulate(Envelope *envelope)
{
    double total = 0.0;
    for (size_t i = 0; i < envelope->count; i++)
        envelope->cells[i].running_mass = total += envelope->cells[i].mass;
    return total;
}

/* Halves the heavy cells until none holds much of the envelope. */
static bool build_envelope(const Mock *mock, size_t j, Envelope *envelope, Status *status)
{
    if (!(envelope->cells = array_grow(NULL, &envelope->capacity, 1, sizeof(Cell), "cells", status)))
        return false;
    envelope->cells[envelope->count++] = whole_area(mock);
    weigh(mock, j, envelope->cells);
    for (size_t round = 0, before = 0; round < ROUNDS && before < envelope->count; round++) {
        const double limit = accumulate(envelope) / (double)CELLS;
        before = envelope->count;
        Cell *cells = array_grow(envelope->cells, &envelope->capacity, 2 * before, sizeof(Cell), "cells", status);
        if (!cells)
            return false;
        envelope->cells = cells;
        for (size_t i = 0; i < before; i++)
            if (cells[i].mass > limit) {
                Cell *lower = &cells[i], *upper = &cells[envelope->count++];
                const int axis = lower->longest;
                *upper = *lower;
                lower->high[axis] = upper->low[axis] = 0.5 * (lower->low[axis] + lower->high[axis]);
                weigh(mock, j, lower);
                weigh(mock, j, upper);
            }
    }
    accumulate(envelope);
    return true;
}

static const Cell *pick_cell(Mock *mock, const Envelope *envelope)
{
    const double target = random_open_open(&mock->random) * envelope->cells[envelope->count - 1].running_mass;
    size_t low = 0, high = envelope->count - 1;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (envelope->cells[middle].running_mass < target)
            low = middle + 1;
        else
            high = middle;
    }
    return &envelope->cells[low];
}

static const MagnitudeNode *pick_node(Mock *mock, const Cell *cell)
{
    const double target =
        random_between(&mock->random, mock->node_masses[cell->first_node], mock->node_masses[cell->end_node]);
    uint32_t k = cell->first_node;
    while (k + 1 < cell->end_node && mock->node_masses[k + 1] < target)
        k++;
    return &mock->convolution.nodes[k];
}

static double density_at(const Mock *mock, size_t j, Vec3 direction, double distance, double magnitude)
{
    const double node[QUAD * DISTANCE_WIDTH] = {distance, 1.0, distance, 0.0, distance, 0.0, distance, 0.0};
    double density = 0.0;
    for (size_t t = first_term(j); t < first_term(j + 1); t++) {
        const Term *term = &mock->terms[t];
        if (share_of(mock, t) == 0.0)
            continue;
        density += share_of(mock, t) * (term->kind == TERM_AUXILIARY ? auxiliary_density(term, magnitude)
                                                                     : line_sum(term, direction, node, QUAD));
    }
    return density;
}

static bool try_star(Mock *mock, size_t j, MockStar *star)
{
    const Cell *cell = pick_cell(mock, &mock->envelopes[j]);
    const MagnitudeNode *node = pick_node(mock, cell);
    const double distance =
        maths_cbrt(random_between(&mock->random, cube(cell->low[AXIS_DISTANCE]), cube(cell->high[AXIS_DISTANCE])));
    const double mu = NODE_MU + maths_degrees(random_between(&mock->random, cell->low[AXIS_MU], cell->high[AXIS_MU]));
    const double nu = maths_degrees(random_between(&mock->random, cell->low[AXIS_NU], cell->high[AXIS_NU]));
    const double r = distance / node->ratio, bar = random_open_open(&mock->random) * cell->peak * mock->most_scale;
    if (r < mock->nearest || r > mock->farthest)
        return false;
    const Selection selection = selection_at(r, mock->survey->modfit);
    const Vec3 direction = sky_from_survey(&mock->frame, mu, nu);
    const double seen = selection.scale * falloff(node->spread * (selection.steepness - mock->least_steepness)) *
                        maths_cos(maths_radians(nu));
    if (!(bar < seen * density_at(mock, j, direction, distance, selection.magnitude + node->offset)) ||
        survey_is_cut(mock->survey, selection.magnitude, mu, nu))
        return false;
    *star = (MockStar){.r = r, .component = j};
    sky_to_galactic(direction, &star->l, &star->b);
    return true;
}

bool mock_draw(Mock *mock, Pulse pulse, MockStar *star, Status *status)
{
    if (!isfinite(mock->mixture.total_weight))
        return fail(status, "cannot draw stars: a stream's epsilon is too large");
    double target = random_open_open(&mock->random) * mock->mixture.total_weight;
    size_t j = 0;
    while (j + 1 < mock->component_count && (target -= mock->components[j].weight) > 0.0)
        j++;
    Envelope *envelope = &mock->envelopes[j];
    if (!envelope->cells && !build_envelope(mock, j, envelope, status))
        return false;
    const double mass = envelope->cells[envelope->count - 1].running_mass;
    for (int trial = 0; trial < MOST_TRIALS && mass > 0.0 && isfinite(mass); trial++) {
        if (trial % TRIALS_PER_BEAT == 0 && !pulse_beat(pulse, status))
            return false;
        if (try_star(mock, j, star))
            return true;
    }
    return j == 0 ? fail(status, "cannot draw stars: the background has next to no density within the area")
                  : fail(status, "cannot draw stars: stream %zu has next to no density within the area", j);
}
