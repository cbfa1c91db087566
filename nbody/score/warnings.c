#include "nbody/score/warnings.h"

#include "common/base/log.h"
#include "nbody/score/score.h"

/* Centres may be written with one decimal, as long as that is a small share of a bin. */
#define CENTRE_ROUNDING 0.0501
#define CENTRE_SHARE 0.05

/* Subtracting a background leaves errors of up to about this many times Poisson's. */
#define PLAUSIBLE_ERROR 5.0

/* A bin swamps the mass term when its variance is this many times that of all the others. */
#define SWAMPING 10.0

#define MUCH_OF_THE_DATA 0.25

/* Some of the data's bins. */
typedef struct {
    size_t count;
    const HistogramBin *first;
} Found;

static void note(Found *found, const HistogramBin *bin)
{
    if (found->count++ == 0)
        found->first = bin;
}

static void warn_about_ranges(const Comparison *comparison)
{
    const Histogram *data = comparison->data;
    if (comparison->rules < RULES_1_95 && comparison->ranges.source == RANGES_BY_DEFAULT && !data->has_ranges &&
        data->lambda_bins > 1 && data->beta_bins > 1)
        log_warning("the data histogram is two-dimensional and has no EMDRange, so the earth mover's distance covers "
                    "only the first %lu of its %lu steps in lambda; add the line EMDRange = {} to cover them all",
                    (unsigned long)((data->lambda_bins - 1) / data->beta_bins) + 1, (unsigned long)data->lambda_bins);
    const double counts = ranges_counts(&comparison->ranges, data);
    if (data->total > 0 && counts > (double)data->total)
        log_warning("the data histogram's rounded counts add up to %.0f over its ranges, which is more than its "
                    "n = %.0f, so the earth mover's distance is 0 for every model",
                    counts, (double)data->total);
}

static double variance_of(const Histogram *data, size_t bin)
{
    const double error = data->bins[bin].columns[COLUMN_FRACTION].error;
    return data->bins[bin].used ? error * error : 0.0;
}

/* With this cap, several bins with absurd errors cannot hide one another. */
static double plausible_variance(const Histogram *data, size_t bin)
{
    const double most = PLAUSIBLE_ERROR * sqrt(fmax(histogram_count(data, bin), 1.0)) / (double)data->total;
    return fmin(variance_of(data, bin), most * most);
}

/* Files that are meant for their shape alone, such as the stock client's tests, have an error of 1 throughout. */
static bool is_meant_for_mass(const Histogram *data)
{
    bool has_counts = false, has_errors = false;
    for (size_t j = 0; j < histogram_size(data); j++) {
        has_counts |= data->bins[j].used && histogram_count(data, j) > 0.0;
        has_errors |= data->bins[j].used && data->bins[j].columns[COLUMN_FRACTION].error != 1.0;
    }
    return has_counts && has_errors;
}

static void warn_about_errors(const Histogram *data)
{
    double plausible = 0.0, actual = 0.0;
    for (size_t j = 0; j < histogram_size(data); j++) {
        plausible += plausible_variance(data, j);
        actual += variance_of(data, j);
    }
    Found swamping = {0};
    for (size_t j = 0; j < histogram_size(data); j++) {
        const double own = plausible_variance(data, j);
        if (variance_of(data, j) > fmax(own, SWAMPING * (plausible - own)))
            note(&swamping, &data->bins[j]);
    }
    if (swamping.count > 0)
        log_warning("the count's error swamps the mass term in %zu of the data's bins, first at lambda = %g, beta = %g "
                    "with %g: the data's total is taken as uncertain by %.0f %%. Errors are shares of n, and a bin "
                    "without data needs 0 in its first column",
                    swamping.count, swamping.first->lambda, swamping.first->beta,
                    swamping.first->columns[COLUMN_FRACTION].error, 100.0 * sqrt(actual));
}

void score_warn_about_data(const Comparison *comparison)
{
    if (comparison->rules < RULES_1_97 && comparison->method == SHAPE_EMD &&
        component_in_use(COMPONENT_SHAPE, comparison->use))
        warn_about_ranges(comparison);
    if (!component_in_use(COMPONENT_MASS, comparison->use))
        return;
    if (comparison->rules >= RULES_1_97 && comparison->ranges.count > 1)
        log_warning("under the rules of 1.97 the mass term depends on the order of the %zu ranges, since each is held "
                    "against the errors of those before it too",
                    comparison->ranges.count);
    if (is_meant_for_mass(comparison->data))
        warn_about_errors(comparison->data);
}

typedef struct {
    double lambda, beta;
} Angles;

/* Without a model, the centres are those of `params`. */
static Angles centre_of(const Histogram *model, const HistogramParams *params, Angles width, size_t bin)
{
    if (model)
        return (Angles){model->bins[bin].lambda, model->bins[bin].beta};
    const size_t along = bin / params->beta_bins, across = bin % params->beta_bins;
    return (Angles){params->lambda_start + ((double)along + 0.5) * width.lambda,
                    params->beta_start + ((double)across + 0.5) * width.beta};
}

static bool is_near(double a, double b, double width)
{
    return fabs(a - b) <= fmin(CENTRE_ROUNDING, CENTRE_SHARE * fabs(width));
}

static void compare_centres(const Histogram *data, const Histogram *model, const HistogramParams *params, Angles width)
{
    Found moved = {0};
    for (size_t j = 0; j < histogram_size(data); j++) {
        const HistogramBin *bin = &data->bins[j];
        const Angles centre = centre_of(model, params, width, j);
        if (bin->used &&
            !(is_near(bin->lambda, centre.lambda, width.lambda) && is_near(bin->beta, centre.beta, width.beta)))
            note(&moved, bin);
    }
    if (moved.count == 0)
        return;
    const size_t row = (size_t)(moved.first - data->bins);
    const Angles centre = centre_of(model, params, width, row);
    log_warning("the data lies on another grid than the model: %zu of its %zu bins have other centres, and are "
                "compared row by row all the same. Row %zu is at lambda = %g, beta = %g, and the model's at %g, %g",
                moved.count, histogram_size(data), row + 1, moved.first->lambda, moved.first->beta, centre.lambda,
                centre.beta);
}

void score_warn_about_grid(const Histogram *data, const HistogramParams *params)
{
    if (data->lambda_bins == params->lambda_bins && data->beta_bins == params->beta_bins)
        compare_centres(data, NULL, params,
                        (Angles){(params->lambda_end - params->lambda_start) / params->lambda_bins,
                                 (params->beta_end - params->beta_start) / params->beta_bins});
}

void score_warn_about_model_grid(const Histogram *data, const Histogram *model)
{
    const HistogramBin *bins = model->bins;
    if (histogram_same_binning(data, model))
        compare_centres(data, model, NULL,
                        (Angles){model->lambda_bins > 1 ? bins[model->beta_bins].lambda - bins[0].lambda : INFINITY,
                                 model->beta_bins > 1 ? bins[1].beta - bins[0].beta : INFINITY});
}

static size_t missing_values(const Histogram *data, const Histogram *model, ComponentSet use, size_t bin)
{
    size_t count = 0;
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++)
        count += component_in_use(c, use) && score_components[c].statistic != STATISTIC_NONE &&
                 data->bins[bin].columns[score_components[c].column.place].error > 0.0 &&
                 !(score_model_measure(data, model, c, bin).error > 0.0);
    return count;
}

/* The earth mover's distance and the mass term weigh an empty bin properly, so a few such need no word. */
void score_warn_about_empty_bins(const Comparison *comparison, const Histogram *model)
{
    const Histogram *data = comparison->data;
    const ComponentSet use = comparison->use;
    const ShapeMethod method = comparison->method;
    if (!histogram_same_binning(data, model) || data->columns < components_columns(use) ||
        model->columns < components_columns(use))
        return;
    Found unmeasured = {0}, empty = {0};
    size_t values = 0;
    double missed = 0.0;
    for (size_t j = 0; j < histogram_size(data); j++) {
        if (!data->bins[j].used)
            continue;
        const size_t missing = missing_values(data, model, use, j);
        values += missing;
        if (missing > 0)
            note(&unmeasured, &data->bins[j]);
        if (histogram_count(data, j) > 0.0 && histogram_count(model, j) == 0.0) {
            note(&empty, &data->bins[j]);
            missed += data->bins[j].columns[COLUMN_FRACTION].value;
        }
    }
    if (unmeasured.count > 0)
        log_warning("the model leaves %zu of the data's bins empty or too thin to measure, first at lambda = %g, "
                    "beta = %g. Each missing value costs a flat %g, %g in all, which may be less than a poor match "
                    "would",
                    unmeasured.count, unmeasured.first->lambda, unmeasured.first->beta, MISSING_CHI_SQUARED / 2,
                    (double)values * MISSING_CHI_SQUARED / 2);
    if (empty.count == 0 || !components_count_stars(use))
        return;
    if (method == SHAPE_KULLBACK_LEIBLER || method == SHAPE_SAHA)
        log_warning("the model leaves %zu of the data's bins empty, first at lambda = %g, beta = %g, and the method %s "
                    "charges nothing for them",
                    empty.count, empty.first->lambda, empty.first->beta, shape_method_name(method));
    else if (unmeasured.count == 0 && missed > MUCH_OF_THE_DATA)
        log_warning("the model leaves %zu of the data's bins empty, first at lambda = %g, beta = %g; they hold %.0f %% "
                    "of its counts",
                    empty.count, empty.first->lambda, empty.first->beta, 100.0 * missed);
}
