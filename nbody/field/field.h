/* A potential made ready for evaluation. Engines hand `model` and `tables` to kernels/nbody/field/field.h. */
#ifndef NBODY_FIELD_FIELD_H
#define NBODY_FIELD_FIELD_H

#include "nbody/field/potential.h"

typedef struct Field Field;

struct Field {
    Potential potential;
    FieldModel model; /* without the parts of kind "none" */
    double *tables;
    size_t table_count; /* of doubles; at least 1, so that a device buffer can be made for it */

    const Component *turning[FIELD_MAX_TURNS]; /* those of the potential's parts that turn */
    size_t turn_count;
    double halo_length; /* the largest scale length of a halo, or 0 */
};

/* NULL on failure. */
Field *field_new(const Potential *potential, Status *status);
void field_free(Field *field);

/* `time` is 0 when turning parts are at their start angles. */
FieldInstant field_instant(const Field *field, double time);

/* The acceleration at one point, with the kernels' bits. */
Vec3 field_at(const Field *field, FieldInstant now, Vec3 at);

/* Keeps the last few fields, so that a workunit's repeated calls do not tabulate a disk again. Start one as {0}. */
enum { FIELD_CACHE_SIZE = 4 };
typedef struct {
    Field *recent[FIELD_CACHE_SIZE];
} FieldCache;

/* As field_new, but the field is the cache's, and lasts until the next call. */
Field *field_cache_get(FieldCache *cache, const Potential *potential, Status *status);
void field_cache_clear(FieldCache *cache);

/* Costs are known beforehand and are the same on every machine. They count nanoseconds on a typical core. */
double field_cache_cost(const FieldCache *cache, const Potential *potential); /* of field_cache_get's tables */
double field_point_cost(const Field *field);                                  /* of field_at */

#endif
