/* The kernels on an OpenCL device. Work is started and then waited for, so that the host can check a sample meanwhile.
 */
#ifndef SEPARATION_ENGINE_OPENCL_H
#define SEPARATION_ENGINE_OPENCL_H

#include "common/backend/backend.h"
#include "separation/engine/work.h"
#include "separation/quadrature/batch.h"

typedef struct OpenclEngine OpenclEngine;

/* The recipe's check is the caller's to add. `defines` must outlive the recipe. */
enum { DEFINES_SIZE = 128 };
ProgramRecipe opencl_recipe(const Shape *shape, char defines[DEFINES_SIZE]);

/* Sets the job's figures for memory. No StarWork may have a stride or a count above `stride`. */
void opencl_needs(const Shape *shape, const Catalogue *stars, size_t stride, BackendJob *job);

/* The shape must outlive it. NULL on failure. */
OpenclEngine *opencl_new(DeviceProgram *program, const Shape *shape, const Catalogue *stars, size_t stride,
                         Status *status);
void opencl_free(OpenclEngine *engine);

bool opencl_start_tiles(OpenclEngine *engine, const Batch *batch, Status *status);
bool opencl_start_stars(OpenclEngine *engine, const StarWork *work, Status *status);

/* Waits for the sums of what was last started. */
bool opencl_collect(OpenclEngine *engine, double *sums, Status *status);

#endif
