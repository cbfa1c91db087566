/* W is the depth of the potential below that at the tidal radius, over sigma^2, and xi is r/r0. Poisson's equation is
 * integrated outwards in even steps of ln xi. */
#include "nbody/model/king.h"

#include "common/base/array.h"
#include "common/maths/maths.h"

#define LEAST_W0 1e-6
#define MOST_W0 100.0
#define LOG_STEP 0x1p-7
#define TOP_SPEED 0.99

enum { MOST_NODES = 8192, MAX_TRIES = 100000 }; /* the largest W0 takes 7,300 nodes */

typedef struct {
    double log_xi, depth;
    double pull; /* -xi dW/dxi, which times xi is the enclosed mass over sigma^2 r0 */
} KingNode;

typedef struct {
    double w0, central_share;
} Equation;

struct King {
    double core, dispersion, cut, log_mass_within_cut;
    size_t count;
    KingNode nodes[MOST_NODES];
    double log_masses[MOST_NODES];
};

/* King's exp(W) erf(sqrt W) - sqrt(4W/pi) (1 + 2W/3) is exp(W) P(5/2, W), which does not cancel for a small W. */
static double bound_share(double depth)
{
    return depth > 0.0 ? maths_gamma_shares(2.5, maths_log(depth)).lower : 0.0;
}

static Equation equation_of(double w0)
{
    return (Equation){w0, bound_share(w0)};
}

/* Over the central one. */
static double density_at(Equation equation, double depth)
{
    return maths_exp(depth - equation.w0) * bound_share(depth) / equation.central_share;
}

static double mass_at(KingNode node)
{
    return maths_exp(node.log_xi) * node.pull;
}

/* Where the density is still the central one. */
static KingNode central_node(Equation equation, double xi)
{
    return (KingNode){maths_log(xi), equation.w0 - 1.5 * xi * xi, 3.0 * xi * xi};
}

static KingNode first_node(Equation equation)
{
    return central_node(equation, 0x1p-10 * sqrt(fmin(equation.w0, 1.0)));
}

static KingNode rate_at(Equation equation, KingNode at)
{
    return (KingNode){1.0, -at.pull, 9.0 * maths_exp(2.0 * at.log_xi) * density_at(equation, at.depth) - at.pull};
}

static KingNode moved(KingNode from, double step, KingNode rate)
{
    return (KingNode){from.log_xi + step * rate.log_xi, from.depth + step * rate.depth, from.pull + step * rate.pull};
}

/* Runge and Kutta's rule of fourth order. */
static KingNode next_node(Equation equation, KingNode from, double step)
{
    const KingNode first = rate_at(equation, from), second = rate_at(equation, moved(from, step / 2.0, first));
    const KingNode third = rate_at(equation, moved(from, step / 2.0, second));
    const KingNode last = rate_at(equation, moved(from, step, third));
    return moved(from, step / 6.0, moved(moved(moved(first, 2.0, second), 2.0, third), 1.0, last));
}

/* From a node in the vacuum beyond it, where W is that of a point mass. */
static KingNode tidal_node(KingNode beyond)
{
    const double shrink = 1.0 - beyond.depth / beyond.pull;
    return (KingNode){beyond.log_xi - maths_log(shrink), 0.0, beyond.pull * shrink};
}

/* The solution at that ln xi, or at the tidal radius if that comes first. `model`, unless NULL, gets every node. */
static KingNode solve(Equation equation, double log_xi, King *model)
{
    KingNode node = first_node(equation);
    if (log_xi <= node.log_xi)
        return central_node(equation, maths_exp(log_xi));
    for (size_t i = 0; i + 1 < MOST_NODES && node.depth > 0.0 && node.log_xi < log_xi - 0x1p-40; i++) {
        if (model)
            model->nodes[model->count++] = node;
        node = next_node(equation, node, fmin(LOG_STEP, log_xi - node.log_xi));
    }
    node = node.depth > 0.0 ? node : tidal_node(node);
    if (model)
        model->nodes[model->count++] = node;
    return node;
}

static Shell king_shell(const MassProfile *profile, double r)
{
    if (r >= profile->length)
        return (Shell){.enclosed = 1.0};
    const Equation equation = equation_of(profile->shape);
    const double r0 = profile->core, total = mass_at(solve(equation, INFINITY, NULL));
    const KingNode here = solve(equation, maths_log(r / r0), NULL);
    return (Shell){.enclosed = mass_at(here) / total,
                   .density = 9.0 * density_at(equation, here.depth) / (4.0 * PI * total * r0 * r0 * r0)};
}

static bool size_king(MassProfile *profile, const Dwarf *dwarf, Sizing sizing, Status *status)
{
    (void)sizing;
    const double w0 = profile->shape = dwarf->value[DWARF_W0];
    if (w0 < LEAST_W0 || w0 > MOST_W0)
        return fail(status, "W0 must be from %g to %g", LEAST_W0, MOST_W0);
    profile->core = profile->typical_radius =
        profile->length / maths_exp(solve(equation_of(w0), INFINITY, NULL).log_xi);
    profile->amplitude = dwarf->value[DWARF_MASS];
    mass_profile_cut(profile, profile->length);
    return true;
}

const MassProfileKind king_profile = {.shell = king_shell, .size = size_king, .cost = 1e7};

King *king_new(const MassProfile *profile, Status *status)
{
    King *model = array_new(1, sizeof *model, "King models", status);
    if (!model)
        return NULL;
    const double total = mass_at(solve(equation_of(profile->shape), INFINITY, model));
    for (size_t i = 0; i < model->count; i++)
        model->log_masses[i] = maths_log(mass_at(model->nodes[i]));
    model->core = profile->core;
    model->dispersion = sqrt(profile->amplitude / (total * profile->core));
    model->cut = fmin(profile->cut, profile->length);
    model->log_mass_within_cut = maths_log(total * king_shell(profile, profile->cut).enclosed);
    return model;
}

/* Inside the first node it extrapolates, which is exact where the density is even. */
static KingNode node_enclosing(const King *model, double log_mass)
{
    size_t low = 0;
    for (size_t width = model->count - 1; width > 1; width -= width / 2)
        low += model->log_masses[low + width / 2] <= log_mass ? width / 2 : 0;
    const double rise = model->log_masses[low + 1] - model->log_masses[low];
    const double share = rise > 0.0 ? (log_mass - model->log_masses[low]) / rise : 0.0;
    return moved(model->nodes[low], share, moved(model->nodes[low + 1], -1.0, model->nodes[low]));
}

/* s = v/(sigma sqrt 2) has the density s^2 (exp(-s^2) - exp(-W)), which is below both 1/e and W^2/4. */
static double draw_scaled_speed(double depth, Random *random)
{
    const double top = fmin(0.37, depth * depth / 4.0);
    for (int attempt = 0; depth > 0.0 && attempt < MAX_TRIES; attempt++) {
        const double s = TOP_SPEED * sqrt(depth) * random_open_open(random), square = s * s;
        if (top * random_open_open(random) < -square * maths_exp(-square) * maths_expm1(square - depth))
            return s;
    }
    return 0.0;
}

Phase king_draw(const King *model, Random *random)
{
    const KingNode at = node_enclosing(model, model->log_mass_within_cut + maths_log(random_open_open(random)));
    Phase phase;
    phase.position = vec3_scale(fmin(model->core * maths_exp(at.log_xi), model->cut), random_direction(random));
    const double speed = sqrt(2.0) * model->dispersion * draw_scaled_speed(at.depth, random);
    phase.velocity = vec3_scale(speed, random_direction(random));
    return phase;
}
