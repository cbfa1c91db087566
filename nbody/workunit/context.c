/* NBodyCtx. */
#include <assert.h>
#include <float.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "nbody/workunit/language.h"

#define MOST_STEPS (0x1p32 - 2)

static const char *name_criterion(int choice)
{
    return criterion_name((Criterion)choice);
}

static const char *name_method(int choice)
{
    return choice == GRAVITY_FAST ? "fast" : "reference";
}

static const char *name_stepping(int choice)
{
    return choice == STEPPING_ADAPTIVE ? "adaptive" : "fixed";
}

static const char *name_convention(int choice)
{
    return choice == GALACTOCENTRIC_ASTROPY ? "astropy" : "stock";
}

static const Choices conventions = {GALACTOCENTRIC_ASTROPY + 1, name_convention, NULL};
static const Choices steppings = {STEPPING_ADAPTIVE + 1, name_stepping, NULL};
static const Choices criteria = {CRITERION_EXACT + 1, name_criterion, "NewCriterion"};
static const Choices methods = {GRAVITY_FAST + 1, name_method, NULL};

_Static_assert(sizeof(Criterion) == sizeof(int) && sizeof(GravityMethod) == sizeof(int) &&
                   sizeof(Stepping) == sizeof(int) && sizeof(Galactocentric) == sizeof(int),
               "choices are stored as int");

#define REQUIRED(name, type, member) KEY(name, type, ContextObject, context.member)
#define SETTING(name, type, member) KEY(name, type, ContextObject, context.member), .flags = KEY_OPTIONAL
#define UNUSED(member) KEY(#member, NUMBER, ContextObject, member), .flags = KEY_OPTIONAL | KEY_NO_FIELD

/* complete_keys adds the rest before main starts, and nothing changes them after that. */
static Key keys[8 * sizeof(KeySet) + 1] = {
    {REQUIRED("timeEvolve", NUMBER, time_evolve)},
    {REQUIRED("timestep", NUMBER, timestep)},
    {SETTING("timeBack", NUMBER, time_back)},
    {SETTING("Nstep_control", BOOLEAN, step_control)},
    {SETTING("Ntsteps", NUMBER, controlled_steps)},
    {SETTING("stepping", CHOICE, stepping), .choices = &steppings},
    {SETTING("stepAccuracy", NUMBER, step_accuracy)},
    {SETTING("calibrationRuns", COUNT, calibration_runs)},
    {SETTING("samplingBounds", NUMBERS, sampling_bounds), .least = 2, .most = 2},

    {REQUIRED("eps2", NUMBERS, eps2), .flags = KEY_OR_NUMBER, .least = 3, .most = 3},
    {SETTING("gravity", CHOICE, gravity.method), .choices = &methods},
    {SETTING("criterion", CHOICE, gravity.criterion), .choices = &criteria},
    {SETTING("theta", NUMBER, gravity.theta)},
    {SETTING("useQuad", BOOLEAN, gravity.quadrupoles)},
    {SETTING("treeRSize", NUMBER, gravity.root_side)},
    {SETTING("allowIncest", BOOLEAN, gravity.allow_incest)},
    {SETTING("quietErrors", BOOLEAN, quiet_errors)},

    {SETTING("LMC", BOOLEAN, lmc)},
    {SETTING("LMCmass", NUMBER, lmc_mass)},
    {SETTING("LMCscale", NUMBER, lmc_scale)},
    {SETTING("LMCfunction", NUMBER, lmc_function)},
    {SETTING("LMCscale2", NUMBER, lmc_cutoff)},
    {SETTING("LMCDynaFric", BOOLEAN, lmc_friction)},
    {SETTING("coulomb_log", NUMBER, coulomb_log)},

    {KEY("galactocentric", CHOICE, ContextObject, context.score.sun.convention), .choices = &conventions,
     .flags = KEY_OPTIONAL | KEY_READ_ONLY},
    {SETTING("sunGCDist", NUMBER, score.sun.distance)},
    {SETTING("sunVelx", NUMBER, score.sun.velocity.x)},
    {SETTING("sunVely", NUMBER, score.sun.velocity.y)},
    {SETTING("sunVelz", NUMBER, score.sun.velocity.z)},

    {SETTING("SimpleOutput", BOOLEAN, simple_output)},
    {SETTING("OutputLB", BOOLEAN, output_lambda_beta)},
    {SETTING("InitialOutput", BOOLEAN, initial_output)},
    {SETTING("MultiOutput", BOOLEAN, multi_output)},
    {SETTING("OutputFreq", NUMBER, output_frequency)},

    {SETTING("useBestLike", BOOLEAN, use_best_likelihood)},
    {SETTING("BestLikeStart", NUMBER, best_likelihood_start)},
};

/* Components may share a key, or have none. */
static void add_key(Key key)
{
    size_t count = 0;
    while (keys[count].name)
        count++;
    if (key.name && !keys_find(keys, key.name))
        keys[count++] = key;
    assert(count < COUNT_OF(keys));
}

__attribute__((constructor)) static void complete_keys(void)
{
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++)
        add_key((Key){SETTING(score_components[c].key, BOOLEAN, score.switches[c])});
    /* The stock client requires these, and so refuses its own older workunits. */
    for (ScoreComponent c = 0; c < SCORE_COMPONENTS; c++) {
        add_key((Key){SETTING(score_components[c].cut_key, NUMBER, score.clippings[c].cut)});
        add_key((Key){SETTING(score_components[c].correction_key, NUMBER, score.clippings[c].correction)});
    }
    add_key((Key){SETTING("IterMax", NUMBER, score.clipping_rounds)});
    const Key unused[] = {{UNUSED(b)}, {UNUSED(r)}, {UNUSED(vx)}, {UNUSED(vy)}, {UNUSED(vz)}};
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        add_key(unused[i]);
}

static ContextObject defaults(void)
{
    const Context context = {
        .gravity = {.criterion = CRITERION_TREE_CODE, .root_side = 4, .quadrupoles = true},
        .step_accuracy = 0.5,
        .sampling_bounds.count = 2,
        .lmc_function = LMC_PLUMMER,
        .simple_output = true,
        .output_frequency = 1000,
        .best_likelihood_start = 0.95,
        .score = score_settings_default(),
    };
    return (ContextObject){.context = context, .b = 53.5, .r = 28.6, .vx = -156, .vy = 79, .vz = 107};
}

/* A time or step that is out of range gives a timestep that context_check refuses. */
static void fix_steps(lua_State *lua, Context *context)
{
    const double steps = ceil(context->time_evolve / context->timestep);
    if (steps > MOST_STEPS)
        sandbox_raise(lua, "NBodyCtx.create: timeEvolve / timestep makes %.4g steps, and the limit is %.0f", steps,
                      MOST_STEPS);
    context->timestep = context->time_evolve / steps;
    context->steps = steps > 0 ? (uint32_t)steps : 0;
    if (!context->step_control)
        return;
    if (!(context->controlled_steps >= 0 && context->controlled_steps < MOST_STEPS + 1))
        sandbox_raise(lua, "NBodyCtx.create: Ntsteps must be from 0 to %.0f", MOST_STEPS);
    context->steps = (uint32_t)context->controlled_steps;
}

/* What the workunit says of the Sun outranks the convention's defaults. */
static void adopt_astropy_sun(Sun *sun, KeySet given)
{
    const Sun usual = sun_of_astropy();
    sun->distance = keys_has(keys, given, "sunGCDist") ? sun->distance : usual.distance;
    sun->velocity.x = keys_has(keys, given, "sunVelx") ? sun->velocity.x : usual.velocity.x;
    sun->velocity.y = keys_has(keys, given, "sunVely") ? sun->velocity.y : usual.velocity.y;
    sun->velocity.z = keys_has(keys, given, "sunVelz") ? sun->velocity.z : usual.velocity.z;
}

static int create(lua_State *lua)
{
    ContextObject object = defaults();
    const KeySet given = keys_named(lua, "NBodyCtx.create", keys, &object);
    object.has_coulomb_log = keys_has(keys, given, "coulomb_log");
    if (keys_has(keys, given, "MomentumSigma") || keys_has(keys, given, "MomentumCorrect"))
        session_raise_rules(lua, RULES_1_95);
    if (object.context.eps2.count > 1)
        session_raise_rules(lua, RULES_1_96);
    if (keys_has(keys, given, "samplingBounds"))
        session_raise_rules(lua, RULES_1_97);
    if (object.context.score.sun.convention == GALACTOCENTRIC_ASTROPY)
        adopt_astropy_sun(&object.context.score.sun, given);

    Gravity *gravity = &object.context.gravity;
    if (gravity->criterion == CRITERION_EXACT) {
        gravity->theta = 0;
        gravity->quadrupoles = false;
    } else if (!keys_has(keys, given, "theta") || gravity->theta < 0) {
        sandbox_raise(lua, "NBodyCtx.create: the criterion %s needs a 'theta' from 0 to 1",
                      criterion_name(gravity->criterion));
    }
    fix_steps(lua, &object.context);
    object_push(lua, &context_type, &object);
    return 1;
}

/* Only makePotential's result counts. */
static int add_potential(lua_State *lua)
{
    object_check(lua, 1, &context_type);
    if (!object_test(lua, 2, &potential_sum_type))
        object_check(lua, 2, &session_of(lua)->types.potential);
    return 0;
}

static const luaL_Reg functions[] = {{"create", create}, {"addPotential", add_potential}, {0}};

const ObjectType context_type = {OBJECT("NBodyCtx", ContextObject), .fields = keys, .functions = functions,
                                 .equal_by_value = true};

void context_digest(Digest *digest, const Context *context)
{
    rules_digest(digest, context->rules);
    if (context->stepping == STEPPING_ADAPTIVE) {
        digest_string(digest, "adaptive stepping");
        digest_integer(digest, double_bits(context->step_accuracy));
    }
}

Lmc context_lmc(const Context *context)
{
    const LmcProfile profile = {context->lmc_mass, context->lmc_scale, context->lmc_cutoff,
                                lmc_kind_of(context->lmc_function)};
    return context->lmc ? (Lmc){profile, context->coulomb_log, context->lmc_friction, context->rules} : (Lmc){0};
}

static bool check_above(const char *name, double value, double floor, Status *status)
{
    return (isfinite(value) && value > floor) ||
           fail(status, "%s must be finite and greater than %.2g, not %g", name, floor, maths_canonical(value));
}

bool context_check(const Context *context, Status *status)
{
    const Gravity *gravity = &context->gravity;
    if (!(gravity->theta >= 0 && gravity->theta <= 1))
        return fail(status, "theta must be from 0 to 1, not %g", maths_canonical(gravity->theta));
    if (!(context->step_accuracy >= LEAST_STEP_ACCURACY && context->step_accuracy <= MOST_STEP_ACCURACY))
        return fail(status, "stepAccuracy must be from %g to %g, not %g", LEAST_STEP_ACCURACY, MOST_STEP_ACCURACY,
                    maths_canonical(context->step_accuracy));
    if (context->lmc &&
        !(isfinite(context->lmc_mass) && isfinite(context->lmc_scale) && isfinite(context->coulomb_log)))
        return fail(status, "LMCmass, LMCscale and coulomb_log must be finite");
    if (context->score.sun.convention == GALACTOCENTRIC_ASTROPY &&
        !check_above("sunGCDist", context->score.sun.distance, ASTROPY_SUN_HEIGHT, status))
        return false;
    if (score_settings_use(&context->score) == 0)
        return fail(status, "every component of the score is switched off");
    bool ok = check_above("timeEvolve", context->time_evolve, DBL_EPSILON, status) &&
              check_above("timestep", context->timestep, DBL_EPSILON, status);
    for (size_t i = 0; ok && i < context->eps2.count; i++)
        ok = check_above("eps2", context->eps2.items[i], DBL_EPSILON, status);
    return ok && check_above("treeRSize", gravity->root_side, 0, status);
}
