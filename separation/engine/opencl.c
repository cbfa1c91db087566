#include "separation/engine/opencl.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/base/array.h"

extern const char separation_engine_source[];

enum { GROUP = 128, WINDOW = 4096 /* the tiles whose lines' sums are held at once */ };

enum { PROBABILITIES, STAR_PROBABILITIES, STAR_SCORES, SUMMARIZATION, KERNELS };
enum { TILES, NODES, VALUES, SUMS, STARS, MAGNITUDES, TERMS, KEPT, COMPONENTS, DENSITIES, BUFFERS };

struct OpenclEngine {
    const Shape *shape;
    Device *device;
    size_t group_size;
    DeviceKernel *kernels[KERNELS];
    DeviceBuffer *buffers[BUFFERS];
    DeviceTicket *ticket;
    size_t blocks; /* in the work last started */
};

typedef struct {
    const char *name;
    size_t count, item_size;
} BufferPlan;

static size_t most_blocks(const Shape *shape, size_t stride, size_t tiles)
{
    return size_max(tiles, pieces_of(stride, BLOCK) * shape_score_count(shape));
}

static BufferPlan plan_buffer(int buffer, const Shape *shape, const Catalogue *stars, size_t stride)
{
    const size_t terms = shape_term_count(shape);
    const BufferPlan plans[BUFFERS] = {
        [TILES] = {"tiles", BATCH_TILES, sizeof(Tile)},
        [NODES] = {"nodes", BATCH_DOUBLES, sizeof(double)},
        [VALUES] = {"values", most_blocks(shape, stride, WINDOW), BLOCK * sizeof(double)},
        [SUMS] = {"sums", most_blocks(shape, stride, BATCH_TILES), sizeof(double)},
        [STARS] = {"stars", stars->stride, STAR_L * sizeof(double)},
        [MAGNITUDES] = {"magnitude nodes", shape->convolution.padded_count, sizeof(MagnitudeNode)},
        [TERMS] = {"terms", terms, sizeof(Term)},
        [KEPT] = {"kept terms", terms, sizeof(uint8_t)},
        [COMPONENTS] = {"components", shape->stream_count + 1, sizeof(MixturePart)},
        [DENSITIES] = {"star densities", stride, terms * sizeof(double)},
    };
    return plans[buffer];
}

void opencl_needs(const Shape *shape, const Catalogue *stars, size_t stride, BackendJob *job)
{
    job->memory = job->largest_buffer = 0;
    for (int buffer = 0; buffer < BUFFERS; buffer++) {
        const BufferPlan plan = plan_buffer(buffer, shape, stars, stride);
        const uint64_t bytes = (uint64_t)plan.count * plan.item_size;
        job->memory += bytes;
        job->largest_buffer = bytes > job->largest_buffer ? bytes : job->largest_buffer;
    }
}

ProgramRecipe opencl_recipe(const Shape *shape, char defines[DEFINES_SIZE])
{
    snprintf(defines, DEFINES_SIZE, "-DHALO_KIND=%d -DSTREAMS=%zu -DMAGNITUDE_NODES=%u -DMODFIT=%d", (int)shape->halo,
             shape->stream_count, (unsigned)shape->convolution.padded_count, shape->convolution.modfit);
    return (ProgramRecipe){.name = "separation",
                           .source = separation_engine_source,
                           .defines = defines,
                           .group_size = GROUP,
                           .variant_vendor = VENDOR_NVIDIA,
                           .variant_defines = "-DNVIDIA_ROOTS"};
}

static bool fill_buffer(DeviceBuffer *buffer, const void *from, size_t bytes, Status *status)
{
    return bytes == 0 || device_write(buffer, 0, bytes, from, status);
}

static bool set_up(OpenclEngine *engine, DeviceProgram *program, const Catalogue *stars, size_t stride, Status *status)
{
    static const char *const names[KERNELS] = {"probabilities", "star_probabilities", "star_scores", "summarization"};
    const Shape *shape = engine->shape;
    for (int kernel = 0; kernel < KERNELS; kernel++)
        if (!(engine->kernels[kernel] = device_kernel(program, names[kernel], status)))
            return false;
    for (int buffer = 0; buffer < BUFFERS; buffer++) {
        const BufferPlan plan = plan_buffer(buffer, shape, stars, stride);
        if (!(engine->buffers[buffer] =
                  device_buffer_new(engine->device, plan.name, plan.count, plan.item_size, status)))
            return false;
    }
    engine->ticket = device_ticket_new(engine->device, "sums", device_buffer_size(engine->buffers[SUMS]), status);
    return engine->ticket &&
           fill_buffer(engine->buffers[STARS], stars->data, STAR_L * stars->stride * sizeof(double), status) &&
           fill_buffer(engine->buffers[MAGNITUDES], shape->convolution.nodes,
                       shape->convolution.padded_count * sizeof(MagnitudeNode), status);
}

OpenclEngine *opencl_new(DeviceProgram *program, const Shape *shape, const Catalogue *stars, size_t stride,
                         Status *status)
{
    OpenclEngine *engine = array_new(1, sizeof *engine, "engines", status);
    if (!engine)
        return NULL;
    *engine = (OpenclEngine){
        .shape = shape, .device = device_of_program(program), .group_size = device_program_group_size(program)};
    if (!set_up(engine, program, stars, stride, status)) {
        opencl_free(engine);
        return NULL;
    }
    return engine;
}

void opencl_free(OpenclEngine *engine)
{
    if (!engine)
        return;
    device_ticket_free(engine->ticket);
    for (int buffer = 0; buffer < BUFFERS; buffer++)
        device_buffer_free(engine->buffers[buffer]);
    free(engine);
}

static bool summarize(OpenclEngine *engine, size_t first, size_t blocks, Status *status)
{
    const size_t group = size_min(STRANDS, engine->group_size);
    return DEVICE_LAUNCH(engine->kernels[SUMMARIZATION], blocks * group, group, status, ARG_OUT(engine->buffers[SUMS]),
                         ARG_UINT(first), ARG_IN(engine->buffers[VALUES]));
}

static bool ask_for_sums(OpenclEngine *engine, size_t blocks, Status *status)
{
    engine->blocks = blocks;
    return device_read_later(engine->ticket, 0, engine->buffers[SUMS], 0, blocks * sizeof(double), status);
}

bool opencl_start_tiles(OpenclEngine *engine, const Batch *batch, Status *status)
{
    DeviceBuffer **buffers = engine->buffers;
    if (!fill_buffer(buffers[TILES], batch->tiles, batch->tile_count * sizeof(Tile), status) ||
        !fill_buffer(buffers[NODES], batch->nodes, batch->used * sizeof(double), status))
        return false;
    for (size_t first = 0; first < batch->tile_count; first += WINDOW) {
        const size_t count = size_min(WINDOW, batch->tile_count - first);
        if ((first > 0 && !device_pace(engine->device, status)) ||
            !DEVICE_LAUNCH_SLICED(engine->kernels[PROBABILITIES], count * BLOCK, 0, status, ARG_OUT(buffers[VALUES]),
                                  ARG_IN(buffers[TILES]), ARG_UINT(first), ARG_UINT(count), ARG_IN(buffers[NODES]),
                                  ARG_VALUE(batch->term), ARG_VALUE(engine->shape->frame)) ||
            !summarize(engine, first, count, status))
            return false;
    }
    return ask_for_sums(engine, batch->tile_count, status);
}

bool opencl_start_stars(OpenclEngine *engine, const StarWork *work, Status *status)
{
    const Shape *shape = engine->shape;
    const Prediction *prediction = &work->prediction;
    const size_t blocks = pieces_of(work->count, BLOCK), terms = shape_term_count(shape);
    DeviceBuffer **buffers = engine->buffers;
    return fill_buffer(buffers[TERMS], prediction->terms, terms * sizeof(Term), status) &&
           fill_buffer(buffers[KEPT], work->kept, terms, status) &&
           fill_buffer(buffers[COMPONENTS], prediction->components, (shape->stream_count + 1) * sizeof(MixturePart),
                       status) &&
           DEVICE_LAUNCH_SLICED(engine->kernels[STAR_PROBABILITIES], work->count, 0, status,
                                ARG_OUT(buffers[DENSITIES]), ARG_UINT(work->stride), ARG_UINT(work->place),
                                ARG_IN(buffers[STARS]), ARG_UINT(work->stars->stride), ARG_UINT(work->first),
                                ARG_UINT(work->count), ARG_IN(buffers[MAGNITUDES]), ARG_IN(buffers[TERMS]),
                                ARG_IN(buffers[KEPT])) &&
           DEVICE_LAUNCH(engine->kernels[STAR_SCORES], blocks * BLOCK, 0, status, ARG_OUT(buffers[VALUES]),
                         ARG_IN(buffers[DENSITIES]), ARG_UINT(work->stride), ARG_UINT(work->place),
                         ARG_UINT(work->count), ARG_VALUE(prediction->mixture), ARG_IN(buffers[COMPONENTS])) &&
           summarize(engine, 0, blocks * shape_score_count(shape), status) &&
           ask_for_sums(engine, blocks * shape_score_count(shape), status);
}

bool opencl_collect(OpenclEngine *engine, double *sums, Status *status)
{
    const void *arrived = device_ticket_wait(engine->ticket, status);
    if (!arrived)
        return false;
    memcpy(sums, arrived, engine->blocks * sizeof *sums);
    return device_pace(engine->device, status);
}
