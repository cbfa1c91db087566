#include "nbody/score/cells.h"

#include <stdlib.h>

#include "common/maths/maths.h"
#include "nbody/score/binning/clip.h"

#define LEAST_OFFSET 0.375 /* Anscombe's, which best steadies the variance of a count's root */

enum { AXES = 3 };

/* The root makes a count's error the same whatever the count. The offset is the variance that does not come from the
 * count itself, such as a background's, whose subtraction may also leave less than 0. */
static double root_of(double count, double offset)
{
    return count >= 0 ? 2 * sqrt(count + offset) : 2 * sqrt(offset) + count / sqrt(offset);
}

static bool is_count(ScoreComponent component)
{
    return component == COMPONENT_SHAPE || component == COMPONENT_MASS;
}

/* A dispersion's error is in proportion to it, which the logarithm undoes. */
static double transform(const CellSource *source, double value)
{
    if (is_count(source->component))
        return root_of(value, source->offset);
    return score_components[source->component].statistic == STATISTIC_DISPERSION
               ? maths_log(fmax(value, 0) + source->offset)
               : value;
}

double cells_restore(const HistogramCells *cells, size_t cell, double value)
{
    const CellSource *source = &cells->sources[cell];
    const double root = sqrt(source->offset);
    if (is_count(source->component))
        return (value >= 2 * root ? value * value / 4 - source->offset : (value - 2 * root) * root) /
               (double)cells->data->total;
    return score_components[source->component].statistic == STATISTIC_DISPERSION ? maths_exp(value) - source->offset
                                                                                 : value;
}

static void add_cell(HistogramCells *cells, CellSource source, double value, double error, double least_error)
{
    cells->cells[cells->count] = (Cell){transform(&source, value), error, least_error, !is_count(source.component)};
    cells->sources[cells->count++] = source;
}

/* The errors in a model's own file are far below Poisson's. */
static void add_count(HistogramCells *cells, ScoreComponent component, size_t bin, double count, double variance)
{
    const double positive = fmax(count, 0), offset = fmax(variance - positive, LEAST_OFFSET),
                 slope = 1 / sqrt(positive + offset);
    add_cell(cells, (CellSource){component, bin, offset}, count, slope * sqrt(variance),
             fmin(slope * sqrt(fmax(count, 1)), 1));
}

static bool is_in_ranges(const Ranges *ranges, const HistogramBin *bin)
{
    for (size_t i = 0; ranges->source != RANGES_BY_DEFAULT && i < ranges->count; i++)
        if (range_holds(ranges_at(ranges, i), bin))
            return true;
    return ranges->source == RANGES_BY_DEFAULT && bin->used;
}

static void add_counts(HistogramCells *cells, const Ranges *ranges)
{
    const Histogram *data = cells->data;
    double variance = 0;
    for (size_t bin = 0; bin < histogram_size(data); bin++) {
        cells->is_counted[bin] = is_in_ranges(ranges, &data->bins[bin]);
        if (!cells->is_counted[bin])
            continue;
        const double error = data->bins[bin].columns[COLUMN_FRACTION].error * (double)data->total;
        cells->counted += histogram_count(data, bin);
        variance += error * error;
        if (component_in_use(COMPONENT_SHAPE, cells->use))
            add_count(cells, COMPONENT_SHAPE, bin, histogram_count(data, bin), error * error);
    }
    if (!component_in_use(COMPONENT_SHAPE, cells->use) && component_in_use(COMPONENT_MASS, cells->use))
        add_count(cells, COMPONENT_MASS, 0, cells->counted, variance);
}

static void add_statistics(HistogramCells *cells, ScoreComponent component, size_t stars)
{
    const Histogram *data = cells->data;
    const ScoreComponentKind *kind = &score_components[component];
    for (size_t bin = 0; bin < histogram_size(data); bin++) {
        const Measure seen = data->bins[bin].columns[kind->column.place];
        if (!data->bins[bin].used || !(seen.error > 0))
            continue;
        const double most_stars = data->bins[bin].columns[COLUMN_FRACTION].value * (double)stars;
        if (component_in_use(COMPONENT_SHAPE, cells->use) && most_stars < 2.0 * (double)CLIP_FEWEST)
            cells->too_thin++;
        else if (kind->statistic == STATISTIC_DISPERSION)
            add_cell(cells, (CellSource){component, bin, seen.error}, seen.value,
                     seen.error / (fmax(seen.value, 0) + seen.error), 0);
        else
            add_cell(cells, (CellSource){component, bin, 0}, seen.value, seen.error, 0);
    }
}

static double along(Vec3 v, size_t axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

bool cells_open(HistogramCells *cells, const Comparison *comparison, size_t stars, Status *status)
{
    const size_t bins = histogram_size(comparison->data), most = bins * HISTOGRAM_COLUMNS + AXES;
    const Momentum target = comparison->target;

    *cells = (HistogramCells){.data = comparison->data, .use = comparison->use, .stars = size_max(stars, 1)};
    if (!(cells->cells = array_new(most, sizeof(Cell), "cells", status)) ||
        !(cells->sources = array_new(most, sizeof(CellSource), "cells", status)) ||
        !(cells->is_counted = array_new(bins, sizeof(bool), "cells", status)))
        return false;
    add_counts(cells, &comparison->ranges);
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++)
        if (component_in_use(c, cells->use) && score_components[c].statistic != STATISTIC_NONE)
            add_statistics(cells, c, stars);
    for (size_t axis = 0; component_in_use(COMPONENT_MOMENTUM, cells->use) && axis < AXES; axis++)
        add_cell(cells, (CellSource){COMPONENT_MOMENTUM, axis, 0}, along(target.mean, axis),
                 fabs(along(target.error, axis)), 0);
    return true;
}

void cells_close(HistogramCells *cells)
{
    free(cells->cells);
    free(cells->sources);
    free(cells->is_counted);
    *cells = (HistogramCells){0};
}

CellData cells_data(const HistogramCells *cells)
{
    const bool is_scaled =
        component_in_use(COMPONENT_SHAPE, cells->use) && !component_in_use(COMPONENT_MASS, cells->use);
    return (CellData){cells->cells, cells->count, is_scaled, (double)cells->data->total / (double)cells->stars};
}

/* In the data's stars, of which each of the model's is worth `worth`. A noisy count's root is lower on average than
 * that of its mean, by as much as a quarter of a star less would make it; the model is given the data's share of that.
 */
static double comparable_count(double count, double worth)
{
    const double mean = count * worth;
    return fmax(mean + 0.25 * (worth - 1) * mean / (mean + 1 + worth), 0);
}

void cells_measure(const HistogramCells *cells, const Histogram *model, double *values)
{
    const Histogram *data = cells->data;
    for (size_t i = 0; i < cells->count; i++)
        values[i] = NAN;
    if (!model || !histogram_same_binning(data, model) || model->columns < components_columns(cells->use))
        return;

    double counted = 0;
    for (size_t bin = 0; bin < histogram_size(data); bin++)
        counted += cells->is_counted[bin] ? histogram_count(model, bin) : 0;
    const double worth = component_in_use(COMPONENT_MASS, cells->use) ? model->body_mass / data->body_mass
                                                                      : cells->counted / fmax(counted, 1);
    for (size_t i = 0; i < cells->count; i++) {
        const CellSource *source = &cells->sources[i];
        if (is_count(source->component)) {
            const double count = source->component == COMPONENT_SHAPE ? histogram_count(model, source->bin) : counted;
            values[i] = transform(source, comparable_count(count, worth));
        } else if (source->component == COMPONENT_MOMENTUM) {
            values[i] = model->has_momentum ? along(model->momentum.mean, source->bin) : NAN;
        } else {
            const Measure made = score_model_measure(data, model, source->component, source->bin);
            values[i] = made.error > 0 ? transform(source, made.value) : NAN;
        }
    }
}
