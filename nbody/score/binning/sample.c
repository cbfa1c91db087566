/* Each value is taken to be Gaussian, with the intrinsic variance plus its own squared error. With equal errors, this
 * is the rule of clip.lanes.c, after which the error is taken out of the dispersion. */
#include "nbody/score/binning/sample.h"

#define LEAST_VARIANCE 1e-60 /* its inverse square is still finite */

enum { MOST_ROUNDS = 1000, ITERATIONS = 40 };

typedef struct {
    double mean, variance;
} Gaussian;

typedef struct {
    Gaussian best;
    double count;
    double mean_error, variance_error;
} Estimate;

static double variance_of(const Sample *sample, size_t i, Gaussian model)
{
    return fmax(model.variance + sample->errors[i] * sample->errors[i], LEAST_VARIANCE);
}

/* One step from `now` towards the greatest likelihood, over the values within `clipping` of `last`. A model of infinite
 * variance gives all values their plain weights. */
static Estimate improve(const Sample *sample, Gaussian now, Gaussian last, Clipping clipping)
{
    double count = 0, total = 0, squares = 0, sum = 0, noise = 0, total2 = 0, scatter = 0, blur = 0;
    for (size_t i = 0; i < sample->count; i++) {
        if (!(fabs(sample->values[i] - last.mean) < clipping.cut * sqrt(variance_of(sample, i, last))))
            continue;
        const double offset = sample->values[i] - now.mean;
        const double variance = isinf(now.variance) ? 1 : variance_of(sample, i, now);
        const double weight = sample->weights[i] / variance, weight2 = weight / variance;
        count++;
        total += weight;
        squares += weight * weight;
        sum += weight * offset;
        noise += weight * weight * variance;
        total2 += weight2;
        scatter += weight2 * offset * offset;
        blur += weight2 * sample->errors[i] * sample->errors[i];
    }
    /* As many equal weights would be as precise. */
    const double n = fmax(total * total / squares, 2);
    return (Estimate){{now.mean + sum / total, fmax((clipping.correction * n / (n - 1) * scatter - blur) / total2, 0)},
                      count,
                      sqrt(noise) / total,
                      2 * sqrt(squares * (n + 1) / (n - 1)) / total2};
}

static Estimate estimate(const Sample *sample, Gaussian last, Clipping clipping)
{
    Estimate result = {.best = last};
    for (int i = 0; i < ITERATIONS; i++)
        result = improve(sample, result.best, last, clipping);
    return result;
}

static Statistics fit(const Sample *sample, Clipping clipping, uint32_t rounds)
{
    Estimate kept = estimate(sample, (Gaussian){sample->values[0], INFINITY}, (Clipping){1, 1});
    bool has_mean = true;
    for (uint32_t round = 0; round < rounds && round < MOST_ROUNDS && has_mean; round++) {
        const Estimate next = estimate(sample, kept.best, clipping);
        has_mean = next.count >= (double)CLIP_FEWEST;
        kept = has_mean ? next : kept;
    }
    /* A dispersion's error grows as it shrinks, up to that of one that cannot be told from 0. */
    const double deviation = sqrt(kept.best.variance), half = kept.variance_error / 2;
    Statistics result = STATISTICS_MISSING;
    if (half > 2 * LEAST_VARIANCE) {
        result.dispersion = (Measure){deviation, half / fmax(deviation, sqrt(half))};
        result.average = has_mean ? (Measure){kept.best.mean, kept.mean_error} : result.average;
    }
    return result;
}

void sample_even_out_relative_errors(Sample *sample)
{
    double mean = 0;
    for (size_t i = 0; i < sample->count; i++)
        mean += sample->values[i] / (double)sample->count;
    for (size_t i = 0; i < sample->count; i++)
        sample->errors[i] *= mean / sample->values[i];
}

Statistics sample_statistics(Sample *sample, Clipping clipping, uint32_t rounds, Isa isa)
{
    double known = 0, sum = 0;
    bool is_weighted = false;
    if (sample->count < CLIP_FEWEST)
        return STATISTICS_MISSING;
    for (size_t i = 0; i < sample->count; i++) {
        known += sample->errors[i] > 0;
        sum += sample->errors[i];
        is_weighted |= sample->weights[i] != sample->weights[0];
    }
    if (known == 0 && !is_weighted)
        return LANES_PICK(clip_code, isa)->run(sample->values, sample->count, clipping, rounds);
    for (size_t i = 0; known > 0 && i < sample->count; i++)
        sample->errors[i] = sample->errors[i] > 0 ? sample->errors[i] : sum / known;
    return fit(sample, clipping, rounds);
}
