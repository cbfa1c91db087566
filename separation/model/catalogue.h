/* The stars of a stripe, one array for each quantity. */
#ifndef SEPARATION_MODEL_CATALOGUE_H
#define SEPARATION_MODEL_CATALOGUE_H

#include "common/base/status.h"
#include "common/maths/digest.h"
#include "kernels/vec3.h"
#include "separation/model/model.h"

enum { MAX_STARS = 100000000 };

/* The kernels take the columns before STAR_L: a Galactic unit vector, and the nominal distance in kpc. */
typedef enum { STAR_X, STAR_Y, STAR_Z, STAR_R, STAR_L, STAR_B, STAR_COLUMNS } StarColumn;

/* Each column has `stride` entries, so that whole vectors can be read from it. */
typedef struct {
    double *data;
    size_t count, stride;
} Catalogue;

/* Room for that many stars; set each with catalogue_set. catalogue_free is harmless on a zeroed Catalogue. */
bool catalogue_new(Catalogue *out, size_t count, Status *status);
void catalogue_free(Catalogue *catalogue);

/* l and b are Galactic degrees. */
void catalogue_set(Catalogue *catalogue, size_t index, double l, double b, double r);

static inline const double *catalogue_column(const Catalogue *catalogue, StarColumn column)
{
    return catalogue->data + (size_t)column * catalogue->stride;
}

static inline Vec3 catalogue_direction(const Catalogue *catalogue, size_t index)
{
    return vec3(catalogue_column(catalogue, STAR_X)[index], catalogue_column(catalogue, STAR_Y)[index],
                catalogue_column(catalogue, STAR_Z)[index]);
}

/* A star's magnitude, mu and nu, by axis. Its mu is on the same turn as the footprint. */
void catalogue_locate(const Catalogue *catalogue, size_t index, const Survey *survey, const Frame *frame,
                      double *place);

void catalogue_digest(const Catalogue *catalogue, Digest *digest);

#endif
