/* Everything is tabulated on one mesh, even in ln r. Cell j lies between nodes j and j + 1, and stands also for the
 * energies between their potentials. Differences of potential are summed from the pull across each cell, since in a
 * core they would be lost in a subtraction. */
#include "nbody/model/eddington.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"

enum { CELLS = 3072, NODES = CELLS + 1, FIRST_BAND = 4, MAX_BANDS = 12, MAX_TRIES = 100000 };

#define MESH_MARGIN 1e4 /* how far the mesh reaches beyond the model's shortest and longest lengths */
#define MAX_LENGTH_RATIO 1e18
#define TOP_SPEED 0.99 /* of the escape speed */

typedef struct {
    double mass_within_cut; /* at amplitude 1; 0 if the component has shrunk to a point */
    double log_mass[NODES]; /* enclosed */
    double response[NODES]; /* d rho/d Psi */
    double weight[NODES];   /* minus the integral of f dE from this node outwards, so it rises towards 0 */
} Population;

struct Eddington {
    double first_log_radius, log_step;
    double gap[NODES];   /* the fall of Psi across a cell, or from the last node to infinity */
    double depth[NODES]; /* Phi above that at the first node: precise near the centre */
    double phi[NODES];   /* precise far out */
    bool massless;
    Population populations[EDDINGTON_MAX_COMPONENTS];
};

/* Places on the mesh are cell numbers with a fraction. */
static size_t cell_of(double place)
{
    return place < 1.0 ? 0 : place < (double)CELLS ? (size_t)place : CELLS - 1;
}

static double value_at(const double *values, double place)
{
    const size_t cell = cell_of(place);
    return values[cell] + (place - (double)cell) * (values[cell + 1] - values[cell]);
}

/* The inverse of value_at, for values that never fall. */
static double place_of(const double *values, double value)
{
    size_t low = 0;
    for (size_t width = CELLS; width > 1; width -= width / 2)
        low += values[low + width / 2] <= value ? width / 2 : 0;
    const double rise = values[low + 1] - values[low];
    return (double)low + (rise > 0.0 ? (value - values[low]) / rise : 0.0);
}

static double radius_at(const Eddington *model, double place)
{
    return maths_exp(model->first_log_radius + place * model->log_step);
}

static bool lay_mesh(Eddington *model, const MassProfile *profiles, size_t count, Status *status)
{
    double shortest = profiles[0].length, longest = shortest;
    for (size_t i = 0; i < count; i++) {
        const double lengths[] = {profiles[i].length, profiles[i].core, profiles[i].core_edge, profiles[i].innermost,
                                  profiles[i].cut};
        for (size_t k = 0; k < COUNT_OF(lengths); k++) {
            shortest = lengths[k] > 0.0 && lengths[k] < shortest ? lengths[k] : shortest;
            longest = lengths[k] > longest ? lengths[k] : longest;
        }
    }
    if (!(shortest > 0.0 && longest / shortest <= MAX_LENGTH_RATIO))
        return fail(status, "the model's radii, from %g to %g, span too wide a range", shortest, longest);
    model->first_log_radius = maths_log(shortest / MESH_MARGIN);
    model->log_step = (maths_log(longest * MESH_MARGIN) - model->first_log_radius) / (double)CELLS;
    return true;
}

static Shell total_shell(const MassProfile *profiles, size_t count, double r)
{
    Shell total = {0};
    for (size_t i = 0; i < count; i++) {
        const Shell shell = mass_profile_shell(&profiles[i], r);
        total.enclosed += profiles[i].amplitude * shell.enclosed;
        total.density += profiles[i].amplitude * shell.density;
    }
    return total;
}

static void tabulate_potential(Eddington *model, const MassProfile *profiles, size_t count)
{
    const double gauss = 0.5 / sqrt(3.0);
    for (size_t j = 0; j < CELLS; j++) {
        const double inner = radius_at(model, (double)j + 0.5 - gauss),
                     outer = radius_at(model, (double)j + 0.5 + gauss);
        model->gap[j] = 0.5 * model->log_step *
                        (total_shell(profiles, count, inner).enclosed / inner +
                         total_shell(profiles, count, outer).enclosed / outer);
        model->depth[j + 1] = model->depth[j] + model->gap[j];
    }
    /* The second term is for the mass outside the mesh, which matters only where the density falls as r^-3. */
    const double edge = radius_at(model, CELLS);
    const Shell last = total_shell(profiles, count, edge);
    model->gap[CELLS] = last.enclosed / edge + 4.0 * PI * last.density * edge * edge;
    model->phi[CELLS] = -model->gap[CELLS];
    for (size_t j = CELLS; j-- > 0;)
        model->phi[j] = model->phi[j + 1] - model->gap[j];
    model->massless = last.enclosed == 0.0;
}

static void tabulate_profile(Eddington *model, const MassProfile *profiles, size_t count, size_t component)
{
    const MassProfile *profile = &profiles[component];
    Population *population = &model->populations[component];
    population->mass_within_cut = profile->cut > 0.0 ? mass_profile_shell(profile, profile->cut).enclosed : 0.0;
    for (size_t j = 0; j < NODES; j++) {
        const double r = radius_at(model, (double)j);
        const Shell shell = mass_profile_shell(profile, r);
        population->log_mass[j] = maths_log(shell.enclosed);
        population->response[j] = -shell.slope * shell.density * r / total_shell(profiles, count, r).enclosed;
    }
}

/* f(E) is, but for a constant, the integral of d(response)/sqrt(E - Psi) over Psi < E. With the response linear in Psi
 * across each cell that has a closed form, singular end included, and a kink in the density needs no special care.
 * It is taken at each cell's middle energy. Where it is negative no isotropic equilibrium exists, and it counts as 0.
 */
static void invert(Eddington *model)
{
    for (size_t j = CELLS; j-- > 0;) {
        double f[EDDINGTON_MAX_COMPONENTS] = {0}, drop = -0.5 * model->gap[j], root = 0.0;
        for (size_t k = j; k < NODES; k++) {
            drop += model->gap[k];
            const double next_root = sqrt(drop), kernel = (k == j ? 0.5 : 1.0) / (root + next_root);
            for (size_t i = 0; i < EDDINGTON_MAX_COMPONENTS; i++) {
                const double *response = model->populations[i].response;
                f[i] += kernel * (response[k] - (k < CELLS ? response[k + 1] : 0.0));
            }
            root = next_root;
        }
        for (size_t i = 0; i < EDDINGTON_MAX_COMPONENTS; i++) {
            double *weight = model->populations[i].weight;
            weight[j] = weight[j + 1] - (f[i] < 0.0 ? 0.0 : f[i]) * model->gap[j];
        }
    }
}

Eddington *eddington_new(const MassProfile *profiles, size_t count, Status *status)
{
    Eddington *model = array_new(1, sizeof *model, "distribution functions", status);
    bool ok = model && lay_mesh(model, profiles, count, status);
    if (ok) {
        tabulate_potential(model, profiles, count);
        for (size_t i = 0; i < count; i++)
            tabulate_profile(model, profiles, count, i);
        if (!model->massless)
            invert(model);
    }
    for (size_t i = 0; ok && i < count; i++) {
        const Population *population = &model->populations[i];
        if (!isfinite(population->weight[0] + population->log_mass[0] + model->phi[0]))
            ok = fail(status, "the model's masses and radii are too large or too small to compute with");
    }
    if (ok)
        return model;
    free(model);
    return NULL;
}

/* The kinetic energy K of a body at that place has the density f(Psi - K) sqrt(K). A band of cells is chosen, then an
 * energy in it by f alone, which is kept with the chance sqrt(K) over the band's largest. The bands double in width,
 * so few draws are wasted however cold the component is. */
static double draw_speed(const Eddington *model, const double *weight, double place, Random *random)
{
    const double psi = -value_at(model->phi, place);
    const double *level = value_at(model->depth, place) < psi ? model->depth : model->phi;
    const double here = value_at(level, place), last = place_of(model->phi, -(1.0 - TOP_SPEED * TOP_SPEED) * psi);

    double ends[MAX_BANDS + 1] = {value_at(weight, place)}, tops[MAX_BANDS] = {0}, shares[MAX_BANDS] = {0};
    double total = 0.0, end = place;
    size_t bands = 0;
    for (; bands < MAX_BANDS && end < last; bands++) {
        end = place + (double)(FIRST_BAND << bands) < last ? place + (double)(FIRST_BAND << bands) : last;
        ends[bands + 1] = value_at(weight, end);
        tops[bands] = value_at(level, end) - here;
        total += (ends[bands + 1] - ends[bands]) * sqrt(tops[bands]);
        shares[bands] = total;
    }
    for (int attempt = 0; total > 0.0 && attempt < MAX_TRIES; attempt++) {
        const double pick = total * random_open_open(random);
        size_t band = 0;
        while (band + 1 < bands && shares[band] < pick)
            band++;
        const double drawn = random_between(random, ends[band], ends[band + 1]);
        const double kinetic = value_at(level, place_of(weight, drawn)) - here, chance = random_open_open(random);
        if (chance * chance * tops[band] < kinetic && kinetic <= tops[band])
            return sqrt(2.0 * kinetic);
    }
    return 0.0; /* f is 0 at every energy that the body could have */
}

Phase eddington_draw(const Eddington *model, size_t component, Random *random)
{
    const Population *population = &model->populations[component];
    Phase phase = {0};
    if (population->mass_within_cut == 0.0)
        return phase;
    const double place =
        place_of(population->log_mass, maths_log(population->mass_within_cut * random_open_open(random)));
    phase.position = vec3_scale(radius_at(model, place), random_direction(random));
    const double speed =
        model->massless ? 0.0 : draw_speed(model, population->weight, place > 0.0 ? place : 0.0, random);
    phase.velocity = vec3_scale(speed, random_direction(random));
    return phase;
}
