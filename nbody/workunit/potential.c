/* Spherical, Disk, Halo and Potential, made from the tables of nbody/field. Only this file knows the four keys of a
 * Potential and the stock client's rules for them: the rest of the program sees a list of parts. */
#include "kernels/nbody/field/field.h"
#include "nbody/field/named.h"
#include "nbody/workunit/language.h"

/* In the order in which the parts' fields are summed, on which a run's bits depend. */
enum { SPHERICAL, DISK, DISK2, HALO };

static const struct {
    const char *name;
    Family family;
} potential_keys[POTENTIAL_KEYS] = {
    {"spherical", FAMILY_SPHERICAL}, {"disk", FAMILY_DISK}, {"disk2", FAMILY_DISK}, {"halo", FAMILY_HALO}};

typedef struct {
    Component component;
    const char *type;
} ComponentObject;

typedef struct {
    ComponentObject parts[POTENTIAL_KEYS];
} PotentialObject;

static ComponentObject object_of(const Component *component)
{
    return (ComponentObject){*component, component->kind->type};
}

static Component no_component(Family family)
{
    Component component = {.kind = component_kind_named(family, "none")};
    component.value[parameter_named("mass")] = 1.0;
    return component;
}

static bool lower(const PotentialObject *object, Potential *out, Status *status)
{
    out->count = 0;
    for (int key = 0; key < POTENTIAL_KEYS; key++) {
        if (!potential_add(out, &object->parts[key].component, status))
            return fail_within(status, "the potential's %s", potential_keys[key].name);
        const Component *part = &out->parts[key];
        if (part->kind->family == FAMILY_DISK && part->kind->check && part->value[parameter_named("mass")] < 0.0)
            return fail(status, "the potential's %s: Disk.%s: mass must not be negative, except in Potential.sum",
                        potential_keys[key].name, part->kind->constructor);
        out->parts[key].label = potential_keys[key].name;
    }

    const Component *disk = &out->parts[DISK];
    const double mass = disk->value[parameter_named("mass")];
    if (disk->kind->azimuth)
        return fail(status, "the potential's disk cannot be a bar, which goes in disk2");
    if (!(isfinite(mass) && mass > 0.0))
        return fail(status, "the potential's disk: Disk.%s: mass must be finite and greater than 0",
                    disk->kind->constructor);
    return true;
}

bool potential_is_at(lua_State *lua, int index)
{
    return object_test(lua, index, &session_of(lua)->types.potential) || object_test(lua, index, &potential_sum_type);
}

static Potential potential_at(lua_State *lua, const char *what, int index)
{
    const double lowering_cost = 300.0;
    const Potential *sum = object_test(lua, index, &potential_sum_type);
    Potential potential;
    Status status = {0};
    session_pay(lua, lowering_cost);
    if (sum)
        return *sum;
    session_require(lua, lower(object_check(lua, index, &session_of(lua)->types.potential), &potential, &status), what,
                    &status);
    return potential;
}

static Field *field_from(lua_State *lua, const char *what, int index, FieldCache *cache)
{
    const Potential potential = potential_at(lua, what, index);
    Status status = {0};
    session_pay(lua, field_cache_cost(cache, &potential));
    Field *field = field_cache_get(cache, &potential, &status);
    session_require(lua, field, what, &status);
    return field;
}

const Field *potential_field(lua_State *lua, const char *what, int index)
{
    return field_from(lua, what, index, &session_of(lua)->fields);
}

/* Only the parts of one from Potential.create have labels. */
static bool is_sum(const Potential *potential)
{
    return !potential->parts[0].label;
}

void potential_install(lua_State *lua, const char *what, int index, Workunit *out)
{
    out->field = field_from(lua, what, index, &(FieldCache){0}); /* that cache ends here, and leaves us its field */

    /* The stock header takes any second disk for a bar. */
    const Component *second = &out->field->potential.parts[DISK2];
    if (is_sum(&out->field->potential))
        out->reported_bar = out->field->turn_count > 0 ? out->field->turning[0] : NULL;
    else
        out->reported_bar = second->kind == component_kind_named(FAMILY_DISK, "none") ? NULL : second;
}

void potential_push(lua_State *lua, const Potential *potential)
{
    if (is_sum(potential)) {
        object_push(lua, &potential_sum_type, potential);
        return;
    }
    PotentialObject *object = object_push(lua, &session_of(lua)->types.potential, NULL);
    for (int key = 0; key < POTENTIAL_KEYS; key++)
        object->parts[key] = object_of(&potential->parts[key]);
}

/* Writes a key for each parameter of the list, and the end of the table. */
static void keys_for(const Parameter *list, Key *keys)
{
    for (; *list; list++) {
        const size_t offset = offsetof(ComponentObject, component.value) + *list * sizeof(double);
        *keys++ = (Key){.name = parameter_infos[*list].name, .type = KEY_NUMBER, .offset = offset};
    }
    *keys = (Key){0};
}

static int create_component(lua_State *lua)
{
    enum { CREATE_WORK = 60 };
    const ComponentKind *kind = lua_touserdata(lua, lua_upvalueindex(1));
    const FamilyInfo *family = &component_families[kind->family];
    char what[64];
    snprintf(what, sizeof what, "%s.%s", family->name, kind->constructor);
    sandbox_charge(lua, CREATE_WORK);

    Key keys[COMPONENT_MAX_KEYS + 1];
    keys_for(kind->keys, keys);
    ComponentObject object = object_of(&(Component){.kind = kind});
    keys_named(lua, what, keys, &object);
    Status status = {0};
    if (family->checked_when_made && !component_check(&object.component, &status))
        sandbox_raise(lua, "%s", status.message);
    object_push(lua, &session_of(lua)->types.components[kind->family], &object);
    return 1;
}

static void set_constructors(lua_State *lua, Family family)
{
    for (const ComponentKind *kind = component_kinds; kind < component_kinds + component_kind_count; kind++)
        if (kind->family == family)
            session_set_closure(lua, kind->constructor, create_component, kind);
    if (family == FAMILY_SPHERICAL) /* as older workunits call it */
        session_set_closure(lua, "spherical", create_component, component_kind_named(family, "hernquist"));
}

static void open_family(lua_State *lua, PotentialTypes *types, Family family)
{
    const FamilyInfo *info = &component_families[family];
    Key *fields = types->component_fields[family];
    fields[0] = (Key){KEY("type", STRING, ComponentObject, type), .flags = KEY_READ_ONLY};
    keys_for(info->fields, fields + 1);
    types->components[family] =
        (ObjectType){OBJECT(info->name, ComponentObject), .fields = fields, .equal_by_value = true};
    object_register(lua, &types->components[family]);

    lua_getglobal(lua, info->name);
    set_constructors(lua, family);
    lua_newtable(lua);
    set_constructors(lua, family);
    lua_setglobal(lua, info->models);
    lua_pop(lua, 1);
}

static int create_potential(lua_State *lua)
{
    const ObjectType *type = &session_of(lua)->types.potential;
    const Component none = no_component(FAMILY_DISK);
    PotentialObject object = {.parts[DISK2] = object_of(&none)};
    keys_either(lua, "Potential.create", type->fields, &object);
    object_push(lua, type, &object);
    return 1;
}

static void add_part(lua_State *lua, Potential *sum, Component part, int number)
{
    Status status = {0};
    part.label = NULL;
    if (part.kind->shape != SHAPE_NONE && !potential_add(sum, &part, &status))
        sandbox_raise(lua, "Potential.sum: item %d: %s", number, status.message);
}

/* The item is on top of the stack: a part, or a whole potential. */
static void add_item(lua_State *lua, Potential *sum, int number)
{
    if (potential_is_at(lua, -1)) {
        const Potential other = potential_at(lua, "Potential.sum", lua_gettop(lua));
        for (size_t i = 0; i < other.count; i++)
            add_part(lua, sum, other.parts[i], number);
        return;
    }
    const ComponentObject *part = NULL;
    for (int family = 0; !part && family < FAMILY_COUNT; family++)
        part = object_test(lua, -1, &session_of(lua)->types.components[family]);
    if (!part)
        sandbox_raise(lua, "Potential.sum: item %d must be a Spherical, Disk, Halo or Potential, not %s", number,
                      object_type_name(lua, -1));
    add_part(lua, sum, part->component, number);
}

static int sum_potential(lua_State *lua)
{
    enum { ITEM_WORK = 60 };
    if (lua_gettop(lua) != 1 || !lua_istable(lua, 1))
        sandbox_raise(lua, "Potential.sum takes one list of parts, as in Potential.sum{ Disk.freeman{ ... }, ... }");
    int count = 0;
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1), count++)
        if (lua_type(lua, -2) != LUA_TNUMBER) /* Lua keeps no order among names, and the bits need one */
            sandbox_raise(lua, "Potential.sum takes a list, whose items have no names");
    Potential *sum = object_push(lua, &potential_sum_type, NULL);
    for (int number = 1; number <= count; number++) {
        sandbox_charge(lua, ITEM_WORK);
        lua_rawgeti(lua, 1, number);
        add_item(lua, sum, number);
        lua_pop(lua, 1);
    }
    if (sum->count == 0)
        sandbox_raise(lua, "Potential.sum needs at least one part; for no field, let makePotential return nil");
    return 1;
}

static int find_potential(lua_State *lua)
{
    static const Choices names = {NAMED_POTENTIALS, named_potential_name, NULL};
    if (lua_gettop(lua) != 1 || lua_type(lua, 1) != LUA_TSTRING)
        sandbox_raise(lua, "Potential.named takes one name, such as \"%s\"", named_potential_name(0));
    const int which = keys_choose(lua, "potential", lua_tostring(lua, 1), &names);
    Status status = {0};
    session_require(lua, named_potential(which, object_push(lua, &potential_sum_type, NULL), &status), NULL, &status);
    return 1;
}

/* A run refuses a massless bulge or disk, but a script may well probe a potential's other parts so. */
static void push_without_massless(lua_State *lua, const ObjectType *type, const PotentialObject *given)
{
    PotentialObject *object = object_push(lua, type, given);
    const Parameter mass = parameter_named("mass");
    for (int key = 0; key < POTENTIAL_KEYS; key++)
        if (key != HALO && object->parts[key].component.value[mass] == 0)
            object->parts[key].component = no_component(potential_keys[key].family);
}

static int acceleration(lua_State *lua)
{
    const ObjectType *type = &session_of(lua)->types.potential;
    const PotentialObject *given = object_test(lua, 1, &potential_sum_type) ? NULL : object_check(lua, 1, type);
    const Vec3 *at = object_check(lua, 2, &vector_type);
    if (given)
        push_without_massless(lua, type, given);
    const Field *field = potential_field(lua, "acceleration", given ? lua_gettop(lua) : 1);
    session_pay(lua, field_point_cost(field));
    return vector_push(lua, field_at(field, field_instant(field, 0), *at));
}

static const luaL_Reg sum_functions[] = {{"acceleration", acceleration}, {0}};
const ObjectType potential_sum_type = {OBJECT("PotentialSum", Potential), .functions = sum_functions};

void language_open_potentials(lua_State *lua, PotentialTypes *types)
{
    static const luaL_Reg functions[] = {{"create", create_potential},
                                         {"sum", sum_potential},
                                         {"named", find_potential},
                                         {"acceleration", acceleration},
                                         {0}};
    object_register(lua, &potential_sum_type);
    for (int family = 0; family < FAMILY_COUNT; family++)
        open_family(lua, types, (Family)family);

    for (size_t key = 0; key < POTENTIAL_KEYS; key++)
        types->potential_fields[key] = (Key){
            .name = potential_keys[key].name,
            .type = KEY_OBJECT,
            .offset = offsetof(PotentialObject, parts) + key * sizeof(ComponentObject),
            .flags = key == DISK2 ? KEY_OPTIONAL : 0, /* older workunits have no second disk */
            .object = &types->components[potential_keys[key].family],
        };
    types->potential =
        (ObjectType){OBJECT("Potential", PotentialObject), .fields = types->potential_fields, .functions = functions};
    object_register(lua, &types->potential);
}
