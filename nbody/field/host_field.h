/* A field that only the host can evaluate, such as a potential written in Lua. */
#ifndef NBODY_FIELD_HOST_FIELD_H
#define NBODY_FIELD_HOST_FIELD_H

#include <stddef.h>

#include "common/base/status.h"
#include "kernels/vec3.h"

/* Calls with different `worker` numbers may overlap. `clock` is an Epoch's. All zeros is no field. */
typedef struct {
    bool (*accelerate)(void *context, unsigned worker, double clock, const Vec3 *at, size_t count, Vec3 *out,
                       Status *status);
    void (*close)(void *context);
    void *context;
} HostField;

#endif
