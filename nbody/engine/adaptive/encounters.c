/* A kick errs by the cube of its interval times the pull's second derivative, which for a passing mass is about
 * m u^2 / b^4. That is held against the speed of a bound orbit, as omega^3 times that speed is for the orbit itself. */
#include "nbody/engine/adaptive/encounters.h"

#include "common/maths/maths.h"

enum { NEIGHBOURS = 3, TASK_SAMPLES = 6 };

/* A tide counts as a bound orbit of twice its frequency would, since it may have grown by the next kick. */
#define TIDE_WEIGHT 4.0

Encounters encounters_of(const Body *bodies, size_t count, Softening eps2)
{
    Encounters sample = {.eps2 = fmin(eps2.mixed, fmin(eps2.light, eps2.dark))};
    for (size_t i = 0; i < count; i++)
        sample.source_mass += fabs(bodies[i].mass) / (double)ENCOUNTER_SAMPLE;
    double passed = fabs(bodies[0].mass);
    for (size_t k = 0, body = 0; k < ENCOUNTER_SAMPLE; k++) {
        while (body + 1 < count && passed < ((double)k + 0.5) * sample.source_mass)
            passed += fabs(bodies[++body].mass);
        sample.bodies[k] = (uint32_t)body;
        sample.bodies[ENCOUNTER_SAMPLE + k] = (uint32_t)((2 * k + 1) * count / (2 * (size_t)ENCOUNTER_SAMPLE));
    }
    return sample;
}

typedef struct {
    Vec3 at, velocity, outside;
    double size2; /* of the cloud of bodies that it stands for */
} Source;

static double squared_spacing(const Source *sources, const Source *own)
{
    double nearest[NEIGHBOURS + 1] = {INFINITY, INFINITY, INFINITY, INFINITY}; /* itself among them */
    for (const Source *other = sources; other < sources + ENCOUNTER_SAMPLE; other++) {
        const Vec3 d = vec3_sub(other->at, own->at);
        const double square = vec3_dot(d, d);
        size_t place = NEIGHBOURS;
        if (!(square < nearest[place]))
            continue;
        for (; place > 0 && nearest[place - 1] > square; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = square;
    }
    return nearest[NEIGHBOURS];
}

/* The mean squared gradient of the outside force, towards its neighbours. */
static double squared_tide(const Source *sources, const Source *own)
{
    double sum = 0.0, count = 0.0;
    for (const Source *other = sources; other < sources + ENCOUNTER_SAMPLE; other++) {
        const Vec3 d = vec3_sub(other->at, own->at);
        const double square = vec3_dot(d, d);
        if (square > 0.0 && square <= own->size2) {
            const Vec3 change = vec3_sub(other->outside, own->outside);
            sum += vec3_dot(change, change) / square;
            count++;
        }
    }
    return count > 0.0 ? sum / count : 0.0;
}

/* The inverse cube of one target's time. Two bound bodies are never faster than sqrt(8 depth) relative to each other,
 * so only the excess counts. */
static double cubed_rate(const Source *sources, double mass, Vec3 at, Vec3 velocity, double horizon)
{
    double depth = 0.0, snap = 0.0;
    for (const Source *source = sources; source < sources + ENCOUNTER_SAMPLE; source++) {
        const Vec3 d = vec3_sub(source->at, at);
        depth += mass / sqrt(vec3_dot(d, d) + source->size2);
    }
    for (const Source *source = sources; source < sources + ENCOUNTER_SAMPLE; source++) {
        const Vec3 d = vec3_sub(source->at, at), u = vec3_sub(source->velocity, velocity);
        const double speed2 = vec3_dot(u, u), excess = speed2 - 8.0 * depth;
        if (!(excess > 0.0))
            continue;
        const double until = -vec3_dot(d, u) / speed2;
        const Vec3 nearest = vec3_add(d, vec3_scale(until < 0.0 ? 0.0 : until < horizon ? until : horizon, u));
        const double b2 = vec3_dot(nearest, nearest) + source->size2;
        snap += mass * excess / (b2 * b2);
    }
    return snap > 0.0 ? snap / sqrt(depth) : 0.0;
}

/* Each task fills in some entries, which are then summed in order. */
typedef struct {
    const Encounters *sample;
    const Swarm *swarm;
    double horizon;
    Source sources[ENCOUNTER_SAMPLE];
    double cubed_rates[ENCOUNTER_SAMPLE], squared_tides[ENCOUNTER_SAMPLE];
} Survey;

static void measure_sources(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    Survey *survey = context;
    for (size_t k = first; k < end; k++) {
        Source *own = &survey->sources[k];
        own->size2 = squared_spacing(survey->sources, own) + survey->sample->eps2;
        survey->squared_tides[k] = squared_tide(survey->sources, own);
    }
}

static void measure_targets(void *context, size_t first, size_t end, unsigned worker)
{
    (void)worker;
    Survey *survey = context;
    const Swarm *swarm = survey->swarm;
    for (size_t k = first; k < end; k++) {
        const size_t i = ENCOUNTER_SAMPLE + k;
        survey->cubed_rates[k] = cubed_rate(survey->sources, survey->sample->source_mass, column_get(swarm->at, i),
                                            column_get(swarm->velocity, i), survey->horizon);
    }
}

double encounters_time(const Encounters *sample, const Swarm *swarm, double horizon, Pool *pool)
{
    Survey survey = {.sample = sample, .swarm = swarm, .horizon = horizon};
    for (size_t k = 0; k < ENCOUNTER_SAMPLE; k++)
        survey.sources[k] =
            (Source){column_get(swarm->at, k), column_get(swarm->velocity, k), column_get(swarm->outside, k), 0.0};
    pool_for(pool, ENCOUNTER_SAMPLE, TASK_SAMPLES, measure_sources, &survey);
    pool_for(pool, ENCOUNTER_SAMPLE, TASK_SAMPLES, measure_targets, &survey);

    /* The tide matters where the mass is dense. */
    double cubed_rates = 0.0, squared_tides = 0.0, densities = 0.0;
    for (size_t k = 0; k < ENCOUNTER_SAMPLE; k++) {
        const double size2 = survey.sources[k].size2, density = 1.0 / (size2 * sqrt(size2));
        cubed_rates += survey.cubed_rates[k];
        squared_tides += density * survey.squared_tides[k];
        densities += density;
    }
    const double rate =
        fmax(maths_cbrt(cubed_rates / (double)ENCOUNTER_SAMPLE), sqrt(TIDE_WEIGHT * sqrt(squared_tides / densities)));
    return rate > 0.0 ? 1.0 / rate : INFINITY;
}
