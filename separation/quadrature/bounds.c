#include "separation/quadrature/bounds.h"

#include "common/base/array.h"
#include "common/maths/maths.h"

/* Relative to the sizes involved, this covers rounding and the frame's departure from a rotation. */
#define MARGIN 1e-10

AxisInterval extent_between(double low, double high, int axis)
{
    AxisInterval extent = {.centre = 0.5 * (low + high), .half = 0.5 * (high - low)};
    if (axis != AXIS_DISTANCE) {
        extent.cosine = maths_cos(extent.centre);
        extent.sine = maths_sin(extent.centre);
    }
    return extent;
}

double rough_log2(double x)
{
    if (!(x > 0.0 && x < INFINITY))
        return x == 0.0 ? -INFINITY : x;
    int exponent = 0;
    const double m = frexp(x, &exponent), root_half = 0x1.6a09e667f3bcdp-1;
    const double s = (m - root_half) / (m + root_half), z = s * s;
    return exponent - 0.5 + 2.0 * LOG2_E * s * (1.0 + z * (1.0 / 3.0 + z * (1.0 / 5.0)));
}

typedef struct {
    const AxisInterval *const *box;
    Vec3 pole;
    Vec3 tangent[AXES]; /* unit vectors along the axes, at the centre */
    double turn[AXES];  /* the angle by which each may differ elsewhere in the box */
} Geometry;

static Geometry geometry_of(const Frame *frame, const AxisInterval *const box[AXES])
{
    const AxisInterval *mu = box[AXIS_MU], *nu = box[AXIS_NU];
    const Vec3 equator = vec3_add(vec3_scale(mu->cosine, frame->node), vec3_scale(mu->sine, frame->apex));
    return (Geometry){
        .box = box,
        .pole = frame->pole,
        .tangent = {vec3_add(vec3_scale(nu->cosine, equator), vec3_scale(nu->sine, frame->pole)),
                    vec3_sub(vec3_scale(mu->cosine, frame->apex), vec3_scale(mu->sine, frame->node)),
                    vec3_sub(vec3_scale(nu->cosine, frame->pole), vec3_scale(nu->sine, equator))},
        .turn = {mu->half + nu->half, mu->half, nu->half + mu->half * real_min(1.0, fabs(nu->sine) + nu->half)},
    };
}

/* The function base + gradient . (x - s). Only the gradient's part in the stripe's plane feels mu. */
static Linear linear_in(const Geometry *geometry, double base, Vec3 gradient)
{
    const AxisInterval *distance = geometry->box[AXIS_DISTANCE];
    const double h_mu = geometry->box[AXIS_MU]->half, h_nu = geometry->box[AXIS_NU]->half;
    const double size = vec3_length(gradient), in_plane = vec3_length(vec3_cross(gradient, geometry->pole));
    Linear linear = {.size = {size, in_plane, size}};
    double along[AXES];
    for (int axis = 0; axis < AXES; axis++) {
        along[axis] = vec3_dot(gradient, geometry->tangent[axis]);
        linear.slope[axis] = real_min(linear.size[axis], fabs(along[axis]) + linear.size[axis] * geometry->turn[axis]);
    }

    /* Taylor's theorem in the two angles, with a bound on the second derivatives. */
    const double swing = fabs(along[AXIS_MU]) * h_mu + fabs(along[AXIS_NU]) * h_nu +
                         in_plane * h_mu * (0.5 * h_mu + h_nu) + 0.5 * size * h_nu * h_nu;
    const double low = real_max(-size, along[AXIS_DISTANCE] - swing),
                 high = real_min(size, along[AXIS_DISTANCE] + swing);
    const double near = distance->centre - distance->half, far = distance->centre + distance->half;
    const double margin = MARGIN * (fabs(base) + size * far);
    linear.low = base + low * (low < 0.0 ? far : near) - margin;
    linear.high = base + high * (high > 0.0 ? far : near) + margin;
    linear.slope[AXIS_DISTANCE] = real_max(fabs(low), fabs(high));
    return linear;
}

static Vec3 magnified(const Term *term, Vec3 v)
{
    return vec3(vec3_dot(term->rows[0], v), vec3_dot(term->rows[1], v), vec3_dot(term->rows[2], v));
}

Enclosure enclose(const Term *term, const Frame *frame, const AxisInterval *const box[AXES])
{
    const Geometry geometry = geometry_of(frame, box);
    const AxisInterval *distance = box[AXIS_DISTANCE];
    Enclosure enclosure = {.term = term, .norm = real_max(vec3_length(term->rows[0]), vec3_length(term->rows[2]))};
    double radius = 0.0;
    for (int axis = 0; axis < AXES; axis++) {
        const double at_centre = vec3_length(magnified(term, geometry.tangent[axis]));
        enclosure.half[axis] = box[axis]->half;
        enclosure.lever[axis] = axis == AXIS_DISTANCE ? 1.0 : distance->centre + distance->half;
        enclosure.stretch[axis] = real_min(enclosure.norm, at_centre + enclosure.norm * geometry.turn[axis]);
        radius += enclosure.half[axis] * enclosure.lever[axis] * enclosure.stretch[axis];
    }

    /* t is convex, so its tangent plane at the centre lies below it everywhere. */
    const Vec3 centre =
        vec3_add(term->sun, vec3_scale(distance->centre, magnified(term, geometry.tangent[AXIS_DISTANCE])));
    const double t = vec3_length(centre);
    const Vec3 unit = vec3_scale(t > 1e-100 ? 1.0 / t : 0.0, centre);
    const Vec3 gradient = vec3_add(vec3_add(vec3_scale(unit.x, term->rows[0]), vec3_scale(unit.y, term->rows[1])),
                                   vec3_scale(unit.z, term->rows[2]));
    enclosure.outward = linear_in(&geometry, vec3_dot(unit, term->sun), gradient);
    const double reach = real_max(fabs(enclosure.outward.low), fabs(enclosure.outward.high));
    enclosure.least = real_max(0.0, enclosure.outward.low);
    enclosure.most = sqrt(reach * reach + radius * radius);
    if (term->kind == TERM_DISK)
        enclosure.height = linear_in(&geometry, 0.0, vec3(0.0, 0.0, DISK_VERTICAL_FALLOFF * LOG2_E));
    return enclosure;
}

/* Only a stream's flank is steep enough to matter. */
double enclosure_condition(const Enclosure *enclosure)
{
    const double steepness = enclosure->term->kind == TERM_STREAM ? 2.0 / LOG2_E * enclosure->least : 0.0;
    return 1.0 + steepness * enclosure->norm * enclosure->lever[AXIS_MU];
}

double enclosure_length(const Enclosure *enclosure, int axis)
{
    const double stretch = enclosure->term->kind == TERM_DISK ? 1.0 : enclosure->stretch[axis];
    return enclosure->half[axis] * enclosure->lever[axis] * stretch;
}

/* The logarithm of the most that x^-power can be, for x from `least` to `most`. */
static double log_power(double least, double most, double power)
{
    return power == 0.0 ? 0.0 : -power * rough_log2(power > 0.0 ? least : most);
}

static double least_height(const Linear *height)
{
    return real_max(0.0, real_max(height->low, -height->high));
}

/* For every kind but the stream, given least <= Re t and |t| <= most. */
static double log_density(const Enclosure *enclosure, double least, double most, double height)
{
    const double *shape = enclosure->term->shape;
    if (enclosure->term->kind == TERM_DISK)
        return -least - height;
    if (enclosure->term->kind != TERM_BROKEN)
        return log_power(least, most, shape[0]) + log_power(least + HALO_RADIUS, most + HALO_RADIUS, shape[1]);
    least /= SUN_DISTANCE;
    most /= SUN_DISTANCE;
    return real_max(enclosure->least < HALO_RADIUS ? log_power(least, most, shape[0]) : -INFINITY,
                    enclosure->most >= HALO_RADIUS ? log_power(least, most, shape[1]) : -INFINITY);
}

double enclosure_log_peak(const Enclosure *enclosure)
{
    if (enclosure->term->kind == TERM_STREAM)
        return -enclosure->least * enclosure->least;
    return log_density(enclosure, enclosure->least, enclosure->most, least_height(&enclosure->height));
}

/* Whether the box may hold the broken power law's jump, or the disk's kink. No line from the Sun crosses the kink. */
static bool is_broken_along(const Enclosure *enclosure, int axis)
{
    if (enclosure->term->kind == TERM_BROKEN)
        return enclosure->least < HALO_RADIUS && enclosure->most >= HALO_RADIUS;
    return enclosure->term->kind == TERM_DISK && axis != AXIS_DISTANCE && least_height(&enclosure->height) == 0.0;
}

/* The logarithm of a bound on the density's size when one coordinate leaves the box for the complex plane, by up to
 * `beyond` past its ends and `aside` off the real line; infinite unless the density is analytic throughout.
 * With B (x - c) = P + iV, the real part of t^2 is P^2 - V^2. */
static double log_complex_peak(const Enclosure *enclosure, int axis, double beyond, double aside)
{
    const double lever = enclosure->lever[axis], step_squared = beyond * beyond + aside * aside;
    double bend = 0.0; /* how far an angle's circle leaves its tangent: e^z - 1 - z < 0.72 z^2 up to z = 1 */
    if (axis != AXIS_DISTANCE) {
        if (step_squared > 1.0)
            return INFINITY;
        bend = 0.72 * step_squared * lever;
    }
    const Linear *outward = &enclosure->outward, *height = &enclosure->height;
    const double p = real_max(0.0, outward->low - lever * beyond * outward->slope[axis] - bend * outward->size[axis]);
    const double v = lever * aside * enclosure->stretch[axis] + bend * enclosure->norm;
    if (enclosure->term->kind == TERM_STREAM)
        return v * v - p * p;
    if (!(p > v))
        return INFINITY;
    const double far = enclosure->most + lever * beyond * enclosure->stretch[axis] + bend * enclosure->norm;
    return log_density(enclosure, sqrt((p - v) * (p + v)), sqrt(far * far + v * v),
                       least_height(height) - lever * beyond * height->slope[axis] - bend * height->size[axis]);
}

/* A function whose size is at most M in the Bernstein ellipse rho is interpolated at n Chebyshev nodes to within
 * 4 M rho^(1 - n) / (rho - 1): Trefethen, Approximation Theory and Approximation Practice, theorem 8.2. */
size_t enclosure_order(const Enclosure *enclosure, int axis, double log_allowed, size_t step, size_t most,
                       double *log_error)
{
    /* Each has log rho rounded down, and log (4 / (rho - 1)) rounded up. */
    static const struct {
        double rho, log_rho, log_factor;
    } ellipses[] = {{1.5, 0.584, 3.0},  {2.25, 1.169, 1.679}, {3.25, 1.7, 0.831}, {5.0, 2.321, 0.0},
                    {8.0, 3.0, -0.807}, {16.0, 4.0, -1.906},  {64.0, 6.0, -3.977}};
    if (is_broken_along(enclosure, axis))
        return 0;
    double best = INFINITY;
    size_t order = 0;
    for (size_t i = 0; i < COUNT_OF(ellipses); i++) {
        const double rho = ellipses[i].rho, half = enclosure->half[axis];
        const double peak =
            log_complex_peak(enclosure, axis, half * (0.5 * (rho + 1.0 / rho) - 1.0), half * 0.5 * (rho - 1.0 / rho));
        const double log_first = peak + ellipses[i].log_factor;
        const double needed = real_max(1.0, 1.0 + (log_first - log_allowed) / ellipses[i].log_rho);
        if (!(needed < best))
            break;
        best = needed;
        if (needed <= (double)most) {
            order = step * (size_t)ceil(needed / (double)step);
            *log_error = log_first - (double)(order - 1) * ellipses[i].log_rho;
        }
    }
    return order;
}
