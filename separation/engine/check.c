#include "separation/engine/check.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "separation/model/terms.h"
#include "separation/quadrature/direct.h"

enum { TEST_STARS = 45 };

static bool same_bits(const double *found, const double *expected, size_t count, const char *what, Status *status)
{
    for (size_t i = 0; i < count; i++)
        if (double_bits(maths_canonical(found[i])) != double_bits(maths_canonical(expected[i])))
            return fail(status, "wrong answer: the device's sum over %s is %a, and the CPU's is %a", what, found[i],
                        expected[i]);
    return true;
}

CheckOutcome check_tiles(OpenclEngine *engine, Cpu cpu, const Shape *shape, Batch *batch, size_t first, size_t count,
                         Status *status)
{
    double expected[MOST_CHECKED_TILES];
    if (!opencl_start_tiles(engine, batch, status))
        return CHECK_NOT_RUN;
    for (size_t i = 0; i < count; i++)
        expected[i] = cpu_tile_sum(cpu, shape, batch, first + i);
    if (!opencl_collect(engine, batch->sums, status))
        return CHECK_NOT_RUN;
    return same_bits(batch->sums + first, expected, count, "a tile", status) ? CHECK_PASSED : CHECK_WRONG;
}

CheckOutcome check_stars(OpenclEngine *engine, Cpu cpu, const Shape *shape, const StarWork *work, size_t block,
                         Status *status)
{
    double expected[MAX_STREAMS + 2];
    const StarWork sample = {.stars = work->stars,
                             .first = work->first + block * BLOCK,
                             .count = size_min(BLOCK, work->count - block * BLOCK),
                             .stride = BLOCK,
                             .prediction = work->prediction,
                             .sums = expected};
    double *densities = array_new(BLOCK * shape_term_count(shape), sizeof *densities, "densities", status);
    CheckOutcome outcome = CHECK_NOT_RUN;
    if (densities && opencl_start_stars(engine, work, status)) {
        const Cpu alone = {NULL, cpu.isa}; /* waking the threads would take longer */
        cpu_star_densities(alone, shape, &sample, densities);
        cpu_star_scores(alone, shape, &sample, densities);
        const size_t scores = shape_score_count(shape);
        if (opencl_collect(engine, work->sums, status))
            outcome = same_bits(work->sums + block * scores, expected, scores, "a block of stars", status)
                          ? CHECK_PASSED
                          : CHECK_WRONG;
    }
    free(densities);
    return outcome;
}

typedef struct {
    Model model;
    Term *terms;
    MixturePart *components;
    uint8_t *kept;
    Catalogue stars;
    Axis axes[AXES];
    Batch *batch;
    OpenclEngine *engine;
} ProgramTest;

static bool invent_model(ProgramTest *test, const Shape *shape, Status *status)
{
    const double inner = shape->halo == TERM_HERNQUIST ? 1.0 : 1.3;
    Model *model = &test->model;
    *model = (Model){.background = {0.9, 0.6, inner, 1.0, 1e-9, -1e-8, 1e-7, shape->halo == TERM_BROKEN},
                     .streams = array_new(shape->stream_count, sizeof(Stream), "streams", status),
                     .stream_count = shape->stream_count};
    test->terms = array_new(term_count(model), sizeof(Term), "terms", status);
    test->kept = array_new(term_count(model), sizeof(uint8_t), "terms", status);
    test->components = array_new(model->stream_count + 1, sizeof(MixturePart), "components", status);
    if (!model->streams || !test->terms || !test->kept || !test->components)
        return false;
    for (size_t j = 0; j < model->stream_count; j++) {
        const double x = (double)(j % 7);
        model->streams[j] = (Stream){-1.0 - x, 170.0 + 9.0 * x, 14.0 + 5.0 * x, 1.0 + x, 0.4 - x, 0.5 + 2.0 * x};
    }
    for (size_t j = 0; j <= model->stream_count; j++)
        test->components[j].integral = j == 0 ? 3e-4 : 7.0;
    model_terms(model, &shape->frame, test->terms);
    return true;
}

static bool invent_survey(ProgramTest *test, Cpu cpu, const Shape *shape, Status *status)
{
    static const Range ranges[AXES] = {{16.0, 22.5, 1}, {140.0, 230.0, TILE_SIDE + 3}, {-1.25, 1.25, 2}};
    for (int axis = 0; axis < AXES; axis++)
        if (!axis_init(&test->axes[axis], axis, ranges[axis], &shape->convolution, cpu.isa, status))
            return false;
    if (!catalogue_new(&test->stars, TEST_STARS, status))
        return false;
    for (size_t i = 0; i < TEST_STARS; i++) {
        double l = 0.0, b = 0.0;
        sky_to_galactic(sky_from_survey(&shape->frame, 140.0 + 2.0 * (double)i, (double)(i % 3) - 1.0), &l, &b);
        catalogue_set(&test->stars, i, l, b, 2.5 + (double)(i * 17 % TEST_STARS));
    }
    test->batch = calloc(1, sizeof(Batch));
    return test->batch || fail_with(status, ERROR_HOST, "no memory to check the device");
}

static bool run_trial(ProgramTest *test, Cpu cpu, const Shape *shape, Status *status)
{
    for (size_t t = 0; t < size_min(term_count(&test->model), BACKGROUND_TERMS + 2); t++) {
        if (test->terms[t].kind == TERM_NONE || test->terms[t].kind == TERM_AUXILIARY)
            continue;
        batch_clear(test->batch, &test->terms[t], INFINITY);
        direct_fill(test->axes, 0, test->batch);
        if (check_tiles(test->engine, cpu, shape, test->batch, 0, test->batch->tile_count, status) != CHECK_PASSED)
            return false;
    }
    double sums[MAX_STREAMS + 2];
    const StarWork work = {.stars = &test->stars,
                           .count = TEST_STARS,
                           .stride = BLOCK,
                           .prediction = {test->terms, model_mixture(&test->model, test->components), test->components},
                           .kept = test->kept,
                           .sums = sums};
    return check_stars(test->engine, cpu, shape, &work, 0, status) == CHECK_PASSED;
}

bool check_program(DeviceProgram *program, Cpu cpu, const Shape *shape, Status *status)
{
    ProgramTest test = {0};
    const bool ok = invent_model(&test, shape, status) && invent_survey(&test, cpu, shape, status) &&
                    (test.engine = opencl_new(program, shape, &test.stars, BLOCK, status)) &&
                    run_trial(&test, cpu, shape, status);
    opencl_free(test.engine);
    free(test.batch);
    for (int axis = 0; axis < AXES; axis++)
        axis_free(&test.axes[axis]);
    catalogue_free(&test.stars);
    free(test.components);
    free(test.kept);
    free(test.terms);
    model_free(&test.model);
    return ok;
}
