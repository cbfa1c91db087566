#include "nbody/score/emd/transport.h"

#include <stdlib.h>

#include "common/maths/maths.h"
#include "common/maths/random.h"
#include "tests/support/suite.h"

enum { MOST = 16, ROWS = 2 * MOST, UNKNOWNS = MOST * MOST + ROWS };

typedef struct {
    size_t count;
    Pile a[MOST], b[MOST];
} Problem;

/* The last row is the objective and the last column the right-hand side. */
typedef double Tableau[ROWS + 1][UNKNOWNS + 1];

/* One pivot by Bland's rule; false at the optimum. */
static bool improve(Tableau table, size_t *basis)
{
    size_t column = 0, row = ROWS;
    while (column < UNKNOWNS && table[ROWS][column] > -1e-11)
        column++;
    if (column == UNKNOWNS)
        return false;
    for (size_t r = 0; r < ROWS; r++) /* every entry of a transport tableau is 0, 1 or -1 */
        if (table[r][column] > 0.5 && (row == ROWS || table[r][UNKNOWNS] < table[row][UNKNOWNS] ||
                                       (table[r][UNKNOWNS] == table[row][UNKNOWNS] && basis[r] < basis[row])))
            row = r;
    REQUIRE(row < ROWS);
    for (size_t r = 0; r <= ROWS; r++) {
        const double factor = table[r][column];
        if (r != row && factor != 0.0)
            for (size_t c = 0; c <= UNKNOWNS; c++)
                table[r][c] -= factor * table[row][c];
    }
    basis[row] = column;
    return true;
}

/* The textbook method on a dense tableau. A reward above every distance makes it move all that can be moved. */
static double by_linear_programming(const Problem *p)
{
    const double reward = 100.0;
    Tableau table = {{0}};
    size_t basis[ROWS];
    double total_a = 0.0, total_b = 0.0;
    for (size_t i = 0; i < p->count; i++) {
        total_a += table[i][UNKNOWNS] = p->a[i].weight;
        total_b += table[MOST + i][UNKNOWNS] = p->b[i].weight;
        for (size_t k = 0; k < p->count; k++) {
            table[i][i * MOST + k] = table[MOST + k][i * MOST + k] = 1.0;
            table[ROWS][i * MOST + k] = hypot(p->a[i].x - p->b[k].x, p->a[i].y - p->b[k].y) - reward;
        }
    }
    for (size_t r = 0; r < ROWS; r++) {
        basis[r] = MOST * MOST + r;
        table[r][basis[r]] = 1.0;
    }
    while (improve(table, basis))
        continue;
    return reward * fmin(total_a, total_b) - table[ROWS][UNKNOWNS];
}

static size_t draw_below(Random *random, size_t limit)
{
    return (size_t)(random_close_open(random) * (double)limit);
}

/* Lines and grids, with shared or shifted centres, with whole weights (which tie often) or fractional ones. */
static Problem draw_problem(Random *random, unsigned kind)
{
    Problem p = {.count = 1 + draw_below(random, MOST)};
    const size_t rows = kind & 1 ? 1 + draw_below(random, 4) : 1;
    for (size_t i = 0; i < 2 * p.count; i++) {
        const size_t at = i / 2, column = at / rows;
        Pile *pile = i % 2 ? &p.b[at] : &p.a[at];
        *pile = (Pile){1.5 * (double)column, 0.7 * (double)(at % rows), (double)draw_below(random, 4)};
        pile->x += kind & 2 ? random_close_open(random) : 0.0;
        pile->weight *= kind & 4 ? random_close_open(random) : 1.0;
    }
    if (kind & 8) /* equal totals */
        for (size_t i = 0; i < p.count; i++)
            p.b[i].weight = p.a[(i + 3) % p.count].weight;
    return p;
}

static double solve(Transport *transport, Problem p)
{
    return transport_work(transport, p.a, p.b, p.count);
}

static Transport *open_transport(size_t capacity, Isa isa)
{
    Status status = {0};
    Transport *transport = transport_new(capacity, isa, &status);
    REQUIRE_OK(transport, &status);
    return transport;
}

static void agrees_with_linear_programming(void)
{
    Random random;
    random_start(&random, 1);
    Transport *plain = open_transport(MOST, ISA_SCALAR), *wide = open_transport(MOST, isa_widest());
    for (unsigned round = 0; round < 960; round++) {
        const Problem p = draw_problem(&random, round % 16);
        const double work = solve(plain, p);
        CHECK_NEAR(work, by_linear_programming(&p), 1e-10);
        CHECK_NEAR(solve(wide, p), work, 0.0);
    }
    transport_free(plain);
    transport_free(wide);
}

/* Turned upright, a line is no longer recognised as one. */
static void a_long_line_gives_the_same_by_both_methods(void)
{
    enum { COUNT = 300 };
    Random random;
    random_start(&random, 2);
    Transport *transport = open_transport(COUNT, isa_widest());
    for (int round = 0; round < 5; round++) {
        Pile flat[2][COUNT], upright[2][COUNT];
        for (size_t side = 0; side < 2; side++)
            for (size_t i = 0; i < COUNT; i++) {
                const double weight = random_close_open(&random) * (side ? 0.8 + 0.1 * round : 1.0);
                flat[side][i] = (Pile){(double)i, 0.0, weight};
                upright[side][i] = (Pile){0.0, (double)i, weight};
            }
        const double work = transport_work(transport, flat[0], flat[1], COUNT);
        CHECK_NEAR(transport_work(transport, upright[0], upright[1], COUNT), work, 1e-12 * work);
    }
    transport_free(transport);
}

/* No plan moves a centre of mass with less work than the shift itself. */
static void a_shifted_map_costs_its_shift(void)
{
    enum { SIDE = 50, COUNT = SIDE * SIDE };
    Random random;
    random_start(&random, 3);
    Pile *a = calloc(2 * (size_t)COUNT, sizeof *a);
    REQUIRE(a);
    Pile *b = a + COUNT;
    for (size_t i = 0; i < SIDE; i++)
        for (size_t k = 0; k < SIDE; k++)
            a[i * SIDE + k] = b[i * SIDE + k] = (Pile){(double)i, (double)k, 0.0};
    double total = 0.0;
    for (size_t i = 0; i + 4 < SIDE; i++)
        for (size_t k = 0; k + 3 < SIDE; k++)
            total += a[i * SIDE + k].weight = b[(i + 4) * SIDE + k + 3].weight = random_close_open(&random);
    Transport *transport = open_transport(COUNT, isa_widest());
    CHECK_NEAR(transport_work(transport, a, b, COUNT) / total, 5.0, 1e-12);
    transport_free(transport);
    free(a);
}

static void unsound_piles_give_no_number(void)
{
    Transport *transport = open_transport(MOST, ISA_SCALAR);
    const Pile faults[] = {{NAN, 0.0, 1.0}, {0.0, INFINITY, 1.0}, {1e300, 1.0, 1.0}, {0.0, 0.0, -1.0}, {0.0, 0.0, NAN}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        CU_ASSERT(isnan(solve(transport, (Problem){1, {faults[i]}, {{1.0, 1.0, 1.0}}})));
    transport_free(transport);
}

SUITE(TEST(agrees_with_linear_programming), TEST(a_long_line_gives_the_same_by_both_methods),
      TEST(a_shifted_map_costs_its_shift), TEST(unsound_piles_give_no_number))
