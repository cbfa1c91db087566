#include "nbody/score/binning/stars.h"

#include <stdlib.h>

#include "common/base/log.h"
#include "common/maths/maths.h"
#include "nbody/score/binning/sample.h"
#include "nbody/units.h"

/* A star in the model's terms. */
typedef struct {
    size_t bin, order;
    double weight;
    Measure quantities[QUANTITIES];
} Entry;

static double known(double value)
{
    return isnan(value) ? 0.0 : value;
}

/* How east and north by one pole turn into those by another. */
typedef struct {
    double cosine, sine;
} Turn;

static Turn turn_between(Vec3 from_pole, Vec3 to_pole, Vec3 outward)
{
    const Vec3 from = vec3_cross(from_pole, outward), to = vec3_cross(to_pole, outward);
    const double lengths = vec3_length(from) * vec3_length(to);
    return (Turn){vec3_dot(from, to) / lengths, vec3_dot(vec3_cross(from, to), outward) / lengths};
}

static size_t bin_at(const HistogramParams *params, Observables seen)
{
    const double i = floor((seen.lambda - params->lambda_start) /
                           ((params->lambda_end - params->lambda_start) / params->lambda_bins));
    const double k =
        floor((seen.beta - params->beta_start) / ((params->beta_end - params->beta_start) / params->beta_bins));
    return i >= 0 && i < params->lambda_bins && k >= 0 && k < params->beta_bins
               ? (size_t)i * params->beta_bins + (size_t)k
               : SIZE_MAX;
}

/* Directions and proper motions do not depend on the distance, so a star without one is put at 1 kpc. */
static Entry entry_of(const Observer *observer, const HistogramParams *params, const Star *star)
{
    const Astrometry given = star->seen, error = star->error;
    const Astrometry whole = {given.ra,           given.dec,           isnan(given.distance) ? 1.0 : given.distance,
                              known(given.pm_ra), known(given.pm_dec), known(given.radial_velocity)};
    Vec3 position, velocity;
    astrometry_place(observer, whole, &position, &velocity);
    const Observables seen = observe(observer, position, velocity);
    const Vec3 outward = vec3_scale(1.0 / whole.distance, vec3_sub(position, observer->place));
    const Turn to_model = turn_between(observer->icrs.rows[2], observer->pole, outward);
    const Turn to_stream = turn_between(observer->icrs.rows[2], observer->axes[2], outward);

    /* About another pole, each proper motion needs both of the catalogue's. */
    const bool lacks_either = observer->sun.convention == GALACTOCENTRIC_STOCK && isnan(given.pm_ra + given.pm_dec);
    Entry entry = {.bin = bin_at(params, seen), .weight = star->weight};
    Measure *own = entry.quantities;
    own[QUANTITY_BETA] =
        (Measure){seen.beta, known(maths_hypot(to_stream.sine * error.ra, to_stream.cosine * error.dec))};
    own[QUANTITY_DISTANCE] = (Measure){given.distance, error.distance};
    own[QUANTITY_VLOS] =
        (Measure){isnan(given.radial_velocity) ? NAN : seen.vlos, KM_PER_SECOND * error.radial_velocity};
    own[QUANTITY_PM_RA] = (Measure){lacks_either || isnan(given.pm_ra) ? NAN : seen.pm_ra,
                                    known(maths_hypot(to_model.cosine * error.pm_ra, to_model.sine * error.pm_dec))};
    own[QUANTITY_PM_DEC] = (Measure){lacks_either || isnan(given.pm_dec) ? NAN : seen.pm_dec,
                                     known(maths_hypot(to_model.sine * error.pm_ra, to_model.cosine * error.pm_dec))};
    return entry;
}

/* Returns whether it has values, but too few. */
static bool measure_column(HistogramBin *bin, unsigned column, const Entry *entries, size_t count,
                           const ScorerSetup *setup, Sample *sample)
{
    const ScoreComponent component = component_of_column(column);
    const ScoreComponentKind *kind = &score_components[component];
    sample->count = 0;
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        if (isnan(entry->quantities[kind->quantity].value))
            continue;
        sample->values[sample->count] = entry->quantities[kind->quantity].value;
        sample->errors[sample->count] = entry->quantities[kind->quantity].error;
        sample->weights[sample->count++] = entry->weight;
    }
    if (kind->quantity == QUANTITY_DISTANCE)
        sample_even_out_relative_errors(sample);
    const Statistics statistics = sample_statistics(sample, score_settings_clipping(&setup->settings, component),
                                                    clip_rounds(setup->settings.clipping_rounds), setup->isa);
    bin->columns[column] = kind->statistic == STATISTIC_DISPERSION ? statistics.dispersion : statistics.average;
    return sample->count > 0 && sample->count < CLIP_FEWEST &&
           component_in_use(component, score_settings_use(&setup->settings));
}

/* `entries` are those on the grid, by bin. An empty bin is uncertain by one star of the mean weight. */
static void fill_bins(Histogram *histogram, const Entry *entries, double total, const ScorerSetup *setup,
                      Sample *sample)
{
    const Entry *last = entries + histogram->total;
    size_t thin = 0;
    for (size_t j = 0; j < histogram_size(histogram); j++) {
        const Entry *first = entries;
        double sum = 0.0, squares = 0.0;
        for (; entries < last && entries->bin == j; entries++) {
            sum += entries->weight;
            squares += entries->weight * entries->weight;
        }
        histogram->bins[j].columns[COLUMN_FRACTION] =
            (Measure){sum / total, sum > 0.0 ? sqrt(squares) / total : 1.0 / (double)histogram->total};
        for (unsigned column = COLUMN_FRACTION + 1; column < histogram->columns; column++)
            thin += measure_column(&histogram->bins[j], column, first, (size_t)(entries - first), setup, sample);
    }
    if (thin > 0)
        log_note(
            "%zu of the histogram's values are missing, since each has fewer than %d stars; wider bins would keep them",
            thin, CLIP_FEWEST);
}

static int by_bin(const void *first, const void *second)
{
    const Entry *a = first, *b = second;
    return a->bin != b->bin ? (a->bin > b->bin) - (a->bin < b->bin) : (a->order > b->order) - (a->order < b->order);
}

/* The model's own histogram of the stars that have all six coordinates gives the grid, the ranges and the momentum. */
static bool lay_out(Histogram *out, const Stars *stars, const ScorerSetup *setup, const Observer *observer,
                    Status *status)
{
    Bodies bodies = {array_new(stars->count + 1, sizeof(Body), "stars", status), 0};
    for (const Star *star = stars->items; bodies.items && star < stars->items + stars->count; star++) {
        Body *body = &bodies.items[bodies.count];
        astrometry_place(observer, star->seen, &body->position, &body->velocity);
        bodies.count += vec3_is_finite(body->position) && vec3_is_finite(body->velocity) && star->weight > 0.0;
    }
    Scorer *scorer = bodies.items ? scorer_new(setup, &bodies, status) : NULL;
    const bool ok = scorer && histogram_copy(out, scorer_histogram(scorer, bodies.items), status);
    scorer_free(scorer);
    free(bodies.items);
    return ok;
}

static void warn_of_empty_columns(const Histogram *histogram, ComponentSet use)
{
    for (unsigned column = COLUMN_FRACTION + 1; column < histogram->columns; column++) {
        const ScoreComponent component = component_of_column(column);
        size_t bin = 0;
        while (bin < histogram_size(histogram) && !(histogram->bins[bin].columns[column].error > 0.0))
            bin++;
        if (bin == histogram_size(histogram) && component_in_use(component, use))
            log_warning("the workunit scores %s, and no bin has a value for it",
                        score_components[component].column.name);
    }
}

static void describe(const Histogram *histogram, const ScorerSetup *setup)
{
    const double mass = histogram->body_mass * (double)histogram->total * SOLAR_MASSES_PER_UNIT;
    log_note("%zu of the %zu stars are on the grid", (size_t)histogram->total, (size_t)histogram->simulated);
    if (mass > 0)
        log_note("They stand for %.4g solar masses", mass);
    else if (component_in_use(COMPONENT_MASS, score_settings_use(&setup->settings)))
        log_warning(
            "the counts have no mass, which the workunit's score needs: give --stream-mass, or set useMass = false");
}

/* The default range of 1.93 would leave out most of a two-dimensional histogram. */
static bool cover_every_bin(Histogram *histogram, const HistogramParams *params, Status *status)
{
    if (histogram->beta_bins == 1 || histogram->range_limits)
        return true;
    if (!(histogram->range_limits = array_new(2, sizeof(double), "ranges", status)))
        return false;
    histogram->range_limits[0] = params->lambda_start;
    histogram->range_limits[1] = params->lambda_end;
    histogram->range_limit_count = 2;
    return histogram->has_ranges = true;
}

bool histogram_of_stars(Histogram *out, const Stars *stars, const ScorerSetup *setup, Status *status)
{
    const Observer observer = observer_make(setup->settings.sun, &setup->params);
    Entry *entries = array_new(stars->count, sizeof *entries, "stars", status);
    double *room = array_new(3 * stars->count, sizeof *room, "stars", status), everywhere = 0.0, on_grid = 0.0;
    size_t count = 0;

    *out = (Histogram){0};
    bool ok = entries && room && lay_out(out, stars, setup, &observer, status);
    for (size_t i = 0; ok && i < stars->count; i++) {
        entries[count] = entry_of(&observer, &setup->params, &stars->items[i]);
        entries[count].order = i;
        everywhere += entries[count].weight;
        if (entries[count].bin != SIZE_MAX && entries[count].weight > 0.0)
            on_grid += entries[count++].weight;
    }
    ok = ok &&
         (count > 0 || fail(status, "none of the %zu stars lies on the workunit's grid; check its frame and its ranges",
                            stars->count));
    if (ok) {
        qsort(entries, count, sizeof *entries, by_bin);
        out->columns = HISTOGRAM_COLUMNS;
        out->total = count;
        out->binned_for = score_settings_view(&setup->settings, &setup->params);
        out->simulated = stars->count;
        out->body_mass = stars->mass / SOLAR_MASSES_PER_UNIT * (on_grid / everywhere) / (double)count;
        fill_bins(out, entries, on_grid, setup, &(Sample){room, room + count, room + 2 * count, 0});
        describe(out, setup);
        warn_of_empty_columns(out, score_settings_use(&setup->settings));
    }
    ok = ok && cover_every_bin(out, &setup->params, status);
    free(entries);
    free(room);
    return ok;
}
