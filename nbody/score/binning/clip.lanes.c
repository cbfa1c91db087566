#include "nbody/score/binning/clip.h"

#include "common/maths/maths.h"
#include "kernels/real.h"

/* Value i goes into partial sum i mod STRANDS, whatever the number of lanes. */
enum { STRANDS = 8, VECTORS = STRANDS / LANES };

typedef struct {
    const double *values;
    size_t whole;         /* how many of them fill whole rows of strands */
    double tail[STRANDS]; /* the others, then NaNs, which no window holds */
} Sample;

/* The values nearer to `centre` than `reach`. */
typedef struct {
    double centre, reach;
} Window;

typedef struct {
    double count, mean, variance;
} ClipSums;

typedef struct {
    Real count[VECTORS], sum[VECTORS], squares[VECTORS];
} Strands;

INLINE void add_row(Strands *strands, const double *row, Window window, double origin)
{
    for (int v = 0; v < VECTORS; v++) {
        const Real value = real_load(row + v * LANES);
        const Mask inside = real_lt(real_abs(value - window.centre), real_of(window.reach));
        const Real offset = real_keep(inside, value - origin);
        strands->count[v] += real_keep(inside, real_of(1.0));
        strands->sum[v] += offset;
        strands->squares[v] += offset * offset;
    }
}

INLINE double total_of(const Real *vectors)
{
    double s[STRANDS];
    for (int v = 0; v < VECTORS; v++)
        real_store(s + v * LANES, vectors[v]);
    return ((s[0] + s[4]) + (s[1] + s[5])) + ((s[2] + s[6]) + (s[3] + s[7]));
}

static ClipSums moments_about(const Sample *sample, Window window, double origin)
{
    Strands strands;
    for (int v = 0; v < VECTORS; v++)
        strands.count[v] = strands.sum[v] = strands.squares[v] = real_of(0.0);
    for (size_t at = 0; at < sample->whole; at += STRANDS)
        add_row(&strands, sample->values + at, window, origin);
    add_row(&strands, sample->tail, window, origin);

    const double count = total_of(strands.count), sum = total_of(strands.sum), shift = sum / count;
    const double scatter = total_of(strands.squares) - sum * shift;
    return (ClipSums){count, origin + shift, (scatter < 0.0 ? 0.0 : scatter) / (count - 1.0)};
}

/* One pass about an origin near the mean loses next to nothing. Where it was not near, a second pass follows. */
static ClipSums moments_of(const Sample *sample, Window window, double origin)
{
    const ClipSums first = moments_about(sample, window, origin);
    const double miss = first.mean - origin;
    return miss * miss > 4.0 * first.variance ? moments_about(sample, window, first.mean) : first;
}

static Statistics run(const double *values, size_t count, Clipping clipping, uint32_t rounds)
{
    Sample sample = {.values = values, .whole = count - count % STRANDS};
    for (size_t i = 0; i < STRANDS; i++)
        sample.tail[i] = sample.whole + i < count ? values[sample.whole + i] : (double)NAN;

    ClipSums kept = moments_of(&sample, (Window){0.0, INFINITY}, values[0]);
    if (kept.count != (double)count) /* some value is not finite */
        kept = (ClipSums){(double)count, NAN, NAN};

    /* With one origin for all rounds, the same values give the same bits, so a repeated window ends the search. */
    const double origin = kept.mean;
    double deviation = sqrt(kept.variance), n = kept.count;
    Window window = {NAN, NAN};
    for (uint32_t round = 0; round < rounds && kept.count > 0.0; round++) {
        const Window next = {kept.mean, clipping.cut * deviation};
        if (next.centre == window.centre && next.reach == window.reach)
            break;
        window = next;
        kept = moments_of(&sample, window, origin);
        if (kept.count >= (double)CLIP_FEWEST) {
            deviation = sqrt(clipping.correction * kept.variance);
            n = kept.count;
        }
    }

    Statistics result = STATISTICS_MISSING;
    result.dispersion.value = maths_canonical(deviation);
    result.dispersion.error = maths_canonical(deviation * sqrt((n + 1.0) / (n * (n - 1.0))));
    if (kept.count >= (double)CLIP_FEWEST)
        result.average = (Measure){maths_canonical(kept.mean), maths_canonical(deviation / sqrt(kept.count))};
    return result;
}

const ClipCode LANES_NAME(clip_code) = {run};
