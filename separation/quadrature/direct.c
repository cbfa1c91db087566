#include "separation/quadrature/direct.h"

#include "common/base/array.h"
#include "separation/model/sum.h"

enum { REMEMBERED = 64 }; /* the rules of each axis that a batch's tiles can share */

typedef struct {
    double positions[TILE_DISTANCES + AXIS_SLACK], weights[TILE_DISTANCES + AXIS_SLACK];
    uint32_t first_step, steps;
} Piece;

static uint32_t steps_in_tile(const Axis *axis)
{
    return axis->kind == AXIS_DISTANCE ? TILE_DISTANCES / axis->rows : TILE_SIDE;
}

static size_t piece_count(const Axis *axis)
{
    return pieces_of(axis->steps, steps_in_tile(axis));
}

/* Returns the number of nodes, which come row by row. */
static size_t read_piece(const Axis *axis, size_t number, Piece *piece)
{
    NodeRun runs[MAX_CONVOLVE];
    piece->first_step = (uint32_t)number * steps_in_tile(axis);
    piece->steps = (uint32_t)size_min(steps_in_tile(axis), axis->steps - piece->first_step);
    for (uint32_t row = 0; row < axis->rows; row++)
        runs[row] = (NodeRun){row, piece->first_step, piece->steps};
    axis_read(axis, runs, axis->rows, piece->positions, piece->weights);
    return (size_t)axis->rows * piece->steps;
}

uint64_t direct_tile_count(const Axis axes[AXES])
{
    return (uint64_t)piece_count(&axes[AXIS_DISTANCE]) * piece_count(&axes[AXIS_MU]) * piece_count(&axes[AXIS_NU]);
}

typedef struct {
    size_t number;
    Placement placement;
} Placed;

static Placement place_piece(const Axis *axis, size_t number, Placed *placed, Batch *batch)
{
    if (placed->placement.count == 0 || placed->number != number) {
        Piece piece;
        const size_t count = read_piece(axis, number, &piece);
        axis_pack(axis, piece.positions, piece.weights, count,
                  batch_place(batch, axis->kind, axis_packed_count(axis, count), &placed->placement));
        placed->number = number;
    }
    return placed->placement;
}

/* A tile's number has the pieces of distance, mu and nu as its digits. */
void direct_fill(const Axis axes[AXES], uint64_t first, Batch *batch)
{
    Placed placed[AXES][REMEMBERED] = {0};
    const size_t counts[AXES] = {piece_count(&axes[0]), piece_count(&axes[1]), piece_count(&axes[2])};
    size_t digits[AXES] = {first / counts[2] / counts[1], first / counts[2] % counts[1], first % counts[2]};
    while (digits[0] < counts[0] && !batch_is_full(batch)) {
        Placement rules[AXES];
        for (int axis = 0; axis < AXES; axis++)
            rules[axis] = place_piece(&axes[axis], digits[axis], &placed[axis][digits[axis] % REMEMBERED], batch);
        batch_add(batch, rules);
        for (int axis = AXES - 1; ++digits[axis] == counts[axis] && axis > 0; axis--)
            digits[axis] = 0;
    }
}

static double auxiliary_factor(const Axis *axis, const Term *term)
{
    Sum sum = {0};
    for (size_t number = 0; number < piece_count(axis); number++) {
        Piece piece;
        read_piece(axis, number, &piece);
        for (uint32_t i = 0; i < piece.steps; i++) {
            if (axis->kind != AXIS_DISTANCE) {
                sum_add(&sum, piece.weights[i]);
                continue;
            }
            const double magnitude = sky_magnitude(axis->shells[piece.first_step + i].r);
            for (uint32_t row = 0; row < axis->rows; row++)
                sum_add(&sum, piece.weights[row * piece.steps + i] *
                                  auxiliary_density(term, magnitude + axis->convolution->nodes[row].offset));
        }
    }
    return sum_value(sum);
}

double direct_auxiliary(const Axis axes[AXES], const Term *term)
{
    double product = 1.0;
    for (int axis = 0; axis < AXES; axis++)
        product *= auxiliary_factor(&axes[axis], term);
    return product;
}
