#include "common/lua/object.h"
#include "common/maths/maths.h"
#include "kernels/vec3.h"

static Vec3 operand(lua_State *lua, int index)
{
    return *(const Vec3 *)object_check(lua, index, &vector_type);
}

int vector_push(lua_State *lua, Vec3 v)
{
    object_push(lua, &vector_type, &v);
    return 1;
}

static int push_number(lua_State *lua, double number)
{
    lua_pushnumber(lua, number);
    return 1;
}

static const Key fields[] = {
    {KEY("x", NUMBER, Vec3, x)}, {KEY("y", NUMBER, Vec3, y)}, {KEY("z", NUMBER, Vec3, z)}, {0}};

static int create(lua_State *lua)
{
    Vec3 v = {0};
    if (lua_gettop(lua) > 0)
        keys_positional(lua, "Vector.create", fields, &v);
    return vector_push(lua, v);
}

static int length(lua_State *lua)
{
    return push_number(lua, vec3_length(operand(lua, 1)));
}

static int distance(lua_State *lua)
{
    const Vec3 a = operand(lua, 1), b = operand(lua, 2);
    return push_number(lua, vec3_length(vec3_sub(a, b)));
}

static int cross(lua_State *lua)
{
    const Vec3 a = operand(lua, 1), b = operand(lua, 2);
    return vector_push(lua, vec3_cross(a, b));
}

static int add(lua_State *lua)
{
    const Vec3 a = operand(lua, 1), b = operand(lua, 2);
    return vector_push(lua, vec3_add(a, b));
}

static int subtract(lua_State *lua)
{
    const Vec3 a = operand(lua, 1), b = operand(lua, 2);
    return vector_push(lua, vec3_sub(a, b));
}

static int negate(lua_State *lua)
{
    return vector_push(lua, vec3_scale(-1, operand(lua, 1)));
}

static int multiply(lua_State *lua)
{
    if (lua_isnumber(lua, 1))
        return vector_push(lua, vec3_scale(lua_tonumber(lua, 1), operand(lua, 2)));
    const Vec3 a = operand(lua, 1);
    if (lua_isnumber(lua, 2))
        return vector_push(lua, vec3_scale(lua_tonumber(lua, 2), a));
    return push_number(lua, vec3_dot(a, operand(lua, 2)));
}

static int divide(lua_State *lua)
{
    const Vec3 a = operand(lua, 1);
    const double k = lua_tonumber(lua, 2);
    const Vec3 b = lua_isnumber(lua, 2) ? vec3(k, k, k) : operand(lua, 2);
    return vector_push(lua, vec3(a.x / b.x, a.y / b.y, a.z / b.z));
}

static int describe(lua_State *lua)
{
    enum { FORMAT_WORK = 250 };
    const Vec3 v = operand(lua, 1);
    char text[64];
    sandbox_charge(lua, FORMAT_WORK);
    snprintf(text, sizeof text, "{ %g, %g, %g }", maths_canonical(v.x), maths_canonical(v.y), maths_canonical(v.z));
    lua_pushstring(lua, text);
    return 1;
}

static const luaL_Reg functions[] = {
    {"create", create}, {"abs", length}, {"length", length}, {"dist", distance}, {"cross", cross}, {0},
};

static const luaL_Reg operators[] = {
    {"__add", add},
    {"__sub", subtract},
    {"__unm", negate},
    {"__mul", multiply},
    {"__div", divide},
    {"__tostring", describe},
    {0},
};

const ObjectType vector_type = {OBJECT("Vector", Vec3), .fields = fields, .functions = functions,
                                .operators = operators};
