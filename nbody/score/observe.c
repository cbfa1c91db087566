#include "nbody/score/observe.h"

#include "common/maths/maths.h"
#include "nbody/score/sky.h"

/* Turns a frame by `degrees` about the axis that is neither `first` nor `second`. */
static void turn(Vec3 *first, Vec3 *second, double degrees)
{
    const double cosine = maths_cos(maths_radians(degrees)), sine = maths_sin(maths_radians(degrees));
    const Vec3 a = *first, b = *second;
    *first = vec3_add(vec3_scale(cosine, a), vec3_scale(sine, b));
    *second = vec3_sub(vec3_scale(cosine, b), vec3_scale(sine, a));
}

Observer observer_make(Sun sun, const HistogramParams *params)
{
    /* The pole of B1950, rounded as the stock client has it. */
    const double declination = maths_radians(27.4), longitude = maths_radians(123.0);
    Observer observer = {
        .sun = sun,
        .axes = {{1.0, 0.0, 0.0}, {0.0, 1.0, 0.0}, {0.0, 0.0, 1.0}},
        .pole = {maths_cos(declination) * maths_cos(longitude), maths_cos(declination) * maths_sin(longitude),
                 maths_sin(declination)},
    };
    if (params) {
        turn(&observer.axes[0], &observer.axes[1], params->phi);
        turn(&observer.axes[1], &observer.axes[2], params->theta);
        turn(&observer.axes[0], &observer.axes[1], params->psi);
    }
    return observer;
}

Observables observe(const Observer *observer, Vec3 position, Vec3 velocity)
{
    const Sight sight = sight_of(observer, position);
    const StreamAngles stream = sight_stream_angles(observer, sight);
    const ProperMotion motion = sight_proper_motion(observer, sight, velocity);
    const double l = sky_longitude(sight.offset);
    return (Observables){
        .l = maths_canonical(l < 0.0 ? l + 360.0 : l),
        .b = maths_canonical(sky_latitude(sight.offset)),
        .distance = maths_canonical(sight.distance),
        .vlos = maths_canonical(sight_vlos(sight, velocity)),
        .pm_ra = maths_canonical(motion.ra),
        .pm_dec = maths_canonical(motion.dec),
        .lambda = maths_canonical(stream.lambda),
        .beta = maths_canonical(stream.beta),
    };
}
