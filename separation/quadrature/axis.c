#include "separation/quadrature/axis.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "separation/quadrature/rules.h"

/* With D the distance at a shell's inner edge and D g that at its outer, the sample is at D (1 + g) / 2 and the
 * volume is D^3 (g^3 - 1) / 3. */
static bool make_shells(Axis *axis, double sign, Status *status)
{
    axis->shells = array_new(axis->steps, sizeof *axis->shells, "steps in magnitude", status);
    if (!axis->shells)
        return false;
    const double log_growth = axis->step / (5.0 * LOG10_E);
    const double middle = 1.0 + 0.5 * maths_expm1(log_growth), volume = sign * maths_expm1(3.0 * log_growth) / 3.0;
    for (uint32_t i = 0; i < axis->steps; i++) {
        const double inner = sky_distance(axis->start + i * axis->step), r = inner * middle;
        const Selection selection = selection_at(r, axis->convolution->modfit);
        axis->shells[i] = (DistanceShell){r, inner * inner * inner * volume * selection.scale, selection.steepness};
    }
    return true;
}

bool axis_init(Axis *axis, int kind, Range range, const Convolution *convolution, Isa isa, Status *status)
{
    /* A range that runs backwards has the same cells, with negative volumes. */
    const double sign = range.max < range.min ? -1.0 : 1.0;
    *axis = (Axis){.kind = kind,
                   .rows = kind == AXIS_DISTANCE ? convolution->count : 1,
                   .steps = range.steps,
                   .start = sign < 0.0 ? range.max : range.min,
                   .step = fabs(range.max - range.min) / range.steps,
                   .convolution = convolution,
                   .isa = isa};
    if (kind == AXIS_DISTANCE)
        return make_shells(axis, sign, status);
    if (kind == AXIS_MU) {
        axis->start -= NODE_MU;
        axis->width = sign * maths_radians(axis->step);
    } else {
        axis->width = sign * 2.0 * maths_sin(maths_radians(0.5 * axis->step)); /* sin b - sin a = width cos middle */
    }
    return true;
}

void axis_free(Axis *axis)
{
    free(axis->shells);
    axis->shells = NULL;
}

/* Runs can be a node or two long, so the weights' exponentials are taken for all of them together. Rows come in order,
 * and those with a spread come last. */
static void read_distances(const Axis *axis, const NodeRun *runs, size_t run_count, double *positions, double *weights)
{
    const MagnitudeNode *nodes = axis->convolution->nodes;
    size_t plain = 0, count = 0;
    for (const NodeRun *run = runs; run < runs + run_count; run++) {
        const double spread = nodes[run->row].spread;
        if (spread == 0.0)
            count = plain += run->count;
        for (uint32_t i = 0; spread != 0.0 && i < run->count; i++)
            weights[count++] = spread * axis->shells[run->first + i].steepness;
    }
    memset(weights + count, 0, AXIS_SLACK * sizeof *weights);
    LANES_PICK(rule_routines, axis->isa)->falloffs(weights + plain, count - plain);
    count = 0;
    for (const NodeRun *run = runs; run < runs + run_count; run++) {
        const MagnitudeNode node = nodes[run->row];
        const DistanceShell *shells = axis->shells + run->first;
        for (uint32_t i = 0; i < run->count; i++, count++) {
            positions[count] = shells[i].r * node.ratio;
            weights[count] = shells[i].weight * node.weight * (count < plain ? 1.0 : weights[count]);
        }
    }
}

void axis_read(const Axis *axis, const NodeRun *runs, size_t run_count, double *positions, double *weights)
{
    if (axis->kind == AXIS_DISTANCE) {
        read_distances(axis, runs, run_count, positions, weights);
        return;
    }
    for (const NodeRun *run = runs; run < runs + run_count; run++)
        for (uint32_t i = 0; i < run->count; i++, positions++, weights++) {
            *positions = axis_position(axis, 0, run->first + i);
            *weights = axis->kind == AXIS_NU ? axis->width * maths_cos(*positions) : axis->width;
        }
}

size_t axis_packed_count(const Axis *axis, size_t count)
{
    return axis->kind == AXIS_DISTANCE ? pieces_of(count, QUAD) * QUAD : count;
}

void axis_pack(const Axis *axis, const double *positions, const double *weights, size_t count, double *out)
{
    for (size_t i = 0, end = axis_packed_count(axis, count); i < end; i++) {
        const double position = positions[size_min(i, count - 1)];
        if (axis->kind == AXIS_DISTANCE) {
            *out++ = position;
        } else {
            *out++ = maths_cos(position);
            *out++ = maths_sin(position);
        }
        *out++ = i < count ? weights[i] : 0.0;
        if (axis->kind != AXIS_DISTANCE)
            *out++ = 0.0;
    }
}
