/* Legs keep three of the stock client's habits, so that runs compare with it to rounding: the clock is a running sum,
 * the last step overshoots, and the field is taken at the time when each step began. */
#include "nbody/model/orbit.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"

#define PRINTED_SUN_DISTANCE 8.0 /* whatever the context says */

enum { STEPS_PER_FRAME = 10 };

typedef struct {
    Vec3 *items;
    size_t count, capacity;
} Frames;

/* The dwarf and the LMC, each with the acceleration that the last step left. */
typedef struct {
    Phase dwarf, cloud;
    Vec3 dwarf_acceleration, cloud_acceleration;
} Pair;

static bool leg_is_valid(Leg leg)
{
    return isfinite(leg.duration) && isfinite(leg.step) && leg.step > 0.0 && leg.duration / leg.step <= WORK_MAX_STEPS;
}

static bool leg_check(Leg leg, Status *status)
{
    if (!(isfinite(leg.step) && leg.step > 0.0))
        return fail(status, "dt must be finite and greater than 0");
    if (!isfinite(leg.duration))
        return fail(status, "the orbit's length in time must be finite");
    if (!leg_is_valid(leg))
        return fail(status, "an orbit of %g Gyr in steps of %g has too many steps", leg.duration, leg.step);
    return true;
}

double orbit_steps(Leg leg)
{
    return leg_is_valid(leg) && leg.duration >= 0.0 ? floor(leg.duration / leg.step) + 1.0 : 0.0;
}

static bool print_line(const OrbitPrinter *printer, Phase phase, double direction, Status *status)
{
    const Vec3 at = phase.position, seen = vec3(at.x + PRINTED_SUN_DISTANCE, at.y, at.z);
    const Vec3 velocity = vec3_scale(direction, phase.velocity);
    const double signed_l = maths_degrees(maths_atan2(seen.y, seen.x)),
                 l = signed_l < 0.0 ? signed_l + 360.0 : signed_l;
    const double b = maths_degrees(maths_atan2(seen.z, sqrt(seen.x * seen.x + seen.y * seen.y)));
    double columns[ORBIT_COLUMNS] = {at.x,       at.y,       at.z,      l == 360.0 ? 0.0 : l, b, vec3_length(seen),
                                     velocity.x, velocity.y, velocity.z};
    for (size_t i = 0; i < ORBIT_COLUMNS; i++)
        columns[i] = maths_canonical(columns[i]);
    return printer->write(printer->context, columns, status);
}

/* At the end of the step that began at that reading of the leg's clock. */
static Epoch step_epoch(Leg leg, double clock)
{
    const double direction = leg.forward ? 1.0 : -1.0;
    return (Epoch){direction * clock, direction * (clock + leg.step)};
}

bool orbit_follow(const Galaxy *galaxy, Leg leg, Phase *phase, const OrbitPrinter *printer, Pulse pulse, Status *status)
{
    if (!leg_check(leg, status))
        return false;
    const double direction = leg.forward ? 1.0 : -1.0, step = direction * leg.step;
    Vec3 acceleration;
    if (!galaxy_pull(galaxy, (Epoch){0}, phase->position, &acceleration, status))
        return false;
    double clock = 0.0;
    for (size_t k = 0; clock <= leg.duration; k++) {
        phase_kick(phase, acceleration, 0.5 * step);
        phase_drift(phase, step);
        if (!galaxy_pull(galaxy, step_epoch(leg, clock), phase->position, &acceleration, status))
            return false;
        phase_kick(phase, acceleration, 0.5 * step);
        if ((printer && !print_line(printer, *phase, direction, status)) || !work_goes_on(pulse, k, status))
            return false;
        clock += leg.step;
    }
    return true;
}

double orbit_follow_cost(const Galaxy *galaxy, Leg leg)
{
    return orbit_steps(leg) * galaxy_point_cost(galaxy);
}

static bool pair_accelerate(Pair *pair, const Galaxy *galaxy, const Lmc *lmc, Epoch when, Status *status)
{
    const Vec3 frame = lmc_frame_term(lmc, pair->cloud.position);
    const Vec3 pull = lmc_pull(lmc->profile, pair->cloud.position, pair->dwarf.position);
    if (!galaxy_pull(galaxy, when, pair->dwarf.position, &pair->dwarf_acceleration, status) ||
        !lmc_acceleration(lmc, galaxy, when, pair->cloud, &pair->cloud_acceleration, status))
        return false;
    pair->dwarf_acceleration = vec3_add(vec3_add(pair->dwarf_acceleration, pull), frame);
    pair->cloud_acceleration = vec3_add(pair->cloud_acceleration, frame);
    return true;
}

static void pair_kick(Pair *pair, double time)
{
    phase_kick(&pair->dwarf, pair->dwarf_acceleration, time);
    phase_kick(&pair->cloud, pair->cloud_acceleration, time);
}

static bool frames_add(Frames *frames, Vec3 term, Status *status)
{
    Vec3 *items = array_grow(frames->items, &frames->capacity, frames->count + 1, sizeof *items, "frame terms", status);
    if (!items)
        return false;
    frames->items = items;
    items[frames->count++] = term;
    return true;
}

/* Takes the pair from the present to the end of the leg. It records the frame term before every tenth step, and at
 * the end. The oldest rules count steps by the rounded clock. */
static bool pair_follow(const Galaxy *galaxy, const LmcOrbit *orbit, Leg leg, Pair *pair, Frames *frames, Pulse pulse,
                        Status *status)
{
    const Lmc *lmc = &orbit->lmc;
    const double step = leg.forward ? leg.step : -leg.step;
    *pair = (Pair){.dwarf = orbit->dwarf, .cloud = orbit->cloud};
    if (!pair_accelerate(pair, galaxy, lmc, (Epoch){0}, status))
        return false;
    double clock = 0.0;
    for (size_t k = 0; clock <= leg.duration; k++) {
        const size_t counted = lmc->rules >= RULES_1_95 ? k : (size_t)(clock / leg.step);
        const bool marked = counted % STEPS_PER_FRAME == 0;
        const bool recorded = leg.forward && k == 0; /* the backward leg has the present */
        if (marked && !recorded && !frames_add(frames, lmc_frame_term(lmc, pair->cloud.position), status))
            return false;
        pair_kick(pair, 0.5 * step);
        phase_drift(&pair->dwarf, step);
        phase_drift(&pair->cloud, step);
        if (!pair_accelerate(pair, galaxy, lmc, step_epoch(leg, clock), status) || !work_goes_on(pulse, k, status))
            return false;
        pair_kick(pair, 0.5 * step);
        clock += leg.step;
    }
    return frames_add(frames, lmc_frame_term(lmc, pair->cloud.position), status);
}

static Leg backward_leg(const LmcOrbit *orbit)
{
    return (Leg){orbit->back, orbit->step, false};
}

static Leg forward_leg(const LmcOrbit *orbit)
{
    return (Leg){orbit->forward - orbit->back, orbit->step, true};
}

bool orbit_reverse_with_lmc(const Galaxy *galaxy, const LmcOrbit *orbit, Phase *dwarf, LmcTrack *track, Pulse pulse,
                            Status *status)
{
    if (!lmc_check(&orbit->lmc, status) || !leg_check(backward_leg(orbit), status) ||
        !leg_check(forward_leg(orbit), status))
        return false;
    Frames frames = {0};
    Pair past, future;
    bool ok = pair_follow(galaxy, orbit, backward_leg(orbit), &past, &frames, pulse, status);
    for (size_t i = 0; ok && i < frames.count / 2; i++) {
        const Vec3 later = frames.items[i];
        frames.items[i] = frames.items[frames.count - 1 - i];
        frames.items[frames.count - 1 - i] = later;
    }
    if (ok && orbit->forward > orbit->back)
        ok = pair_follow(galaxy, orbit, forward_leg(orbit), &future, &frames, pulse, status);
    if (!ok) {
        free(frames.items);
        return false;
    }
    *dwarf = past.dwarf;
    *track = (LmcTrack){past.cloud, frames.items, frames.count};
    return true;
}

double orbit_reverse_with_lmc_cost(const Galaxy *galaxy, const LmcOrbit *orbit)
{
    if (!leg_is_valid(backward_leg(orbit)) || !leg_is_valid(forward_leg(orbit)))
        return 0.0;
    const double points = orbit->lmc.friction ? 14.0 : 2.5; /* friction's 50 are taken several at once */
    return (orbit_steps(backward_leg(orbit)) + orbit_steps(forward_leg(orbit))) * points * galaxy_point_cost(galaxy);
}
