#include "separation/quadrature/integrator.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "separation/quadrature/direct.h"
#include "separation/quadrature/reduced.h"

enum { KEPT_BYTES = 8 << 20 }; /* for the areas other than the one in hand */

/* An area's rules. They serve every term of every model. */
typedef struct {
    bool ready;
    Axis axes[AXES];
    PanelTree trees[AXES];
} Mesh;

struct Integrator {
    const Survey *survey;
    Quadrature quadrature;
    Isa isa;
    Pool *pool;
    Frame frame;
    Convolution convolution;
    Chebyshev chebyshev;
    Mesh *meshes;
    Batch *batch;

    Term term;
    Mesh *mesh;
    IntegralState state;
    ReducedPass pass;
    bool done;
};

Integrator *integrator_new(const Survey *survey, Quadrature quadrature, Isa isa, Pool *pool, Status *status)
{
    Integrator *integrator = array_new(1, sizeof *integrator, "integrators", status);
    if (!integrator)
        return NULL;
    *integrator = (Integrator){
        .survey = survey, .quadrature = quadrature, .isa = isa, .pool = pool, .frame = sky_frame(survey->wedge)};
    convolution_init(&integrator->convolution, survey->convolve, survey->modfit);
    chebyshev_init(&integrator->chebyshev);
    integrator->meshes = array_new(survey->area_count, sizeof(Mesh), "areas", status);
    integrator->batch = calloc(1, sizeof(Batch)); /* unlike array_new, it leaves the unused pages untouched */
    if (!integrator->meshes || !integrator->batch) {
        integrator_free(integrator);
        status_set(status, ERROR_HOST, "no memory for the quadrature");
        return NULL;
    }
    return integrator;
}

static void mesh_free(Mesh *mesh)
{
    for (int axis = 0; axis < AXES; axis++) {
        panels_free(&mesh->trees[axis]);
        axis_free(&mesh->axes[axis]);
    }
    mesh->ready = false;
}

void integrator_free(Integrator *integrator)
{
    if (!integrator)
        return;
    for (size_t i = 0; integrator->meshes && i < integrator->survey->area_count; i++)
        mesh_free(&integrator->meshes[i]);
    pass_free(&integrator->pass);
    free(integrator->meshes);
    free(integrator->batch);
    free(integrator);
}

static size_t mesh_bytes(const Mesh *mesh)
{
    return mesh->axes[AXIS_DISTANCE].steps * sizeof(DistanceShell) + mesh->trees[0].bytes + mesh->trees[1].bytes +
           mesh->trees[2].bytes;
}

static bool take_up_area(Integrator *integrator, size_t area, Status *status)
{
    size_t kept = 0;
    for (size_t i = 0; i < integrator->survey->area_count; i++) {
        Mesh *other = &integrator->meshes[i];
        if (i == area || !other->ready)
            continue;
        if (kept + mesh_bytes(other) > KEPT_BYTES)
            mesh_free(other);
        else
            kept += mesh_bytes(other);
    }
    Mesh *mesh = integrator->mesh = &integrator->meshes[area];
    for (int kind = 0; kind < AXES && !mesh->ready; kind++) {
        Axis *axis = &mesh->axes[kind];
        if (!axis_init(axis, kind, integrator->survey->areas[area].ranges[kind], &integrator->convolution,
                       integrator->isa, status) ||
            (integrator->quadrature == QUADRATURE_REDUCED &&
             !panels_init(&mesh->trees[kind], axis, &integrator->chebyshev, integrator->pool, status))) {
            mesh_free(mesh);
            return false;
        }
    }
    mesh->ready = true;
    return true;
}

static bool finish_with(Integrator *integrator, double value)
{
    integrator->state = (IntegralState){.sum = {value, 0.0}};
    integrator->done = true;
    return true;
}

static bool start_pass(Integrator *integrator, Status *status)
{
    return pass_start(&integrator->pass, integrator->mesh->trees, &integrator->frame, &integrator->term,
                      integrator->state.log_threshold, integrator->state.tiles, status);
}

bool integrator_start(Integrator *integrator, const Term *term, size_t area, IntegralState state, Status *status)
{
    integrator->term = *term;
    integrator->state = state.tiles > 0 ? state : (IntegralState){0};
    integrator->done = false;
    if (term->kind == TERM_NONE)
        return finish_with(integrator, 0.0);
    if (!take_up_area(integrator, area, status))
        return false;
    const Mesh *mesh = integrator->mesh;
    if (term->kind == TERM_AUXILIARY)
        return finish_with(integrator, direct_auxiliary(mesh->axes, term));
    if (integrator->quadrature == QUADRATURE_DIRECT)
        return true;

    const double weight = mesh->trees[0].root->weight * mesh->trees[1].root->weight * mesh->trees[2].root->weight;
    if (weight == 0.0 || !isfinite(weight))
        return finish_with(integrator, weight == 0.0 ? 0.0 : NAN);
    if (state.tiles == 0)
        integrator->state.log_threshold = reduced_first_threshold(mesh->trees, &integrator->frame, term);
    return start_pass(integrator, status);
}

Batch *integrator_next(Integrator *integrator, double budget, Status *status)
{
    batch_clear(integrator->batch, &integrator->term, budget);
    if (integrator->quadrature == QUADRATURE_DIRECT)
        direct_fill(integrator->mesh->axes, integrator->state.tiles, integrator->batch);
    else if (!pass_fill(&integrator->pass, integrator->batch, status))
        return NULL;
    return integrator->batch;
}

bool integrator_accept(Integrator *integrator, Status *status)
{
    IntegralState *state = &integrator->state;
    for (size_t i = 0; i < integrator->batch->tile_count; i++)
        sum_add(&state->sum, integrator->batch->sums[i]);
    state->tiles += integrator->batch->tile_count;
    if (isnan(state->sum.leading))
        return finish_with(integrator, NAN);
    if (integrator->quadrature == QUADRATURE_DIRECT) {
        integrator->done = state->tiles >= direct_tile_count(integrator->mesh->axes);
        return true;
    }
    if (!pass_is_over(&integrator->pass))
        return true;
    double log_threshold = 0.0;
    integrator->done = pass_suffices(&integrator->pass, sum_value(state->sum), &log_threshold);
    if (integrator->done)
        return true;
    *state = (IntegralState){.log_threshold = log_threshold};
    return start_pass(integrator, status);
}

bool integrator_is_done(const Integrator *integrator)
{
    return integrator->done;
}

double integrator_progress(const Integrator *integrator)
{
    if (integrator->done)
        return 1.0;
    if (integrator->quadrature == QUADRATURE_REDUCED)
        return integrator->pass.progress;
    return (double)integrator->state.tiles / (double)direct_tile_count(integrator->mesh->axes);
}

IntegralState integrator_state(const Integrator *integrator)
{
    return integrator->state;
}
