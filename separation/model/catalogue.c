#include "separation/model/catalogue.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "separation/model/sky.h"

enum { WIDEST_VECTOR = 8 };

bool catalogue_new(Catalogue *out, size_t count, Status *status)
{
    if (count > MAX_STARS)
        return fail(status, "%zu stars are more than the limit of %d", count, MAX_STARS);
    const size_t stride = pieces_of(count, WIDEST_VECTOR) * WIDEST_VECTOR;
    double *data = array_new(stride, STAR_COLUMNS * sizeof *data, "stars", status);
    if (!data)
        return false;
    *out = (Catalogue){data, count, stride};
    return true;
}

void catalogue_free(Catalogue *catalogue)
{
    free(catalogue->data);
    *catalogue = (Catalogue){0};
}

void catalogue_set(Catalogue *catalogue, size_t index, double l, double b, double r)
{
    const Vec3 n = sky_from_galactic(l, b);
    const double values[STAR_COLUMNS] = {n.x, n.y, n.z, r, l, b};
    for (size_t column = 0; column < STAR_COLUMNS; column++)
        catalogue->data[column * catalogue->stride + index] = values[column];
}

void catalogue_locate(const Catalogue *catalogue, size_t index, const Survey *survey, const Frame *frame, double *place)
{
    place[AXIS_DISTANCE] = sky_magnitude(catalogue_column(catalogue, STAR_R)[index]);
    sky_to_survey(frame, catalogue_direction(catalogue, index), &place[AXIS_MU], &place[AXIS_NU]);
    place[AXIS_MU] = area_unwrap(&survey->areas[0], place[AXIS_MU]);
}

void catalogue_digest(const Catalogue *catalogue, Digest *digest)
{
    digest_integer(digest, catalogue->count);
    for (StarColumn column = STAR_R; column <= STAR_B; column++)
        digest_doubles(digest, catalogue_column(catalogue, column), catalogue->count);
}
