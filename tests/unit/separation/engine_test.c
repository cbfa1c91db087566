/* What only very large jobs reach: a batch that a device takes in several windows, and panels dropped for memory. */
#include <stdlib.h>

#include "separation/engine/cpu.h"
#include "separation/engine/engine.h"
#include "separation/quadrature/direct.h"
#include "separation/quadrature/panel.h"
#include "tests/support/suite.h"

static void a_device_sums_a_full_batch_as_the_cpu_does(void)
{
    Stream stream = {0.0, 190.0, 20.0, 1.0, 0.5, 2.0};
    const Model model = {{.halo_weight = 1.0, .q = 0.6, .inner_power = 1.0, .outer_power = 1.0}, &stream, 1};
    const Range ranges[AXES] = {{20.0, 21.0, 1}, {140.0, 230.0, 1000}, {-1.25, 1.25, 1}};
    Status status = {0};
    Shape shape;
    Term terms[BACKGROUND_TERMS + 1];
    Axis axes[AXES];
    shape_init(&shape, &(Survey){.wedge = 14, .convolve = 4}, &model);
    model_terms(&model, &shape.frame, terms);
    for (int axis = 0; axis < AXES; axis++)
        REQUIRE_OK(axis_init(&axes[axis], axis, ranges[axis], &shape.convolution, ISA_SCALAR, &status), &status);
    Batch *batch = calloc(1, sizeof *batch);
    REQUIRE(batch);
    batch_clear(batch, &terms[SLOT_HALO], INFINITY);
    direct_fill(axes, 0, batch);
    for (size_t made = batch->tile_count - 1; batch->tile_count < BATCH_TILES - 5; batch->tile_count++)
        batch->tiles[batch->tile_count] = batch->tiles[batch->tile_count % made];

    BackendOptions options = backend_default_options();
    options.kind = BACKEND_OPENCL;
    Backend *backend = backend_open(&options, &status);
    REQUIRE_OK(backend, &status);
    const Catalogue no_stars = {0};
    StripeEngine *engine = stripe_engine_new(&shape, &no_stars, (BackendJob){0}, backend, &status);
    REQUIRE_OK(engine && stripe_engine_sum_tiles(engine, batch, &status), &status);
    size_t equal = 0;
    for (size_t tile = 0; tile < batch->tile_count; tile++)
        equal += batch->sums[tile] == cpu_tile_sum((Cpu){NULL, ISA_SCALAR}, &shape, batch, tile);
    CU_ASSERT(equal == batch->tile_count && batch->sums[0] > 0.0);

    stripe_engine_free(engine);
    backend_close(backend);
    free(batch);
    for (int axis = 0; axis < AXES; axis++)
        axis_free(&axes[axis]);
}

static Panel *descend(PanelTree *tree, size_t side)
{
    Status status = {0};
    Panel *panel = tree->root;
    for (; panel->count > 1; panel = panel->halves[side])
        REQUIRE_OK(panel_split(tree, panel, &status), &status);
    return panel;
}

static void trimming_keeps_pinned_panels_and_the_rest_come_back_the_same(void)
{
    Status status = {0};
    Convolution convolution;
    Chebyshev chebyshev;
    Axis axis;
    PanelTree tree;
    convolution_init(&convolution, 120, true);
    chebyshev_init(&chebyshev);
    REQUIRE_OK(axis_init(&axis, AXIS_DISTANCE, (Range){16.0, 22.5, 200}, &convolution, isa_widest(), &status), &status);
    REQUIRE_OK(panels_init(&tree, &axis, &chebyshev, NULL, &status), &status);
    const size_t bare = tree.bytes;
    Panel *nearest = descend(&tree, 0);
    const size_t one_branch = tree.bytes;
    const double farthest_weight = descend(&tree, 1)->moments[0];
    CU_ASSERT(bare < one_branch && one_branch < tree.bytes);

    nearest->pinned = true;
    panels_trim(&tree);
    CU_ASSERT(tree.bytes == one_branch && descend(&tree, 0) == nearest);
    CU_ASSERT(descend(&tree, 1)->moments[0] == farthest_weight);
    panels_trim(&tree);
    CU_ASSERT(tree.bytes == bare);
    panels_free(&tree);
    axis_free(&axis);
}

SUITE(TEST(a_device_sums_a_full_batch_as_the_cpu_does),
      TEST(trimming_keeps_pinned_panels_and_the_rest_come_back_the_same))
