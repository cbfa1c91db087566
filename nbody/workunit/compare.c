#include "nbody/workunit/compare.h"

#include <string.h>

#include "common/maths/maths.h"
#include "nbody/workunit/language.h"

enum { PROBES = 512 };

static bool same_vectors(const Vec3 *a, const Vec3 *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!vec3_equal(a[i], b[i]))
            return false;
    return true;
}

static bool same_bodies(const Bodies *a, const Bodies *b)
{
    if (a->count != b->count)
        return false;
    for (const Body *x = a->items, *y = b->items; x < a->items + a->count; x++, y++)
        if (!vec3_equal(x->position, y->position) || !vec3_equal(x->velocity, y->velocity) || x->mass != y->mass ||
            x->dark != y->dark)
            return false;
    return true;
}

static bool same_track(const LmcTrack *a, const LmcTrack *b)
{
    return vec3_equal(a->start.position, b->start.position) && vec3_equal(a->start.velocity, b->start.velocity) &&
           a->frame_count == b->frame_count && same_vectors(a->frames, b->frames, a->frame_count);
}

/* Without the settings that are only reported, or that belong to something that is off. */
static ContextObject in_effect(const Workunit *workunit)
{
    const bool has_lua_potential = workunit->open_host_field != NULL;
    Context context = workunit->context;
    context.time_back = has_lua_potential ? context.time_back : 0;
    context.output_frequency = context.controlled_steps = 0;
    context.sampling_bounds.count = 0;
    if (context.stepping == STEPPING_FIXED)
        context.step_accuracy = 0;
    if (!context.lmc)
        context.lmc_mass = context.lmc_scale = 0;
    context.lmc_function = (double)context_lmc(&context).profile.kind;
    if (context.lmc_function != (double)LMC_CUT_HERNQUIST)
        context.lmc_cutoff = 0;
    if (!context.lmc || !context.lmc_friction)
        context.coulomb_log = 0;
    if (!context.use_best_likelihood)
        context.best_likelihood_start = 0;
    return (ContextObject){.context = context};
}

static bool same_potential(const Workunit *a, const Workunit *b)
{
    char first[POTENTIAL_TEXT_SIZE], second[POTENTIAL_TEXT_SIZE];
    workunit_describe_potential(a, first);
    workunit_describe_potential(b, second);
    return strcmp(first, second) == 0;
}

bool workunit_same_run(const Workunit *a, const Workunit *b)
{
    const ContextObject first = in_effect(a), second = in_effect(b);
    return keys_equal(context_type.fields, &first, &second) && a->context.steps == b->context.steps &&
           same_bodies(&a->bodies, &b->bodies) && same_track(&a->track, &b->track) && same_potential(a, b);
}

bool workunit_same_histogram(const WorkunitHistogram *a, const WorkunitHistogram *b)
{
    return a->method == b->method && keys_equal(histogram_type.fields, a, b) &&
           keys_equal(frame_type.fields, &a->params.frame, &b->params.frame);
}

/* The places lie on a spiral that turns at unrelated rates about two axes, so that it favours no direction. */
static bool probe(const WorkunitInput *input, double duration, Vec3 accelerations[PROBES], Status *status)
{
    Vec3 places[PROBES];
    for (int i = 0; i < PROBES; i++) {
        const double radius = 0.01 * maths_exp10(4.7 * i / (double)PROBES), around = 2.4 * i, up = i;
        places[i] = vec3_scale(
            radius, vec3(maths_cos(around) * maths_cos(up), maths_sin(around) * maths_cos(up), maths_sin(up)));
    }
    HostField field;
    if (!lua_potential_open(&field, input, 1, status))
        return false;
    bool ok = true;
    for (int i = 0; ok && i < PROBES; i++)
        ok = field.accelerate(field.context, 0, -duration * (i % 16) / 15.0, &places[i], 1, &accelerations[i], status);
    field.close(field.context);
    return ok;
}

bool workunit_same_lua_potential(const WorkunitInput *a, const WorkunitInput *b, double duration, bool *same,
                                 Status *status)
{
    Vec3 first[PROBES], second[PROBES];
    if (!probe(a, duration, first, status) || !probe(b, duration, second, status))
        return false;
    *same = same_vectors(first, second, PROBES);
    return true;
}
