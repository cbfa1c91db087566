/* Spherical, Disk, Halo and Potential, made from the tables of nbody/field. Only this file knows the four keys of a
 * Potential and the stock client's rules for them: the rest of the program sees a list of parts. */
#include <assert.h>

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

struct PotentialObject {
    ComponentObject parts[POTENTIAL_KEYS];
};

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

static Field *field_from(lua_State *lua, const char *what, const PotentialObject *object, FieldCache *cache)
{
    const double lowering_cost = 300.0;
    Potential potential;
    Status status = {0};
    session_pay(lua, lowering_cost);
    session_require(lua, lower(object, &potential, &status), what, &status);
    session_pay(lua, field_cache_cost(cache, &potential));
    Field *field = field_cache_get(cache, &potential, &status);
    session_require(lua, field, what, &status);
    return field;
}

const Field *potential_field(lua_State *lua, const char *what, const PotentialObject *object)
{
    return field_from(lua, what, object, &session_of(lua)->fields);
}

void potential_install(lua_State *lua, const char *what, const PotentialObject *object, Workunit *out)
{
    out->field = field_from(lua, what, object, &(FieldCache){0}); /* that cache ends here, and leaves us its field */

    /* The stock header takes any second disk for a bar. */
    const Component *second = &out->field->potential.parts[DISK2];
    out->reported_bar = second->kind == component_kind_named(FAMILY_DISK, "none") ? NULL : second;
}

void potential_push(lua_State *lua, const Potential *potential)
{
    assert(potential->count == POTENTIAL_KEYS);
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

static int acceleration(lua_State *lua)
{
    PotentialObject object = *(const PotentialObject *)object_check(lua, 1, &session_of(lua)->types.potential);
    const Vec3 *at = object_check(lua, 2, &vector_type);
    /* A run refuses a massless bulge or disk, but a script may well probe a potential's other parts so. */
    const Parameter mass = parameter_named("mass");
    for (int key = 0; key < POTENTIAL_KEYS; key++)
        if (key != HALO && object.parts[key].component.value[mass] == 0)
            object.parts[key].component = no_component(potential_keys[key].family);
    const Field *field = potential_field(lua, "acceleration", &object);
    session_pay(lua, field_point_cost(field));
    return vector_push(lua, field_at(field, field_instant(field, 0), *at));
}

void language_open_potentials(lua_State *lua, PotentialTypes *types)
{
    static const luaL_Reg functions[] = {{"create", create_potential}, {"acceleration", acceleration}, {0}};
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
