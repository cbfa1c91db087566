/* HistogramParams, and the workunit's answer about its histogram. */
#include "nbody/failure.h"
#include "nbody/workunit/language.h"

#define TARGET(name, type, member) KEY(name, type, WorkunitHistogram, targets.member), .flags = KEY_OPTIONAL

static const Key keys[] = {
    {KEY("phi", NUMBER, WorkunitHistogram, params.phi), .flags = KEY_OPTIONAL},
    {KEY("theta", NUMBER, WorkunitHistogram, params.theta), .flags = KEY_OPTIONAL},
    {KEY("psi", NUMBER, WorkunitHistogram, params.psi), .flags = KEY_OPTIONAL},
    {KEY("frame", OBJECT, WorkunitHistogram, params.frame), .object = &frame_type, .flags = KEY_OPTIONAL},
    {KEY("lambdaStart", NUMBER, WorkunitHistogram, params.lambda_start)},
    {KEY("lambdaEnd", NUMBER, WorkunitHistogram, params.lambda_end)},
    {KEY("lambdaBins", COUNT, WorkunitHistogram, params.lambda_bins)},
    {KEY("betaStart", NUMBER, WorkunitHistogram, params.beta_start)},
    {KEY("betaEnd", NUMBER, WorkunitHistogram, params.beta_end)},
    {KEY("betaBins", COUNT, WorkunitHistogram, params.beta_bins)},
    {TARGET("nRange", COUNT, range_limit_count)},
    {TARGET("EMDRange", NUMBERS, range_limits), .most = WORKUNIT_MAX_RANGE_LIMITS},
    {TARGET("L", VECTOR, momentum.mean)},
    {TARGET("LErr", VECTOR, momentum.error)},
    {0},
};

/* The Orphan stream's frame. */
static const HistogramParams defaults = {
    .phi = 128.79,
    .theta = 54.39,
    .psi = 90.70,
    .lambda_start = -50,
    .lambda_end = 50,
    .lambda_bins = 34,
    .beta_start = -25,
    .beta_end = 25,
    .beta_bins = 10,
};

/* It has the three angles or a frame. */
static void read_keys(lua_State *lua, WorkunitHistogram *histogram)
{
    enum { ANGLES = 3 };
    const char *what = "HistogramParams.create";
    const KeySet given = keys_named(lua, what, keys, histogram);
    const bool has_frame = histogram->params.frame.is_set;
    for (const Key *angle = keys; angle < keys + ANGLES; angle++)
        if (keys_has(keys, given, angle->name) == has_frame)
            sandbox_raise(
                lua, has_frame ? "%s: give a frame or the angles, but here is '%s' too" : "%s: the key '%s' is missing",
                what, angle->name);
    if (has_frame)
        histogram->params.phi = histogram->params.theta = histogram->params.psi = 0;
}

static int create(lua_State *lua)
{
    WorkunitHistogram histogram = {.params = defaults};
    if (lua_gettop(lua) > 0)
        read_keys(lua, &histogram);
    object_push(lua, &histogram_type, &histogram);
    return 1;
}

static const luaL_Reg functions[] = {{"create", create}, {0}};

const ObjectType histogram_type = {OBJECT("HistogramParams", WorkunitHistogram), .fields = keys, .functions = functions,
                                   .equal_by_value = true};

static const char *name_method(int choice)
{
    return shape_method_name((ShapeMethod)choice);
}

static void make_histogram(lua_State *lua, void *context)
{
    static const Choices methods = {SHAPE_METHODS, name_method, NULL};
    WorkunitHistogram *out = context;
    session_push_function(lua, "makeHistogram");
    lua_call(lua, 0, 1);
    *out = *(const WorkunitHistogram *)session_result(lua, "makeHistogram", &histogram_type);
    Status status = {0};
    session_require(lua, histogram_params_check(&out->params, &status) && score_targets_check(&out->targets, &status),
                    "makeHistogram", &status);

    const char *name = "nbodyLikelihoodMethod";
    lua_getglobal(lua, name);
    if (!lua_isnil(lua, -1) && !lua_isstring(lua, -1))
        sandbox_raise(lua, "%s must be a string, not %s", name, object_type_name(lua, -1));
    out->method = lua_isnil(lua, -1) ? SHAPE_EMD : (ShapeMethod)keys_choose(lua, name, lua_tostring(lua, -1), &methods);
}

bool workunit_histogram(WorkunitHistogram *out, const WorkunitInput *input, Status *status)
{
    Session *session = session_open(input, true, status);
    const bool ok = session && session_call(session, make_histogram, out, status);
    session_close(session);
    return ok || fail_as(status, ERROR_POINT, ABOUT_HISTOGRAM);
}
