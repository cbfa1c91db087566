/* Stars counted in cells of mu and magnitude, against the number that the model expects there. */
#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "separation/model/sky.h"
#include "separation/report/parts.h"

enum { COLUMNS = 40, ROWS = 26, CELLS = COLUMNS * ROWS, CURVES = PICTURED_STREAMS + 1 };

/* The model is sampled at the middle of each part of a cell. */
enum { PARTS_IN_MAGNITUDE = 2, PARTS_IN_MU = 3, PARTS_IN_NU = 4 };
enum { SAMPLES = CELLS * PARTS_IN_MAGNITUDE * PARTS_IN_MU * PARTS_IN_NU };

/* Magnitude varies fastest. */
typedef struct {
    double data[CELLS], model[CELLS], residual[CELLS];
    double components[CURVES][CELLS];
    size_t outside; /* stars beyond the footprint */
} Counts;

typedef struct {
    Area box;
    size_t cell;
} Part;

static Range slice(Range range, size_t index, size_t count)
{
    const double width = (range.max - range.min) / (double)count;
    return (Range){range.min + width * (double)index, range.min + width * (double)(index + 1), 1};
}

static Part part_at(const Survey *survey, size_t sample)
{
    const size_t counts[AXES] = {ROWS * PARTS_IN_MAGNITUDE, COLUMNS * PARTS_IN_MU, PARTS_IN_NU};
    size_t index[AXES];
    Part part;
    for (size_t axis = 0; axis < AXES; sample /= counts[axis++]) {
        index[axis] = sample % counts[axis];
        part.box.ranges[axis] = slice(survey->areas[0].ranges[axis], index[axis], counts[axis]);
    }
    part.cell = index[AXIS_MU] / PARTS_IN_MU * ROWS + index[AXIS_DISTANCE] / PARTS_IN_MAGNITUDE;
    return part;
}

/* The volume that a box shares with an area, in cubic kpc. */
static double shared_volume(const Survey *survey, const Area *box, const Area *area)
{
    double low[AXES], high[AXES];
    for (size_t axis = 0; axis < AXES; axis++) {
        const Range a = box->ranges[axis], b = area->ranges[axis];
        const double turns = axis == AXIS_MU ? area_unwrap(&survey->areas[0], range_middle(b)) - range_middle(b) : 0.0;
        low[axis] = fmax(fmin(a.min, a.max), fmin(b.min, b.max) + turns);
        high[axis] = fmin(fmax(a.min, a.max), fmax(b.min, b.max) + turns);
        if (!(low[axis] < high[axis]))
            return 0.0;
    }
    const double near = sky_distance(low[AXIS_DISTANCE]), far = sky_distance(high[AXIS_DISTANCE]);
    return (far * far * far - near * near * near) / 3.0 * maths_radians(high[AXIS_MU] - low[AXIS_MU]) *
           (maths_sin(maths_radians(high[AXIS_NU])) - maths_sin(maths_radians(low[AXIS_NU])));
}

static double surveyed_volume(const Survey *survey, const Area *box)
{
    double volume = shared_volume(survey, box, &survey->areas[0]);
    for (size_t cut = 1; cut < survey->area_count; cut++)
        volume -= shared_volume(survey, box, &survey->areas[cut]);
    return fmax(volume, 0.0);
}

static void place_samples(const Survey *survey, Catalogue *samples)
{
    const Frame frame = sky_frame(survey->wedge);
    for (size_t i = 0; i < SAMPLES; i++) {
        const Part part = part_at(survey, i);
        const Range *ranges = part.box.ranges;
        double l, b;
        sky_to_galactic(sky_from_survey(&frame, range_middle(ranges[AXIS_MU]), range_middle(ranges[AXIS_NU])), &l, &b);
        catalogue_set(samples, i, l, b,
                      (sky_distance(ranges[AXIS_DISTANCE].min) + sky_distance(ranges[AXIS_DISTANCE].max)) / 2.0);
    }
}

static void count_model(Report *report, const ScoredStripe *stripe, Counts *counts)
{
    Status status = {0};
    Catalogue samples = {0};
    if (!catalogue_new(&samples, SAMPLES, &status)) {
        report_abandon(report, &status);
        return;
    }
    place_samples(stripe->survey, &samples);
    const size_t components = stripe->model->stream_count + 1;
    Membership *membership = stripe_membership(report, stripe, &samples);
    double *probabilities = report_array(report, components, sizeof *probabilities);
    for (size_t i = 0; membership && probabilities && i < SAMPLES; i++) {
        const Part part = part_at(stripe->survey, i);
        const double expected = membership_of(membership, i, probabilities) *
                                surveyed_volume(stripe->survey, &part.box) * (double)stripe->stars->count;
        counts->model[part.cell] += expected;
        for (size_t j = 0; expected != 0.0 && j < size_min(components, CURVES); j++)
            counts->components[j][part.cell] += expected * probabilities[j];
    }
    free(probabilities);
    membership_free(membership);
    catalogue_free(&samples);
}

static void count_data(const ScoredStripe *stripe, Counts *counts)
{
    const Frame frame = sky_frame(stripe->survey->wedge);
    const Range *ranges = stripe->survey->areas[0].ranges;
    for (size_t star = 0; star < stripe->stars->count; star++) {
        double place[AXES];
        catalogue_locate(stripe->stars, star, stripe->survey, &frame, place);
        bool inside = true;
        for (size_t axis = 0; axis < AXES; axis++) {
            place[axis] = (place[axis] - ranges[axis].min) / (ranges[axis].max - ranges[axis].min);
            inside = inside && place[axis] >= 0.0 && place[axis] < 1.0;
        }
        if (inside)
            counts->data[(size_t)(place[AXIS_MU] * (double)COLUMNS) * ROWS +
                         (size_t)(place[AXIS_DISTANCE] * (double)ROWS)] += 1.0;
        else
            counts->outside++;
    }
}

/* In standard deviations. This form of the Poisson residual (the deviance) stays fair at small counts. */
static double residual_of(double seen, double expected)
{
    if (!(expected > 1e-9))
        return NAN;
    const double deviance = 2.0 * ((seen > 0.0 ? seen * maths_log(seen / expected) : 0.0) - (seen - expected));
    return copysign(sqrt(fmax(deviance, 0.0)), seen - expected);
}

static ReportAxis axis_of(const Survey *survey, int axis)
{
    const Range range = survey->areas[0].ranges[axis];
    return axis == AXIS_MU ? (ReportAxis){"μ", "deg", range.min, range.max}
                           : (ReportAxis){"g", "mag", range.min, range.max};
}

static void add_maps(Report *report, const Survey *survey, const Counts *counts)
{
    ReportMap map = {"Data",
                     axis_of(survey, AXIS_MU),
                     axis_of(survey, AXIS_DISTANCE),
                     {"Stars in a cell", NULL, 0.0, 1.0},
                     COLUMNS,
                     ROWS,
                     counts->data,
                     false,
                     NULL};
    for (size_t cell = 0; cell < CELLS; cell++)
        map.colour.end = fmax(map.colour.end, fmax(counts->data[cell], counts->model[cell]));
    report_map(report, &map);
    map.title = "Model";
    map.values = counts->model;
    report_map(report, &map);
    map.title = "Residual";
    map.values = counts->residual;
    map.colour = (ReportAxis){"Data − model", "σ", -5.0, 5.0};
    map.centred = true;
    report_map(report, &map);
}

/* Sums a map over its other axis. */
static void collapse(const double *cells, int axis, double *sums)
{
    memset(sums, 0, COLUMNS * sizeof *sums);
    for (size_t cell = 0; cell < CELLS; cell++)
        sums[axis == AXIS_MU ? cell / ROWS : cell % ROWS] += cells[cell];
}

static void add_profile(Report *report, const ScoredStripe *stripe, const Counts *counts, int axis)
{
    _Static_assert(COLUMNS >= ROWS, "the arrays serve both axes");
    const size_t count = axis == AXIS_MU ? COLUMNS : ROWS;
    double x[COLUMNS], seen[COLUMNS], expected[COLUMNS], errors[COLUMNS], residuals[COLUMNS];
    collapse(counts->data, axis, seen);
    collapse(counts->model, axis, expected);
    for (size_t i = 0; i < count; i++) {
        x[i] = range_middle(slice(stripe->survey->areas[0].ranges[axis], i, count));
        errors[i] = sqrt(seen[i]);
        residuals[i] = residual_of(seen[i], expected[i]);
    }
    report_chart(report, axis == AXIS_MU ? "Along the stripe" : "By magnitude", axis_of(stripe->survey, axis),
                 (ReportAxis){.label = "Stars in a bin"});
    report_series(report, &(ReportSeries){"Data", SERIES_POINTS, COLOUR_TEXT, false, count, x, seen, errors});
    report_series(report, &(ReportSeries){"Model", SERIES_STEPS, COLOUR_TEXT, false, count, x, expected, NULL});
    report_series(report, &(ReportSeries){NULL, SERIES_POINTS, COLOUR_TEXT, true, count, x, residuals, NULL});
    for (size_t j = 0; j < size_min(stripe->model->stream_count + 1, CURVES); j++) {
        const ComponentName name = stripe_component_name(j);
        collapse(counts->components[j], axis, expected);
        report_series(report, &(ReportSeries){name.text, SERIES_LINE, stripe_component_colour(j), false, count, x,
                                              expected, NULL});
    }
}

void report_counts(Report *report, const ScoredStripe *stripe)
{
    Counts *counts = report_array(report, 1, sizeof *counts);
    if (!counts)
        return;
    count_data(stripe, counts);
    count_model(report, stripe, counts);
    double squares = 0.0;
    size_t compared = 0;
    for (size_t cell = 0; cell < CELLS; cell++) {
        counts->residual[cell] = residual_of(counts->data[cell], counts->model[cell]);
        if (counts->model[cell] >= 5.0) {
            squares += counts->residual[cell] * counts->residual[cell];
            compared++;
        }
    }

    report_section(report, "Model against data");
    if (compared > 0)
        report_note(report,
                    "In the %zu cells that expect 5 stars or more, the residuals' root mean square is %.2f σ. Counting "
                    "noise alone would give about 1.",
                    compared, sqrt(squares / (double)compared));
    if (counts->outside > 0)
        report_note(report,
                    "Stars outside the footprint count in the likelihood but are not in these maps: there are %zu.",
                    counts->outside);
    add_maps(report, stripe->survey, counts);
    add_profile(report, stripe, counts, AXIS_MU);
    add_profile(report, stripe, counts, AXIS_DISTANCE);
    free(counts);
}
