/* From the sky to the simulation's coordinates, and streams' frames. */
#include "common/maths/maths.h"
#include "nbody/score/observe.h"
#include "nbody/workunit/language.h"

enum { TRIGONOMETRY_WORK = 60 };

typedef struct {
    const ContextObject *context;
    Vec3 lbr;
    bool as_is, radians;
} SkyArguments;

static int lbr_to_cartesian(lua_State *lua)
{
    static const Key keys[] = {
        {KEY("ctx", REFERENCE, SkyArguments, context), .object = &context_type},
        {KEY("v", OBJECT, SkyArguments, lbr), .object = &vector_type},
        {KEY("asIs", BOOLEAN, SkyArguments, as_is), .flags = KEY_OPTIONAL},
        {KEY("radians", BOOLEAN, SkyArguments, radians), .flags = KEY_OPTIONAL},
        {0},
    };
    SkyArguments arguments = {0};
    keys_positional(lua, "lbrToCartesian", keys, &arguments);
    const Vec3 v = arguments.lbr;
    if (arguments.as_is)
        return vector_push(lua, v);

    sandbox_charge(lua, TRIGONOMETRY_WORK);
    const double l = arguments.radians ? v.x : maths_radians(v.x), b = arguments.radians ? v.y : maths_radians(v.y);
    const double cos_b = maths_cos(b);
    const Vec3 seen = vec3(v.z * maths_cos(l) * cos_b, v.z * maths_sin(l) * cos_b, v.z * maths_sin(b));
    const Sun sun = arguments.context->context.score.sun;
    if (sun.convention == GALACTOCENTRIC_STOCK)
        return vector_push(lua, vec3(seen.x - sun.distance, seen.y, seen.z));
    const Observer observer = observer_make(sun, NULL);
    return vector_push(lua, vec3_add(observer.place, rotation_undo(&observer.galactic, seen)));
}

static int from_icrs(lua_State *lua)
{
    static const Key keys[] = {
        {KEY("ra", NUMBER, Astrometry, ra)},
        {KEY("dec", NUMBER, Astrometry, dec)},
        {KEY("distance", NUMBER, Astrometry, distance)},
        {KEY("pmra", NUMBER, Astrometry, pm_ra)},
        {KEY("pmdec", NUMBER, Astrometry, pm_dec)},
        {KEY("rv", NUMBER, Astrometry, radial_velocity)},
        {0},
    };
    const ContextObject *context = object_test(lua, 1, &context_type);
    if (!context || lua_gettop(lua) != 2 || !lua_istable(lua, 2))
        sandbox_raise(lua, "fromICRS takes the context and a table, as in fromICRS(ctx, { ra = ..., dec = ..., ... })");
    Astrometry seen = {0};
    keys_mixed(lua, 2, "fromICRS", keys, &seen);
    if (!(fabs(seen.dec) <= 90.0 && seen.distance > 0.0))
        sandbox_raise(lua, "fromICRS: dec must be from -90 to 90 degrees, and distance greater than 0");

    sandbox_charge(lua, 4 * TRIGONOMETRY_WORK);
    const Observer observer = observer_make(context->context.score.sun, NULL);
    Vec3 position, velocity;
    astrometry_place(&observer, seen, &position, &velocity);
    if (!vec3_is_finite(position) || !vec3_is_finite(velocity))
        sandbox_raise(lua, "fromICRS: every number must be finite");
    return vector_push(lua, position) + vector_push(lua, velocity);
}

static void require_one_table(lua_State *lua, const char *what, const char *example)
{
    if (lua_gettop(lua) != 1 || !lua_istable(lua, 1))
        sandbox_raise(lua, "%s takes one table, as in %s%s", what, what, example);
}

typedef struct {
    double ra, dec, ra0;
} Pole;

static int frame_from_pole(lua_State *lua)
{
    static const Key keys[] = {
        {KEY("ra", NUMBER, Pole, ra)}, {KEY("dec", NUMBER, Pole, dec)}, {KEY("ra0", NUMBER, Pole, ra0)}, {0}};
    const char *what = "Frame.fromPole";
    Pole pole = {0};
    require_one_table(lua, what, "{ ra = 72, dec = -14, ra0 = 191.1 }");
    keys_mixed(lua, 1, what, keys, &pole);
    sandbox_charge(lua, 2 * TRIGONOMETRY_WORK);
    Status status = {0};
    SkyFrame *frame = object_push(lua, &frame_type, NULL);
    session_require(lua, sky_frame_from_pole(frame, pole.ra, pole.dec, pole.ra0, &status), what, &status);
    return 1;
}

static int frame_from_matrix(lua_State *lua)
{
    typedef NUMBER_ARRAY(9) Nine;
    static const Key rows[] = {{KEY("x", VECTOR, Rotation, rows[0])},
                               {KEY("y", VECTOR, Rotation, rows[1])},
                               {KEY("z", VECTOR, Rotation, rows[2])},
                               {0}};
    const char *what = "Frame.fromMatrix";
    Rotation matrix = {0};
    require_one_table(lua, what, "{ {1, 0, 0}, {0, 1, 0}, {0, 0, 1} }");
    lua_rawgeti(lua, 1, 1);
    if (lua_isnumber(lua, -1)) {
        Nine nine = {0};
        key_store(lua, 1, what, &(Key){.name = "the matrix", .type = KEY_NUMBERS, .least = 9, .most = 9}, &nine);
        memcpy(matrix.rows, nine.items, sizeof nine.items);
    } else {
        keys_mixed(lua, 1, what, rows, &matrix);
    }
    Status status = {0};
    session_require(lua, sky_frame_from_matrix(object_push(lua, &frame_type, NULL), matrix, &status), what, &status);
    return 1;
}

#define AXIS(name, row) KEY(name, VECTOR, SkyFrame, axes.rows[row]), .flags = KEY_READ_ONLY
static const Key frame_fields[] = {{AXIS("x", 0)}, {AXIS("y", 1)}, {AXIS("z", 2)}, {0}};
static const luaL_Reg frame_functions[] = {{"fromPole", frame_from_pole}, {"fromMatrix", frame_from_matrix}, {0}};

const ObjectType frame_type = {OBJECT("Frame", SkyFrame), .fields = frame_fields, .functions = frame_functions,
                               .equal_by_value = true};

void language_open_coordinates(lua_State *lua)
{
    lua_register(lua, "lbrToCartesian", lbr_to_cartesian);
    lua_register(lua, "fromICRS", from_icrs);
    object_register(lua, &frame_type);
}
