#include "separation/likelihood/membership.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "separation/engine/cpu.h"
#include "separation/model/terms.h"

enum { WINDOW = 2 * BLOCK };

struct Membership {
    Cpu cpu;
    Shape shape;
    StarWork window; /* the stars whose densities are at hand */
    Term *terms;
    MixturePart *components;
    double *densities;
};

Membership *membership_new(const Survey *survey, const Model *model, const double *integrals, const Catalogue *stars,
                           Backend *backend, Status *status)
{
    Membership *membership = array_new(1, sizeof *membership, "memberships", status);
    if (!membership)
        return NULL;
    membership->cpu = (Cpu){backend_pool(backend), backend_isa(backend)};
    membership->terms = array_new(term_count(model), sizeof(Term), "terms", status);
    membership->components = array_new(model->stream_count + 1, sizeof(MixturePart), "components", status);
    membership->densities = array_new(term_count(model), WINDOW * sizeof(double), "terms", status);
    if (!membership->terms || !membership->components || !membership->densities) {
        membership_free(membership);
        return NULL;
    }
    shape_init(&membership->shape, survey, model);
    model_terms(model, &membership->shape.frame, membership->terms);
    for (size_t j = 0; j <= model->stream_count; j++)
        membership->components[j].integral = integrals[j];
    const Prediction prediction = {membership->terms, model_mixture(model, membership->components),
                                   membership->components};
    membership->window = (StarWork){.stars = stars, .stride = WINDOW, .prediction = prediction};
    return membership;
}

void membership_free(Membership *membership)
{
    if (!membership)
        return;
    free(membership->terms);
    free(membership->components);
    free(membership->densities);
    free(membership);
}

double membership_of(Membership *membership, size_t star, double *probabilities)
{
    StarWork *window = &membership->window;
    if (star < window->first || star >= window->first + window->count) {
        window->first = star - star % WINDOW;
        window->count = size_min(WINDOW, window->stars->count - window->first);
        cpu_star_densities(membership->cpu, &membership->shape, window, membership->densities);
    }
    const Mixture *mixture = &window->prediction.mixture;
    double total = 0.0;
    for (uint32_t j = 0; j <= membership->shape.stream_count; j++)
        total += probabilities[j] =
            star_component(mixture, membership->components, j, membership->densities + star % WINDOW, WINDOW);
    for (size_t j = 0; j <= membership->shape.stream_count; j++)
        probabilities[j] /= total;
    return total / mixture->total_weight;
}

double membership_share(const Membership *membership, size_t j)
{
    return membership->components[j].weight / membership->window.prediction.mixture.total_weight;
}
