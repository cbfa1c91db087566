#include "nbody/score/methods.h"

#include "common/maths/maths.h"

/* What a term may depend on. */
typedef struct {
    double x, u; /* the data's fraction, and the model's over `used_total` */
    double error, data_count, model_fraction;
    double simulated, used_total;
} Cell;

static bool either_small(double a, double b)
{
    return fabs(a) < 1e-10 || fabs(b) < 1e-10;
}

static double square(double x)
{
    return x * x;
}

static double original(const Cell *c)
{
    return square((c->x - c->u) / c->error);
}

static double alt_original(const Cell *c)
{
    const double model_variance = (1.0 - 1.0 / c->simulated) / (c->simulated * square(c->used_total));
    return square(c->x - c->u) / (square(c->error) + model_variance);
}

static double chisq_alt(const Cell *c)
{
    return square(c->x - c->u) / (2.0 * (c->x + c->u));
}

static double poisson(const Cell *c)
{
    return either_small(c->x, c->u) ? 2.0 * c->x : 2.0 * (c->x - c->u - c->u * maths_log(c->x / c->u));
}

static double kolmogorov(const Cell *c)
{
    return fabs(c->x - c->u);
}

static double kullback_leibler(const Cell *c)
{
    if (either_small(c->x, c->u))
        return 0.0;
    return c->x * maths_log(2.0 * c->x / (c->x + c->u)) + c->u * maths_log(2.0 * c->u / (c->x + c->u));
}

static double stirling(double y)
{
    return (y + 0.5) * maths_log(y);
}

static double saha(const Cell *c)
{
    const double a = c->model_fraction, b = c->data_count;
    return either_small(a, b) ? 0.0 : stirling(a + b) - stirling(a) - stirling(b) - 0.5 * maths_log(2.0 * PI);
}

static const struct {
    const char *name;
    double (*term)(const Cell *cell);
    bool largest; /* instead of the sum */
} methods[SHAPE_METHODS] = {
    [SHAPE_EMD] = {"EMD", NULL, false},
    [SHAPE_ORIGINAL] = {"Original", original, false},
    [SHAPE_ALT_ORIGINAL] = {"AltOriginal", alt_original, false},
    [SHAPE_CHISQ_ALT] = {"ChisqAlt", chisq_alt, false},
    [SHAPE_POISSON] = {"Poisson", poisson, false},
    [SHAPE_KOLMOGOROV] = {"Kolmogorov", kolmogorov, true},
    [SHAPE_KULLBACK_LEIBLER] = {"KullbackLeibler", kullback_leibler, false},
    [SHAPE_SAHA] = {"Saha", saha, false},
};

const char *shape_method_name(ShapeMethod method)
{
    return methods[method].name;
}

double method_penalty(ShapeMethod method, const Histogram *data, const Histogram *model, double used_total)
{
    if (model->total == 0)
        return INFINITY;
    /* The stock client takes L^2 bins, whether or not there are so many. */
    const size_t rows = data->beta_bins < data->lambda_bins ? data->beta_bins : data->lambda_bins;
    double penalty = 0.0;
    for (size_t j = 0; j < data->lambda_bins * rows; j++) {
        if (!data->bins[j].used)
            continue;
        const Measure observed = data->bins[j].columns[COLUMN_FRACTION];
        const double fraction = model->bins[j].columns[COLUMN_FRACTION].value;
        const double term = methods[method].term(&(Cell){
            .x = observed.value,
            .u = fraction / used_total,
            .error = observed.error,
            .data_count = histogram_count(data, j),
            .model_fraction = fraction,
            .simulated = (double)model->simulated,
            .used_total = used_total,
        });
        if (!methods[method].largest)
            penalty += term;
        else if (term > penalty || isnan(term))
            penalty = term;
    }
    return penalty;
}
