#include "separation/model/coverage.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "separation/model/sky.h"

/* In degrees and magnitudes. It allows for catalogues with three decimals. */
#define EDGE_MARGIN 1e-3

/* An area in the catalogue's own terms, which spares each star a logarithm and two arc tangents. */
typedef struct {
    double nearest, farthest;
    Vec3 middle;     /* the direction of the middle mu, at nu = 0 */
    double cos_half; /* of half the range of mu */
    double least_sin_nu, most_sin_nu;
} Bounds;

static Range widened(Range range, double margin)
{
    return (Range){fmin(range.min, range.max) - margin, fmax(range.min, range.max) + margin, range.steps};
}

static double sin_latitude(double degrees)
{
    return fabs(degrees) >= 90.0 ? copysign(INFINITY, degrees) : maths_sin(maths_radians(degrees));
}

static Bounds bounds_of(const Area *area, const Frame *frame, double margin)
{
    const Range magnitude = widened(area->ranges[AXIS_DISTANCE], margin);
    const Range mu = widened(area->ranges[AXIS_MU], margin), nu = widened(area->ranges[AXIS_NU], margin);
    const double half = 0.5 * (mu.max - mu.min);
    return (Bounds){.nearest = sky_distance(magnitude.min),
                    .farthest = sky_distance(magnitude.max),
                    .middle = sky_from_survey(frame, range_middle(mu), 0.0),
                    .cos_half = half < 0.0      ? INFINITY
                                : half >= 180.0 ? -INFINITY
                                                : maths_cos(maths_radians(half)),
                    .least_sin_nu = sin_latitude(nu.min),
                    .most_sin_nu = sin_latitude(nu.max)};
}

typedef struct {
    Vec3 direction;
    double distance, sin_nu, cos_nu;
} Place;

/* A bit for each axis along which the place is outside. */
static unsigned axes_beyond(const Bounds *bounds, const Place *place)
{
    const bool distance = place->distance < bounds->nearest || place->distance > bounds->farthest;
    const bool mu = vec3_dot(bounds->middle, place->direction) < bounds->cos_half * place->cos_nu;
    const bool nu = place->sin_nu < bounds->least_sin_nu || place->sin_nu > bounds->most_sin_nu;
    return (unsigned)distance << AXIS_DISTANCE | (unsigned)mu << AXIS_MU | (unsigned)nu << AXIS_NU;
}

static bool count_if_stray(const Bounds *areas, size_t area_count, const Place *place, Strays *strays)
{
    const unsigned beyond = axes_beyond(&areas[0], place);
    if (beyond) {
        strays->outside++;
        for (int axis = 0; axis < AXES; axis++)
            strays->beyond[axis] += beyond >> axis & 1;
        return true;
    }
    for (size_t i = 1; i < area_count; i++)
        if (!axes_beyond(&areas[i], place)) {
            strays->cut++;
            return true;
        }
    return false;
}

bool coverage_find_strays(Catalogue *stars, const Survey *survey, bool drop, Strays *strays, Status *status)
{
    const Frame frame = sky_frame(survey->wedge);
    Bounds *areas = array_new(survey->area_count, sizeof *areas, "areas", status);
    if (!areas)
        return false;
    for (size_t i = 0; i < survey->area_count; i++)
        areas[i] = bounds_of(&survey->areas[i], &frame, i == 0 ? EDGE_MARGIN : -EDGE_MARGIN);

    *strays = (Strays){0};
    size_t kept = 0;
    for (size_t i = 0; i < stars->count; i++) {
        const Vec3 direction = catalogue_direction(stars, i);
        const double sin_nu = vec3_dot(frame.pole, direction);
        const Place place = {direction, catalogue_column(stars, STAR_R)[i], sin_nu, sqrt(1.0 - sin_nu * sin_nu)};
        if (count_if_stray(areas, survey->area_count, &place, strays) && drop)
            continue;
        for (size_t column = 0; kept < i && column < STAR_COLUMNS; column++)
            stars->data[column * stars->stride + kept] = stars->data[column * stars->stride + i];
        kept++;
    }
    stars->count = kept;
    free(areas);
    return true;
}
