#include "nbody/score/observe.h"

#include "common/maths/maths.h"
#include "nbody/score/sky.h"

/* Astropy's Galactic axes in ICRS, and those of its Galactocentric frame before the tilt: x points at Sgr A*, at
 * (266.4051, -28.936175) degrees. */
static const Rotation galactic_in_icrs = {{{-0.05487565771259163, -0.8734370519556159, -0.48383507361671546},
                                           {0.4941094371927268, -0.4448297212232952, 0.7469821839866676},
                                           {-0.8676661375596576, -0.19807633727300053, 0.4559838136873016}}};
static const Rotation centred_in_icrs = {{{-0.054873956175539015, -0.8734371822248346, -0.48383503143198114},
                                          {0.4941107627040048, -0.4448286178025452, 0.7469819642829028},
                                          {-0.8676654903323696, -0.1980782408317943, 0.45598421836207226}}};

/* Turns a frame by `degrees` about the axis that is neither `first` nor `second`. */
static void turn(Vec3 *first, Vec3 *second, double degrees)
{
    const double cosine = maths_cos(maths_radians(degrees)), sine = maths_sin(maths_radians(degrees));
    const Vec3 a = *first, b = *second;
    *first = vec3_add(vec3_scale(cosine, a), vec3_scale(sine, b));
    *second = vec3_sub(vec3_scale(cosine, b), vec3_scale(sine, a));
}

/* The simulation's axes in ICRS. */
static Rotation simulation_in_icrs(Sun sun)
{
    if (sun.convention == GALACTOCENTRIC_STOCK)
        return galactic_in_icrs;
    Rotation axes = centred_in_icrs;
    turn(&axes.rows[0], &axes.rows[2], maths_degrees(maths_asin(ASTROPY_SUN_HEIGHT / sun.distance)));
    return axes;
}

Observer observer_make(Sun sun, const HistogramParams *params)
{
    const Rotation from_icrs = simulation_in_icrs(sun);
    Observer observer = {.sun = sun,
                         .place = {-sun.distance, 0.0, 0.0},
                         .pole = sky_direction(123.0, 27.4), /* of B1950, rounded as the stock client has it */
                         .galactic = ROTATION_NONE,
                         .icrs = rotation_restate(&ROTATION_NONE, &from_icrs)};
    if (sun.convention == GALACTOCENTRIC_ASTROPY) {
        const double height = ASTROPY_SUN_HEIGHT;
        observer.place = vec3(-sqrt(sun.distance * sun.distance - height * height), 0.0, height);
        observer.pole = observer.icrs.rows[2];
        observer.galactic = rotation_restate(&galactic_in_icrs, &from_icrs);
    }

    Rotation stream = observer.galactic;
    if (params && params->frame.is_set) {
        stream = rotation_restate(&params->frame.axes, &from_icrs);
        stream.rows[2] = vec3_scale(-1.0, stream.rows[2]);
    } else if (params) {
        turn(&stream.rows[0], &stream.rows[1], params->phi);
        turn(&stream.rows[1], &stream.rows[2], params->theta);
        turn(&stream.rows[0], &stream.rows[1], params->psi);
    }
    memcpy(observer.axes, stream.rows, sizeof observer.axes);
    return observer;
}

static double full_longitude(Vec3 v)
{
    const double longitude = sky_longitude(v);
    return maths_canonical(longitude < 0.0 ? longitude + 360.0 : longitude);
}

Observables observe(const Observer *observer, Vec3 position, Vec3 velocity)
{
    const Sight sight = sight_of(observer, position);
    const StreamAngles stream = sight_stream_angles(observer, sight);
    const ProperMotion motion = sight_proper_motion(observer, observer->pole, sight, velocity);
    const bool is_tilted = observer->sun.convention != GALACTOCENTRIC_STOCK;
    const Vec3 galactic = is_tilted ? rotation_apply(&observer->galactic, sight.offset) : sight.offset;
    return (Observables){
        .l = full_longitude(galactic),
        .b = maths_canonical(sky_latitude(galactic)),
        .distance = maths_canonical(sight.distance),
        .vlos = maths_canonical(sight_vlos(sight, velocity)),
        .pm_ra = maths_canonical(motion.ra),
        .pm_dec = maths_canonical(motion.dec),
        .lambda = maths_canonical(stream.lambda),
        .beta = maths_canonical(stream.beta),
    };
}

Astrometry astrometry_of(const Observer *observer, Vec3 position, Vec3 velocity)
{
    const Sight sight = sight_of(observer, position);
    const Vec3 offset = rotation_apply(&observer->icrs, sight.offset);
    const ProperMotion motion = sight_proper_motion(observer, observer->icrs.rows[2], sight, velocity);
    return (Astrometry){full_longitude(offset),
                        maths_canonical(sky_latitude(offset)),
                        maths_canonical(sight.distance),
                        maths_canonical(motion.ra),
                        maths_canonical(motion.dec),
                        maths_canonical(sight_vlos(sight, vec3_sub(velocity, observer->sun.velocity)) / KM_PER_SECOND)};
}

void astrometry_place(const Observer *observer, Astrometry seen, Vec3 *position, Vec3 *velocity)
{
    const Vec3 outward = sky_direction(seen.ra, seen.dec), east = sky_direction(seen.ra + 90.0, 0.0);
    const Vec3 across = vec3_add(vec3_scale(seen.pm_ra, east), vec3_scale(seen.pm_dec, vec3_cross(outward, east)));
    const Vec3 moving = vec3_add(vec3_scale(seen.radial_velocity * KM_PER_SECOND, outward),
                                 vec3_scale(seen.distance / MAS_PER_YEAR_IN_RADIAN_PER_GYR, across));
    *position = vec3_add(observer->place, rotation_undo(&observer->icrs, vec3_scale(seen.distance, outward)));
    *velocity = vec3_add(observer->sun.velocity, rotation_undo(&observer->icrs, moving));
}

Vec3 sky_direction(double longitude, double latitude)
{
    const double around = maths_radians(longitude), up = maths_radians(latitude);
    return vec3(maths_cos(up) * maths_cos(around), maths_cos(up) * maths_sin(around), maths_sin(up));
}

bool sky_frame_from_pole(SkyFrame *frame, double ra, double dec, double ra0, Status *status)
{
    if (!(isfinite(ra) && isfinite(ra0) && fabs(dec) <= 90.0))
        return fail(status, "ra and ra0 must be finite, and dec from -90 to 90 degrees");
    if (fabs(dec) < 1e-6)
        return fail(status, "with the pole at dec = 0, ra0 fixes no origin; use Frame.fromMatrix");
    const Vec3 pole = sky_direction(ra, dec), along = vec3_cross(sky_direction(ra0 + 90.0, 0.0), pole);
    const Vec3 origin = vec3_scale((dec > 0.0 ? 1.0 : -1.0) / vec3_length(along), along);
    *frame = (SkyFrame){true, {{origin, vec3_cross(pole, origin), pole}}};
    return true;
}

bool sky_frame_from_matrix(SkyFrame *frame, Rotation matrix, Status *status)
{
    const double tolerance = 2e-3;
    for (size_t i = 0; i < 3; i++)
        for (size_t k = 0; k <= i; k++) {
            const double product = vec3_dot(matrix.rows[i], matrix.rows[k]);
            if (!(fabs(product - (i == k)) <= tolerance))
                return fail(status, "this is no rotation: the product of rows %zu and %zu is %g, not %d", k + 1, i + 1,
                            maths_canonical(product), i == k);
        }
    *frame = (SkyFrame){true, matrix};
    return true;
}
