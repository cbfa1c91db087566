/* The Milky Way as a single point feels it, whether it is built in or written in Lua. */
#ifndef NBODY_FIELD_GALAXY_H
#define NBODY_FIELD_GALAXY_H

#include "nbody/field/field.h"
#include "nbody/field/host_field.h"

typedef struct {
    const Field *field;
    HostField host; /* where `field` is NULL */
} Galaxy;

typedef struct {
    double time;  /* as a Field takes it, which by the stock client's habit is when the step began */
    double clock; /* as a HostField does: the true time, which is 0 at present */
} Epoch;

static inline bool galaxy_pull(const Galaxy *galaxy, Epoch when, Vec3 at, Vec3 *out, Status *status)
{
    if (!galaxy->field)
        return galaxy->host.accelerate(galaxy->host.context, 0, when.clock, &at, 1, out, status);
    *out = field_at(galaxy->field, field_instant(galaxy->field, when.time), at);
    return true;
}

/* A script pays for its own function as that runs. */
static inline double galaxy_point_cost(const Galaxy *galaxy)
{
    return galaxy->field ? field_point_cost(galaxy->field) : 100.0;
}

#endif
