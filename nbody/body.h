/* Bodies, as workunits make them and as files hold them. */
#ifndef NBODY_BODY_H
#define NBODY_BODY_H

#include "kernels/vec3.h"

enum { MAX_BODIES = 100000000 };

typedef struct {
    Vec3 position, velocity;
    double mass;
    int32_t id;
    bool dark; /* the workunit's `ignore`: histograms leave it out */
} Body;

typedef struct {
    Body *items; /* released with free */
    size_t count;
} Bodies;

#endif
