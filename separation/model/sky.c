#include "separation/model/sky.h"

#include "common/maths/maths.h"

#define CONVOLUTION_HALF_WIDTH 1.8 /* in magnitudes */

static Vec3 galactic_from_stripe(Vec3 v, double inclination)
{
    static const Vec3 rows[3] = {
        {-0.054875539726, -0.873437108010, -0.483834985808},
        {0.494109453312, -0.444829589425, 0.746982251810},
        {-0.867666135858, -0.198076386122, 0.455983795705},
    };
    const double cos_i = maths_cos(inclination), sin_i = maths_sin(inclination);
    const double cos_node = maths_cos(maths_radians(NODE_MU)), sin_node = maths_sin(maths_radians(NODE_MU));
    v = vec3(v.x, cos_i * v.y - sin_i * v.z, sin_i * v.y + cos_i * v.z);
    v = vec3(cos_node * v.x - sin_node * v.y, sin_node * v.x + cos_node * v.y, v.z);
    return vec3(vec3_dot(rows[0], v), vec3_dot(rows[1], v), vec3_dot(rows[2], v));
}

Frame sky_frame(int wedge)
{
    const double inclination = maths_radians(2.5 * wedge - (wedge > 46 ? 205.0 : 25.0));
    return (Frame){galactic_from_stripe(vec3(1.0, 0.0, 0.0), inclination),
                   galactic_from_stripe(vec3(0.0, 1.0, 0.0), inclination),
                   galactic_from_stripe(vec3(0.0, 0.0, 1.0), inclination)};
}

Vec3 sky_from_survey(const Frame *frame, double mu, double nu)
{
    const double along = maths_radians(mu - NODE_MU), across = maths_radians(nu);
    return frame_direction(frame, (Bearing){maths_cos(along), maths_sin(along), maths_cos(across), maths_sin(across)});
}

Vec3 sky_from_galactic(double l, double b)
{
    const double cos_b = maths_cos(maths_radians(b));
    return vec3(maths_cos(maths_radians(l)) * cos_b, maths_sin(maths_radians(l)) * cos_b, maths_sin(maths_radians(b)));
}

static void to_angles(Vec3 v, double origin, double *longitude, double *latitude)
{
    const double angle = origin + maths_degrees(maths_atan2(v.y, v.x));
    *longitude = angle < 0.0 ? angle + 360.0 : angle;
    *latitude = maths_degrees(maths_atan2(v.z, maths_hypot(v.x, v.y)));
}

void sky_to_survey(const Frame *frame, Vec3 direction, double *mu, double *nu)
{
    to_angles(
        vec3(vec3_dot(frame->node, direction), vec3_dot(frame->apex, direction), vec3_dot(frame->pole, direction)),
        NODE_MU, mu, nu);
}

void sky_to_galactic(Vec3 direction, double *l, double *b)
{
    to_angles(direction, 0.0, l, b);
}

double sky_distance(double magnitude)
{
    return maths_exp10((magnitude - MAGNITUDE_AT_1_KPC) / 5.0);
}

double sky_magnitude(double distance)
{
    return MAGNITUDE_AT_1_KPC + 5.0 * maths_log10(distance);
}

void convolution_init(Convolution *convolution, uint32_t order, bool modfit)
{
    double x[MAX_CONVOLVE], w[MAX_CONVOLVE];
    maths_gauss_legendre(order, x, w);
    *convolution = (Convolution){.count = order, .padded_count = (order + QUAD - 1) / QUAD * QUAD, .modfit = modfit};
    const double width = modfit ? BRIGHT_SPREAD : PLAIN_SPREAD;
    for (uint32_t k = 0; k < order; k++) {
        const double offset = CONVOLUTION_HALF_WIDTH * x[k], ratio = maths_exp10(-offset / 5.0);
        const bool varies = modfit && offset > 0.0;
        const double gaussian = varies ? 1.0 : maths_exp(-0.5 * (offset / width) * (offset / width));
        convolution->nodes[k] =
            (MagnitudeNode){offset, ratio, w[k] * ratio * ratio * ratio * gaussian, varies ? offset * offset : 0.0};
    }
    for (uint32_t k = order; k < convolution->padded_count; k++) {
        convolution->nodes[k] = convolution->nodes[order - 1];
        convolution->nodes[k].weight = 0.0;
    }
}
