/* How far a tree's forces are from direct summation. */
#ifndef NBODY_ENGINE_FORCE_ERROR_H
#define NBODY_ENGINE_FORCE_ERROR_H

#include "common/backend/backend.h"
#include "nbody/body.h"
#include "nbody/gravity.h"

/* Errors of self-gravity alone, each relative to that body's own. */
typedef struct {
    size_t sampled; /* every body, or evenly spaced ones where there are very many */
    double median, percentile_99;
} ForceError;

/* It works on the host, whose bits are every back end's. */
bool force_error_measure(const Gravity *gravity, const Body *bodies, size_t count, Backend *backend, ForceError *error,
                         Status *status);

#endif
