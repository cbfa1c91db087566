#include "separation/engine/engine.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/system.h"
#include "separation/engine/check.h"
#include "separation/model/terms.h"

#define PIECE_SECONDS 0.06
#define SMALL_TILE 65536.0 /* samples; rechecking one takes less time than a launch */
#define RECHECK_PAUSE 50.0 /* after a batch with a larger recheck, this many such batches' time passes without one */

enum { DENSITY_BYTES = 24 << 20 };

struct StripeEngine {
    const Shape *shape;
    const Catalogue *stars;
    Backend *backend;
    Cpu cpu;
    OpenclEngine *opencl;    /* NULL on the processor */
    const Device *device;    /* that it is on, or last was */
    bool is_between_devices; /* one has failed, and the next piece goes to another */
    BackendJob job;
    double budget;

    size_t stride;     /* the stars whose densities there is room for */
    double *densities; /* made when the processor first needs it */
    size_t density_capacity;
    double *sums;
    Term *held;            /* the terms whose densities the back end holds for all stars, if `holding` */
    bool holding, filling; /* `filling`: it will hold them once the last star is scored */
    uint8_t *kept;

    uint64_t rechecks;
    double next_recheck;
};

static size_t density_stride(size_t term_count, size_t star_count)
{
    const size_t room = DENSITY_BYTES / (term_count * BLOCK * sizeof(double));
    return BLOCK * size_max(1, size_min(room, pieces_of(star_count, BLOCK)));
}

size_t stripe_engine_bytes(size_t term_count, size_t star_count)
{
    return density_stride(term_count, star_count) * term_count * sizeof(double);
}

/* On the cautious side, for the slowest kind of term. */
static double first_budget(const StripeEngine *engine)
{
    if (engine->opencl)
        return device_info(engine->device)->is_gpu ? 2e8 : 4e6;
    return (engine->cpu.isa == ISA_SCALAR ? 1e5 : 8e6) * pool_threads(engine->cpu.pool);
}

static void learn_speed(StripeEngine *engine, double samples, double start)
{
    const double seconds = system_seconds() - start;
    if (samples >= 0.5 * engine->budget || seconds > PIECE_SECONDS)
        engine->budget = real_max(1.0, samples * PIECE_SECONDS / real_max(seconds, PIECE_SECONDS / 16.0));
}

static bool known_answers(void *context, DeviceProgram *program, Status *status)
{
    const StripeEngine *engine = context;
    return check_program(program, engine->cpu, engine->shape, status);
}

static bool start_on_device(void *context, Device *device, Status *status)
{
    StripeEngine *engine = context;
    char defines[DEFINES_SIZE];
    ProgramRecipe recipe = opencl_recipe(engine->shape, defines);
    recipe.check = known_answers;
    recipe.check_context = engine;
    engine->device = device;
    DeviceProgram *program = device_program(device, &recipe, status);
    return program && (engine->opencl = opencl_new(program, engine->shape, engine->stars, engine->stride, status));
}

static bool choose_place(StripeEngine *engine, Status *status)
{
    engine->is_between_devices = false;
    if (!backend_start(engine->backend, &engine->job, start_on_device, engine, status))
        return false;
    engine->budget = first_budget(engine);
    return true;
}

static bool start(StripeEngine *engine, Status *status)
{
    const size_t terms = shape_term_count(engine->shape);
    engine->held = array_new(terms, sizeof(Term), "terms", status);
    engine->kept = array_new(terms, sizeof(uint8_t), "terms", status);
    engine->sums = array_new(engine->stride / BLOCK * shape_score_count(engine->shape), sizeof(double), "sums", status);
    opencl_needs(engine->shape, engine->stars, engine->stride, &engine->job);
    return engine->held && engine->kept && engine->sums && choose_place(engine, status);
}

StripeEngine *stripe_engine_new(const Shape *shape, const Catalogue *stars, BackendJob job, Backend *backend,
                                Status *status)
{
    StripeEngine *engine = array_new(1, sizeof *engine, "engines", status);
    if (!engine)
        return NULL;
    *engine = (StripeEngine){.shape = shape,
                             .stars = stars,
                             .backend = backend,
                             .job = job,
                             .cpu = {backend_pool(backend), backend_isa(backend)},
                             .stride = density_stride(shape_term_count(shape), stars->count)};
    if (!start(engine, status)) {
        stripe_engine_free(engine);
        return NULL;
    }
    return engine;
}

void stripe_engine_free(StripeEngine *engine)
{
    if (!engine)
        return;
    opencl_free(engine->opencl);
    free(engine->densities);
    free(engine->sums);
    free(engine->held);
    free(engine->kept);
    free(engine);
}

double stripe_engine_budget(const StripeEngine *engine)
{
    return engine->budget;
}

/* If this succeeds, the work is either done, or is the processor's to do. */
static bool settle(StripeEngine *engine, CheckOutcome outcome, Status *status)
{
    if (outcome == CHECK_PASSED)
        return true;
    if (!backend_give_up(engine->backend, engine->device, status))
        return false;
    engine->is_between_devices = backend_on_device(engine->backend);
    opencl_free(engine->opencl);
    engine->opencl = NULL;
    engine->holding = engine->filling = false;
    memset(engine->kept, 0, shape_term_count(engine->shape));
    engine->budget = first_budget(engine);
    return outcome != CHECK_WRONG || fail_with(status, ERROR_TAINTED, "the device's earlier answers may be wrong too");
}

/* Successive picks wander over all the places. */
static size_t pick_sample(StripeEngine *engine, size_t count)
{
    return (size_t)((++engine->rechecks * 0x9e3779b97f4a7c15UL >> 32) % count);
}

static CheckOutcome tiles_on_device(StripeEngine *engine, Batch *batch, double start, Status *status)
{
    const size_t tile = pick_sample(engine, batch->tile_count);
    const bool is_small = tile_samples(&batch->tiles[tile]) <= SMALL_TILE, is_due = start >= engine->next_recheck;
    const CheckOutcome outcome =
        check_tiles(engine->opencl, engine->cpu, engine->shape, batch, tile, is_small || is_due ? 1 : 0, status);
    if (is_due && !is_small)
        engine->next_recheck = start + RECHECK_PAUSE * (system_seconds() - start);
    return outcome;
}

bool stripe_engine_sum_tiles(StripeEngine *engine, Batch *batch, Status *status)
{
    if (batch->tile_count == 0)
        return true;
    if (engine->is_between_devices && !choose_place(engine, status))
        return false;
    const double start = system_seconds();
    if (engine->opencl && !settle(engine, tiles_on_device(engine, batch, start, status), status))
        return false;
    if (!engine->opencl)
        cpu_sum_tiles(engine->cpu, engine->shape, batch);
    learn_speed(engine, batch->samples, start);
    return true;
}

/* The last piece of every model is rechecked, so no score is given out after a lasting fault has begun. */
static CheckOutcome stars_on_device(StripeEngine *engine, const StarWork *work, Status *status)
{
    if (work->first + work->count == engine->stars->count)
        return check_stars(engine->opencl, engine->cpu, engine->shape, work,
                           pick_sample(engine, pieces_of(work->count, BLOCK)), status);
    const bool ok =
        opencl_start_stars(engine->opencl, work, status) && opencl_collect(engine->opencl, work->sums, status);
    return ok ? CHECK_PASSED : CHECK_NOT_RUN;
}

static bool stars_on_cpu(StripeEngine *engine, const StarWork *work, Status *status)
{
    /* Not zeroed, so that the threads share the cost of touching its pages. */
    engine->densities =
        array_grow(engine->densities, &engine->density_capacity, engine->stride * shape_term_count(engine->shape),
                   sizeof(double), "densities", status);
    if (!engine->densities)
        return false;
    cpu_star_densities(engine->cpu, engine->shape, work, engine->densities);
    cpu_star_scores(engine->cpu, engine->shape, work, engine->densities);
    return true;
}

/* The densities are overwritten piece by piece, so until the last they belong to no one model. */
static void begin_stars(StripeEngine *engine, const Prediction *prediction)
{
    for (size_t t = 0; t < shape_term_count(engine->shape); t++) {
        engine->kept[t] = engine->holding && term_equal(&engine->held[t], &prediction->terms[t]);
        engine->held[t] = prediction->terms[t];
    }
    engine->holding = false;
    engine->filling = engine->stride >= engine->stars->count;
}

bool stripe_engine_score_stars(StripeEngine *engine, const Prediction *prediction, size_t *next, Sum *totals,
                               Status *status)
{
    if (engine->is_between_devices && !choose_place(engine, status))
        return false;
    if (*next == 0)
        begin_stars(engine, prediction);
    double samples_per_star = 0.0;
    for (size_t t = 0; t < shape_term_count(engine->shape); t++)
        samples_per_star += engine->kept[t] ? 8.0 : engine->shape->convolution.count;
    const double wanted =
        real_min((double)engine->stride, ceil(engine->budget / samples_per_star / (double)BLOCK) * (double)BLOCK);
    const StarWork work = {.stars = engine->stars,
                           .first = *next,
                           .count = size_min((size_t)wanted, engine->stars->count - *next),
                           .stride = engine->stride,
                           .place = engine->filling ? *next : 0,
                           .prediction = *prediction,
                           .kept = engine->kept,
                           .sums = engine->sums};
    if (work.count == 0)
        return true;
    const double start = system_seconds();
    if (engine->opencl && !settle(engine, stars_on_device(engine, &work, status), status))
        return false;
    if (!engine->opencl && !stars_on_cpu(engine, &work, status))
        return false;
    learn_speed(engine, (double)work.count * samples_per_star, start);

    const size_t scores = shape_score_count(engine->shape);
    for (size_t i = 0; i < pieces_of(work.count, BLOCK) * scores; i++)
        sum_add(&totals[i % scores], work.sums[i]);
    *next += work.count;
    engine->holding = engine->filling && *next == engine->stars->count;
    return true;
}
