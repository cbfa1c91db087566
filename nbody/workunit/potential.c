/* Spherical, Disk, Halo and Potential, made from the tables of nbody/field. */
#include "nbody/workunit/language.h"

static ComponentObject object_of(const Component *component)
{
    return (ComponentObject){*component, component->kind->type};
}

Potential potential_of(const PotentialObject *object)
{
    Potential potential;
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        potential.parts[slot] = object->parts[slot].component;
    return potential;
}

void potential_push(lua_State *lua, const Potential *potential)
{
    PotentialObject *object = object_push(lua, &session_of(lua)->types.potential, NULL);
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        object->parts[slot] = object_of(&potential->parts[slot]);
}

const Field *potential_field(lua_State *lua, const char *what, const PotentialObject *object)
{
    FieldCache *cache = &session_of(lua)->fields;
    const Potential potential = potential_of(object);
    session_pay(lua, field_cache_cost(cache, &potential));
    Status status = {0};
    const Field *field = field_cache_get(cache, &potential, &status);
    session_require(lua, field, what, &status);
    return field;
}

/* Writes a key for each parameter of the list, and the end of the table. */
static void keys_for(const Parameter *list, Key *keys)
{
    for (; *list != PARAMETER_END; list++) {
        const size_t offset = offsetof(ComponentObject, component.value) + *list * sizeof(double);
        *keys++ = (Key){.name = parameter_names[*list], .type = KEY_NUMBER, .offset = offset};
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
        session_set_closure(lua, "spherical", create_component, component_kind_find(family, "hernquist"));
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
    const Potential empty = potential_empty();
    PotentialObject object = {.parts[SLOT_DISK2] = object_of(&empty.parts[SLOT_DISK2])};
    keys_either(lua, "Potential.create", type->fields, &object);
    object_push(lua, type, &object);
    return 1;
}

static int acceleration(lua_State *lua)
{
    PotentialObject object = *(const PotentialObject *)object_check(lua, 1, &session_of(lua)->types.potential);
    const Vec3 *at = object_check(lua, 2, &vector_type);
    /* A run refuses a massless bulge or disk, but a script may well probe a potential's other parts so. */
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (slot != SLOT_HALO && object.parts[slot].component.value[PARAMETER_MASS] == 0)
            object.parts[slot].component = potential_empty().parts[slot];
    const Field *field = potential_field(lua, "acceleration", &object);
    session_pay(lua, field_point_cost(field));
    return vector_push(lua, field_at(field, field_instant(field, 0), *at));
}

void language_open_potentials(lua_State *lua, PotentialTypes *types)
{
    static const luaL_Reg functions[] = {{"create", create_potential}, {"acceleration", acceleration}, {0}};
    for (int family = 0; family < FAMILY_COUNT; family++)
        open_family(lua, types, (Family)family);

    for (size_t slot = 0; slot < SLOT_COUNT; slot++)
        types->potential_fields[slot] = (Key){
            .name = potential_slots[slot].name,
            .type = KEY_OBJECT,
            .offset = offsetof(PotentialObject, parts) + slot * sizeof(ComponentObject),
            .flags = slot == SLOT_DISK2 ? KEY_OPTIONAL : 0, /* older workunits have no second disk */
            .object = &types->components[potential_slots[slot].family],
        };
    types->potential =
        (ObjectType){OBJECT("Potential", PotentialObject), .fields = types->potential_fields, .functions = functions};
    object_register(lua, &types->potential);
}
