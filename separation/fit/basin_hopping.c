#include "separation/fit/basin_hopping.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"

/* In nats. A rough climb may stop part of the way along a ridge, so one that ends near the best goes on. */
#define ROUGH_TOLERANCE 0.5
#define FINE_TOLERANCE 0.005
#define PROMISING 12.0
#define SAME_PEAK 0.5 /* hops that end closer than this count as one */

#define NEW_EPSILON (-2) /* a new stream is strong enough to feel the stars, and leaves the others in place */

enum { HOPS = 32, DRAWS = 24, ROUNDS_PER_STREAM_PAIR = 4, MAX_ROUNDS = 100 };
enum { EPSILON, MU, DISTANCE, THETA, PHI, SIGMA, BACKGROUND };

typedef struct {
    const BasinHopping *hopping;
    uint32_t seed;
    Relay *relay;
    const Shortlist *list;
    Candidate results[HOPS];
    bool completed[HOPS];
} Round;

typedef struct {
    const Round *round;
    const FitPlan *plan;
    SurrogatePad *pad;
    double *values;
    Random random;
} Hop;

/* 0 for the background's parameters, and j for those of stream j. */
static size_t component_of(size_t parameter)
{
    return parameter < BACKGROUND_PARAMETERS ? 0 : (parameter - BACKGROUND_PARAMETERS) / STREAM_PARAMETERS + 1;
}

static size_t role_of(size_t parameter)
{
    return parameter < BACKGROUND_PARAMETERS ? BACKGROUND : (parameter - BACKGROUND_PARAMETERS) % STREAM_PARAMETERS;
}

static bool score(void *context, const FitPoint *point, double *out)
{
    Hop *hop = context;
    plan_expand(hop->plan, point, hop->values);
    *out = surrogate_score(hop->pad, hop->values);
    return relay_breathe(hop->round->relay);
}

static size_t draw_below(Hop *hop, size_t count)
{
    return (size_t)(random_close_open(&hop->random) * (double)count);
}

static double draw_variable(Hop *hop, size_t variable)
{
    const FitRange range = hop->plan->space.ranges[variable];
    const size_t parameter = hop->plan->varied[variable].parameter;
    const size_t role = role_of(parameter);
    const FitAxis *axis = &hop->plan->varied[variable];

    if (role == EPSILON)
        return axis_variable(axis, NEW_EPSILON);
    if ((role == DISTANCE || role == SIGMA) && range.least > 0.0 && !axis->is_log)
        return maths_exp(random_between(&hop->random, maths_log(range.least), maths_log(range.most)));
    return random_between(&hop->random, range.least, range.most);
}

/* Replaces a component, or only the direction of its axis, with the best of several draws. */
static bool redraw(Hop *hop, size_t component, bool axis_only, FitPoint *point)
{
    const FitPlan *plan = hop->plan;
    Candidate best = {*point, NAN};

    for (int draw = 0; draw < (axis_only ? 2 : DRAWS); draw++) {
        Candidate drawn = {*point, NAN};
        for (size_t i = 0; i < plan->space.count; i++) {
            const size_t parameter = plan->varied[i].parameter;
            if (component_of(parameter) == component &&
                (!axis_only || role_of(parameter) == THETA || role_of(parameter) == PHI))
                drawn.point.at[i] = draw_variable(hop, i);
        }
        if (!objective_at((Objective){score, hop}, &plan->space, &drawn.point, &drawn.score))
            return false;
        if (score_is_better(drawn.score, best.score))
            best = drawn;
    }
    *point = best.point;
    return true;
}

static bool start_afresh(Hop *hop, FitPoint *point)
{
    const FitPlan *plan = hop->plan;
    const size_t components = component_of(plan->parameter_count - 1) + 1;

    for (size_t i = 0; i < plan->space.count; i++)
        point->at[i] = range_confine(plan->space.ranges[i], draw_variable(hop, i));
    for (size_t component = 0; component < components; component++)
        if (!redraw(hop, component, false, point))
            return false;
    return true;
}

/* The better a model, the more often it is taken. */
static bool start_from_list(Hop *hop, FitPoint *point)
{
    const Shortlist *list = hop->round->list;
    const size_t among = 1 + draw_below(hop, list->count), changes = 1 + (draw_below(hop, 4) == 0);

    *point = list->candidates[draw_below(hop, among)].point;
    for (size_t change = 0; change < changes; change++) {
        const size_t component = component_of(hop->plan->varied[draw_below(hop, hop->plan->space.count)].parameter);
        const bool axis_only = draw_below(hop, 4) == 0;
        if (!redraw(hop, component, axis_only && component > 0, point))
            return false;
    }
    return true;
}

static bool climb(Hop *hop, Candidate *result)
{
    const Shortlist *list = hop->round->list;
    const Objective objective = {score, hop};
    const double nats = hop->round->hopping->nats;

    if (!optimise_climb(&hop->plan->space, objective, nats, ROUGH_TOLERANCE, result))
        return false;
    const bool promising = list->count > 0 && nats * (list->candidates[0].score - result->score) < PROMISING;
    return !promising || optimise_climb(&hop->plan->space, objective, nats, FINE_TOLERANCE, result);
}

static bool run_hop(Hop *hop, size_t index, Candidate *result)
{
    const Round *round = hop->round;
    Digest stream = {0};

    digest_integer(&stream, round->seed);
    digest_integer(&stream, round->list->rounds * HOPS + index);
    random_start(&hop->random, (uint32_t)stream.value);
    result->point = hop->plan->start;
    const bool as_given = round->list->rounds == 0 && index == 0;
    const bool afresh = round->list->count == 0 || index % 4 == 0;
    if (!as_given && !(afresh ? start_afresh : start_from_list)(hop, &result->point))
        return false;
    return climb(hop, result);
}

static void run_hops(void *context, size_t first, size_t end, unsigned worker)
{
    Round *round = context;
    const FitPlan *plan = round->hopping->plan;
    Status status = {0};
    Hop hop = {.round = round,
               .plan = plan,
               .pad = surrogate_pad_new(round->hopping->surrogate, &status),
               .values = array_new(plan->parameter_count, sizeof(double), "parameters", &status)};

    (void)worker;
    for (size_t i = first; i < end; i++)
        round->completed[i] = hop.pad && hop.values && run_hop(&hop, i, &round->results[i]);
    surrogate_pad_free(hop.pad);
    free(hop.values);
}

/* Streams can be reordered and axes reversed, so peaks are told apart by their heights. */
static void enlist(Shortlist *list, const Candidate *candidate, double same)
{
    size_t place = 0;
    while (place < list->count && list->candidates[place].score >= candidate->score)
        place++;
    if (isnan(candidate->score) || place == SHORTLIST_SIZE ||
        (place > 0 && list->candidates[place - 1].score - candidate->score < same))
        return;
    if (place == list->count || candidate->score - list->candidates[place].score >= same) {
        list->count = size_min(list->count + 1, SHORTLIST_SIZE);
        for (size_t i = list->count - 1; i > place; i--)
            list->candidates[i] = list->candidates[i - 1];
    }
    list->candidates[place] = *candidate;
}

static bool run_round(void *self, uint32_t seed, Relay *relay, Shortlist *list)
{
    const BasinHopping *hopping = self;
    Round round = {.hopping = hopping, .seed = seed, .relay = relay, .list = list};

    pool_for(hopping->pool, HOPS, 1, run_hops, &round);
    for (size_t i = 0; i < HOPS; i++) {
        if (!round.completed[i])
            return false;
        enlist(list, &round.results[i], SAME_PEAK / hopping->nats);
    }
    return true;
}

Scout basin_hopping_scout(BasinHopping *hopping)
{
    const size_t variables = hopping->plan->space.count;
    const size_t streams = size_max(1, variables / STREAM_PARAMETERS);

    /* A hop scores the surrogate about as often as a climb scores the model, at a few hundred times the speed. */
    return (Scout){.self = hopping,
                   .rounds = size_min(MAX_ROUNDS, 1 + ROUNDS_PER_STREAM_PAIR * (streams * streams - 1)),
                   .round_cost = (double)(variables * variables),
                   .round = run_round};
}
