#include "nbody/model/lmc.h"

#include "common/maths/maths.h"
#include "nbody/field/batch.h"

#define FRICTION_MIN_SPEED 0x1p-8

/* The Jeans integral is defined as the 5-point Gauss-Legendre rule on 10 equal panels. */
enum { JEANS_ORDER = 5, JEANS_PANELS = 10, JEANS_NODES = JEANS_ORDER * JEANS_PANELS };
static const double jeans_offsets[JEANS_ORDER] = {-0.90617984593866399, -0.53846931010568309, 0.0, 0.53846931010568309,
                                                  0.90617984593866399};
static const double jeans_weights[JEANS_ORDER] = {0.23692688505618909, 0.47862867049936647, 0.56888888888888889,
                                                  0.47862867049936647, 0.23692688505618909};

_Static_assert((int)JEANS_NODES < (int)BATCH_POINTS, "one batch holds the nodes and the LMC");

/* The galaxy at the LMC's position. */
typedef struct {
    double density, pressure;
} Medium;

uint64_t lmc_kind_of(double function)
{
    const double kind = round(function);
    return kind >= (double)LMC_PLUMMER && kind <= (double)LMC_CUT_HERNQUIST ? (uint64_t)kind : LMC_NONE;
}

bool lmc_check(const Lmc *lmc, Status *status)
{
    const LmcProfile *profile = &lmc->profile;
    if (profile->kind == LMC_NONE)
        return fail(status, "LMCfunction must be 1 (Plummer), 2 (Hernquist) or 3 (Hernquist, cut off at LMCscale2)");
    if (profile->kind != LMC_PLUMMER && !(isfinite(profile->scale) && profile->scale >= 0.0))
        return fail(status, "a Hernquist LMC needs an LMCscale that is finite and not negative");
    if (profile->kind == LMC_CUT_HERNQUIST && !(isfinite(profile->cutoff) && profile->cutoff > 0.0))
        return fail(status, "LMCfunction 3 needs an LMCscale2 that is finite and greater than 0");
    if (lmc->friction && lmc->rules >= RULES_1_95 && !(isfinite(lmc->coulomb_log) && lmc->coulomb_log > 0.0))
        return fail(status, "since 1.94 coulomb_log is a length in kpc, usually 15; with LMCDynaFric it must be finite "
                            "and greater than 0");
    return true;
}

Vec3 lmc_track_frame(const LmcTrack *track, uint64_t step)
{
    return track->frames[step < track->frame_count ? step : track->frame_count - 1];
}

Vec3 lmc_frame_term(const Lmc *lmc, Vec3 position)
{
    return vec3_scale(-1.0, lmc_pull(lmc->profile, position, vec3(0.0, 0.0, 0.0)));
}

/* The pressure is the weight of the column from there straight out to the halo's edge. */
static bool medium_at(const Field *field, FieldInstant now, Vec3 at, Medium *medium, Status *status)
{
    *medium = (Medium){0};
    const double edge = 50.0 * (field->halo_length == 0.0 ? 1.0 : field->halo_length);
    const double radius = vec3_length(at), half_panel = (edge - radius) / (2.0 * (double)JEANS_PANELS);
    if (!(half_panel > 0.0 && radius > 0.0))
        return true;

    const Vec3 outward = vec3_scale(1.0 / radius, at);
    Points points, pull;
    double density[BATCH_POINTS];
    for (size_t panel = 0; panel < JEANS_PANELS; panel++)
        for (size_t k = 0; k < JEANS_ORDER; k++) {
            const double distance = radius + half_panel * (2.0 * (double)panel + 1.0 + jeans_offsets[k]);
            points_set(&points, panel * JEANS_ORDER + k, vec3_scale(distance, outward));
        }
    for (size_t i = JEANS_NODES; i < BATCH_POINTS; i++)
        points_set(&points, i, at);
    LANES_PICK(field_batches, isa_widest())->sample(field, now, &points, JEANS_NODES + 1, &pull, density);

    for (size_t i = 0; i <= JEANS_NODES; i++)
        if (density[i] < 0.0)
            return fail(status,
                        "the potential's density is negative at (%g, %g, %g), so the LMC's friction is undefined",
                        points.x[i], points.y[i], points.z[i]);
    double column = 0.0;
    for (size_t i = 0; i < JEANS_NODES; i++)
        column += jeans_weights[i % JEANS_ORDER] * density[i] * fabs(vec3_dot(outward, points_get(&pull, i)));
    *medium = (Medium){density[JEANS_NODES], half_panel * column};
    return true;
}

static double coulomb_logarithm(const Lmc *lmc, Vec3 position)
{
    if (lmc->rules < RULES_1_95)
        return lmc->coulomb_log;
    const double lambda = vec3_length(position) / (1.22 * lmc->coulomb_log);
    return lambda > 1.0 ? maths_log(lambda) : 0.0;
}

/* Chandrasekhar's (1943) formula, for Maxwellian velocities with sigma^2 = pressure/density. */
static Vec3 friction(const Lmc *lmc, Medium medium, Phase at)
{
    const double length = vec3_length(at.velocity), speed = length > FRICTION_MIN_SPEED ? length : FRICTION_MIN_SPEED;
    const double xi = speed / sqrt(2.0 * medium.pressure / medium.density);
    const double slower_share = maths_erf(xi) - 2.0 / sqrt(PI) * xi * maths_exp(-xi * xi);
    const double drag =
        4.0 * PI * lmc->profile.mass * coulomb_logarithm(lmc, at.position) * medium.density * slower_share;
    return vec3_scale(-drag / (speed * speed * speed), at.velocity);
}

bool lmc_acceleration(const Lmc *lmc, const Galaxy *galaxy, Epoch when, Phase at, Vec3 *out, Status *status)
{
    const Field *field = galaxy->field;
    Medium medium = {0};
    if (lmc->friction && !field)
        return fail(status, "LMCDynaFric needs the Galaxy's density, which a potential written in Lua does not give");
    if (!galaxy_pull(galaxy, when, at.position, out, status) ||
        (lmc->friction && !medium_at(field, field_instant(field, when.time), at.position, &medium, status)))
        return false;
    if (medium.density > 0.0 && medium.pressure > 0.0)
        *out = vec3_add(*out, friction(lmc, medium, at));
    return true;
}

/* The drift comes before the first kick, as in the stock client, though that is accurate to first order only. */
bool lmc_step(const Lmc *lmc, const Galaxy *galaxy, Epoch when, double duration, Vec3 frame_before, Vec3 frame_after,
              Phase *phase, Status *status)
{
    Vec3 acceleration;
    if (!lmc_acceleration(lmc, galaxy, when, *phase, &acceleration, status))
        return false;
    phase_drift(phase, duration);
    phase_kick(phase, vec3_add(acceleration, frame_before), 0.5 * duration);
    when.clock += duration;
    if (!lmc_acceleration(lmc, galaxy, when, *phase, &acceleration, status))
        return false;
    phase_kick(phase, vec3_add(acceleration, frame_after), 0.5 * duration);
    return true;
}
