/* A device's answers against the processor's, bit for bit. */
#ifndef SEPARATION_ENGINE_CHECK_H
#define SEPARATION_ENGINE_CHECK_H

#include "separation/engine/cpu.h"
#include "separation/engine/opencl.h"

typedef enum {
    CHECK_PASSED,
    CHECK_NOT_RUN, /* a call failed, which says nothing against earlier answers */
    CHECK_WRONG,
} CheckOutcome;

enum { MOST_CHECKED_TILES = 8 };

/* Each does its work on the device, and meanwhile a part of it on the processor: `count` tiles from `first`, or one
 * block of stars. Unless it passes, the status says why. */
CheckOutcome check_tiles(OpenclEngine *engine, Cpu cpu, const Shape *shape, Batch *batch, size_t first, size_t count,
                         Status *status);
CheckOutcome check_stars(OpenclEngine *engine, Cpu cpu, const Shape *shape, const StarWork *work, size_t block,
                         Status *status);

/* Every kernel and kind of term that the program has, on a small made-up survey. */
bool check_program(DeviceProgram *program, Cpu cpu, const Shape *shape, Status *status);

#endif
