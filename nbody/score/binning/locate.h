/* Finds each light body's bin, and the quantities that bins have statistics of. */
#ifndef NBODY_SCORE_BINNING_LOCATE_H
#define NBODY_SCORE_BINNING_LOCATE_H

#include "common/cpu/isa.h"
#include "nbody/body.h"
#include "nbody/score/observe.h"

/* Arrays are padded to a multiple of this, and ranges start at one. */
enum { LOCATE_BLOCK = 8 };

typedef struct {
    Observer observer;
    HistogramParams params;
    double lambda_width, beta_width;
    const Body *bodies;
    uint32_t *light; /* the light bodies' places in `bodies`; the padding is 0 */

    /* Results, in the order of `light`. */
    uint32_t *bins;             /* the number of bins stands for none */
    double *values[QUANTITIES]; /* NULL for those that are not wanted */
    double *lambdas, *betas;    /* both or neither */
} Locator;

typedef struct {
    void (*run)(const Locator *locator, size_t first, size_t end);
} LocatorCode;

LANES_DECLARE(LocatorCode, locator_code);

#endif
