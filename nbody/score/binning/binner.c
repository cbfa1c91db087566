#include "nbody/score/binning/binner.h"

#include <assert.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "nbody/score/binning/clip.h"
#include "nbody/score/binning/momentum.h"

enum { LOCATE_GRAIN = 64 * LOCATE_BLOCK, CLIP_TASKS_PER_THREAD = 8 };

/* A quantity that the histogram has statistics of. */
typedef struct {
    ComponentSet components;
    unsigned columns[STATISTICS]; /* where each statistic goes; 0 for nowhere */
    Clipping clipping;
    double *values; /* in body order */
    double *sorted; /* in the order of `members` */
} Series;

struct Binner {
    uint32_t rounds;
    Pool *pool;
    const LocatorCode *locator_code;
    const ClipCode *clip_code;
    Histogram histogram;

    Locator locator;
    size_t light_count;
    uint32_t *members; /* the light bodies, sorted by bin and then by body order */
    uint32_t *starts;  /* bin j's members run from starts[j] to starts[j + 1] */
    Series series[QUANTITIES];
    MomentumMeter momentum; /* without a sample if it is not in use */

    const Series *active[QUANTITIES]; /* those that the call in hand wants */
    size_t active_count;
};

/* Any average brings all of the stock client's columns, and a later column brings all before it. */
static void choose_columns(Binner *binner, const ScoreSettings *settings)
{
    const unsigned needed = components_columns(score_settings_use(settings));
    binner->histogram.columns =
        needed > COLUMNS_BASIC ? (unsigned)size_max(needed, COLUMNS_WITH_MOTIONS) : COLUMNS_BASIC;
    for (unsigned column = COLUMN_FRACTION + 1; column < binner->histogram.columns; column++) {
        const ScoreComponent component = component_of_column(column);
        const ScoreComponentKind *kind = &score_components[component];
        Series *series = &binner->series[kind->quantity];
        assert(kind->statistic != STATISTIC_NONE && series->columns[kind->statistic] == 0);
        series->columns[kind->statistic] = column;
        series->components |= 1U << component;
        series->clipping = score_settings_clipping(settings, component);
    }
}

static bool lay_out_histogram(Binner *binner, Status *status)
{
    Locator *locator = &binner->locator;
    const HistogramParams *params = &locator->params;
    Histogram *histogram = &binner->histogram;
    if (!histogram_allocate(histogram, params->lambda_bins, params->beta_bins, status))
        return false;

    locator->lambda_width = (params->lambda_end - params->lambda_start) / params->lambda_bins;
    locator->beta_width = (params->beta_end - params->beta_start) / params->beta_bins;
    HistogramBin *bin = histogram->bins;
    for (uint32_t i = 0; i < params->lambda_bins; i++)
        for (uint32_t k = 0; k < params->beta_bins; k++)
            *bin++ = (HistogramBin){
                .used = true,
                .lambda = (i + 0.5) * locator->lambda_width + params->lambda_start,
                .beta = (k + 0.5) * locator->beta_width + params->beta_start,
            };
    return true;
}

static bool allocate_arrays(Binner *binner, Status *status)
{
    const char *what = "bodies in a histogram";
    const size_t padded = binner->light_count + LOCATE_BLOCK;
    if (!(binner->locator.light = array_new(padded, sizeof(uint32_t), what, status)) ||
        !(binner->locator.bins = array_new(padded, sizeof(uint32_t), what, status)) ||
        !(binner->members = array_new(padded, sizeof(uint32_t), what, status)) ||
        !(binner->starts = array_new(histogram_size(&binner->histogram) + 3, sizeof(uint32_t), "bins", status)))
        return false;
    for (Series *series = binner->series; series < binner->series + QUANTITIES; series++)
        if (series->components && (!(series->values = array_new(padded, sizeof(double), what, status)) ||
                                   !(series->sorted = array_new(padded, sizeof(double), what, status))))
            return false;
    return true;
}

/* The histogram carries the workunit's ranges, as a model's file does. */
static bool copy_ranges(Histogram *histogram, const ScoreTargets *targets, Status *status)
{
    if (targets->range_limit_count == 0)
        return true;
    histogram->range_limits = array_new(targets->range_limit_count, sizeof(double), "ends of ranges", status);
    if (!histogram->range_limits)
        return false;
    histogram->has_ranges = true;
    histogram->range_limit_count = targets->range_limit_count - targets->range_limit_count % 2;
    memcpy(histogram->range_limits, targets->range_limits.items, histogram->range_limit_count * sizeof(double));
    return true;
}

static bool prepare_momentum(Binner *binner, const ScorerSetup *setup, Status *status)
{
    const ScoreSettings *settings = &setup->settings;
    const Histogram *own = &binner->histogram;
    if (!component_in_use(COMPONENT_MOMENTUM, score_settings_use(settings)))
        return true;
    MomentumMeter *meter = &binner->momentum;
    *meter = (MomentumMeter){.ranges = ranges_choose(own->range_limits, own->range_limit_count,
                                                     setup->data ? setup->data : own, settings->rules),
                             .clipping = score_settings_clipping(settings, COMPONENT_MOMENTUM),
                             .rounds = settings->clipping_rounds};
    if (settings->method != SHAPE_EMD)
        meter->ranges.whole = (LambdaRange){setup->params.lambda_start, setup->params.lambda_end};

    const char *what = "angular momenta";
    const size_t padded = binner->light_count + LOCATE_BLOCK;
    return (binner->locator.lambdas = array_new(padded, sizeof(double), what, status)) &&
           (binner->locator.betas = array_new(padded, sizeof(double), what, status)) &&
           (meter->sample = array_new(padded, sizeof(Vec3), what, status));
}

Binner *binner_new(const ScorerSetup *setup, const Bodies *bodies, Status *status)
{
    Binner *binner = array_new(1, sizeof *binner, "histogram", status);
    if (!binner)
        return NULL;
    binner->rounds = clip_rounds(setup->settings.clipping_rounds);
    binner->pool = setup->pool;
    binner->locator_code = LANES_PICK(locator_code, setup->isa);
    binner->clip_code = LANES_PICK(clip_code, setup->isa);
    binner->locator.observer = observer_make(setup->settings.sun, &setup->params);
    binner->locator.params = setup->params;
    for (size_t i = 0; i < bodies->count; i++)
        binner->light_count += !bodies->items[i].dark;

    choose_columns(binner, &setup->settings);
    if (!lay_out_histogram(binner, status) || !allocate_arrays(binner, status) ||
        !copy_ranges(&binner->histogram, &setup->targets, status) || !prepare_momentum(binner, setup, status)) {
        binner_free(binner);
        return NULL;
    }
    for (size_t i = 0; i < bodies->count; i++) {
        if (bodies->items[i].dark)
            continue;
        binner->locator.light[binner->histogram.simulated++] = (uint32_t)i;
        binner->histogram.body_mass = bodies->items[i].mass; /* the last one speaks for all */
    }
    return binner;
}

void binner_free(Binner *binner)
{
    if (!binner)
        return;
    for (Quantity q = 0; q < QUANTITIES; q++) {
        free(binner->series[q].values);
        free(binner->series[q].sorted);
    }
    free(binner->locator.light);
    free(binner->locator.bins);
    free(binner->locator.lambdas);
    free(binner->locator.betas);
    free(binner->momentum.sample);
    free(binner->members);
    free(binner->starts);
    histogram_free(&binner->histogram);
    free(binner);
}

static void locate_task(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    const Binner *binner = context;
    binner->locator_code->run(&binner->locator, first, end);
}

/* A counting sort. Bodies outside the bins form one more bin, after the others. */
static void sort_by_bin(Binner *binner)
{
    const size_t bins = histogram_size(&binner->histogram), count = binner->light_count;
    const uint32_t *bin_of = binner->locator.bins;
    uint32_t *starts = binner->starts, *members = binner->members;

    /* Counts go two places up, so that filling the bins leaves each one's start in its own place. */
    memset(starts, 0, (bins + 3) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[bin_of[i] + 2]++;
    for (size_t j = 2; j < bins + 2; j++)
        starts[j] += starts[j - 1];
    for (size_t i = 0; i < count; i++)
        members[starts[bin_of[i] + 1]++] = (uint32_t)i;
}

static void set_fractions(Binner *binner)
{
    Histogram *histogram = &binner->histogram;
    const size_t bins = histogram_size(histogram);
    histogram->total = binner->starts[bins];
    const double total = (double)histogram->total;
    for (size_t j = 0; j < bins; j++) {
        const double count = binner->starts[j + 1] - binner->starts[j];
        const double at_least_one = count > 0.0 ? count : 1.0, p = at_least_one / (double)histogram->simulated;
        histogram->bins[j].columns[COLUMN_FRACTION] =
            total > 0.0 ? (Measure){count / total, sqrt(at_least_one * p * (1.0 - p)) / total} : (Measure){0.0, 0.0};
    }
}

static Statistics statistics_of(const Binner *binner, size_t bin, const Series *series)
{
    const size_t first = binner->starts[bin], count = binner->starts[bin + 1] - first;
    if (count < CLIP_FEWEST)
        return STATISTICS_MISSING;
    const uint32_t *members = binner->members + first;
    const double *values = series->values;
    double *sorted = series->sorted + first;
    for (size_t i = 0; i < count; i++)
        sorted[i] = values[members[i]];
    return binner->clip_code->run(sorted, count, series->clipping, binner->rounds);
}

/* An item is one quantity in one bin, so that threads can share the bin that holds the dwarf's core. */
static void clip_task(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    Binner *binner = context;
    const size_t bins = histogram_size(&binner->histogram);
    for (size_t item = first; item < end; item++) {
        const Series *series = binner->active[item / bins];
        const Statistics statistics = statistics_of(binner, item % bins, series);
        Measure *columns = binner->histogram.bins[item % bins].columns;
        if (series->columns[STATISTIC_DISPERSION])
            columns[series->columns[STATISTIC_DISPERSION]] = statistics.dispersion;
        if (series->columns[STATISTIC_AVERAGE])
            columns[series->columns[STATISTIC_AVERAGE]] = statistics.average;
    }
}

const Histogram *binner_run(Binner *binner, const Body *bodies, ComponentSet wanted)
{
    binner->locator.bodies = bodies;
    binner->active_count = 0;
    for (Quantity q = 0; q < QUANTITIES; q++) {
        const Series *series = &binner->series[q];
        binner->locator.values[q] = series->components & wanted ? series->values : NULL;
        if (binner->locator.values[q])
            binner->active[binner->active_count++] = series;
    }
    pool_for(binner->pool, binner->light_count, LOCATE_GRAIN, locate_task, binner);
    sort_by_bin(binner);
    set_fractions(binner);

    const size_t items = binner->active_count * histogram_size(&binner->histogram);
    const size_t grain = items / (CLIP_TASKS_PER_THREAD * pool_threads(binner->pool)) + 1;
    pool_for(binner->pool, items, grain, clip_task, binner);

    Histogram *histogram = &binner->histogram;
    histogram->has_momentum = binner->momentum.sample && momentum_measure(&binner->momentum, &binner->locator,
                                                                          binner->light_count, &histogram->momentum);
    return histogram;
}
