#include "nbody/field/field.h"

#include <assert.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "kernels/nbody/field/field.h"
#include "nbody/field/tabulator.h"

static FieldPart part_of(const Component *component)
{
    FieldPart part = {.shape = (int16_t)component->kind->shape};
    for (const Parameter *key = component->kind->keys; *key; key++)
        if (parameter_infos[*key].member)
            memcpy((char *)&part + parameter_infos[*key].member, &component->value[*key], sizeof(double));
    if (component->kind->prepare)
        component->kind->prepare(component, &part);
    return part;
}

static double aspect_of(const Component *component)
{
    const FieldPart part = part_of(component);
    return component->kind->tabulator->by_exponent ? part.gamma : part.height / part.length;
}

static size_t table_size(const Component *component)
{
    return component->kind->tabulator ? component->kind->tabulator->size(aspect_of(component)) : 0;
}

/* Sets all but the tables' contents. */
static void adopt(Field *field, const Potential *potential)
{
    assert(potential->count <= FIELD_MAX_PARTS);
    field->potential.count = potential->count;
    field->model.count = field->turn_count = field->table_count = 0;
    field->halo_length = 0.0;
    for (size_t i = 0; i < potential->count; i++) {
        Component *component = &field->potential.parts[i];
        *component = potential->parts[i];
        if (component->kind->shape == SHAPE_NONE)
            continue;
        FieldPart *part = &field->model.parts[field->model.count++];
        *part = part_of(component);
        part->table = (int32_t)field->table_count;
        field->table_count += table_size(component);
        if (component->kind->azimuth) {
            assert(field->turn_count < FIELD_MAX_TURNS);
            part->turn = (int16_t)field->turn_count;
            field->turning[field->turn_count++] = component;
        }
        if (component->kind->family == FAMILY_HALO && (field->halo_length == 0.0 || part->length > field->halo_length))
            field->halo_length = part->length;
    }
    assert(field->table_count <= INT32_MAX);
    field->table_count = size_max(field->table_count, 1);
}

Field *field_new(const Potential *potential, Status *status)
{
    Field *field = array_new(1, sizeof *field, "fields", status);
    if (!field)
        return NULL;
    adopt(field, potential);
    field->tables = array_new(field->table_count, sizeof *field->tables, "entries of the disks' tables", status);
    if (!field->tables) {
        free(field);
        return NULL;
    }
    double *table = field->tables;
    for (const Component *part = potential->parts; part < potential->parts + potential->count; part++) {
        if (part->kind->tabulator)
            part->kind->tabulator->fill(aspect_of(part), table);
        table += table_size(part);
    }
    return field;
}

void field_free(Field *field)
{
    if (field)
        free(field->tables);
    free(field);
}

FieldInstant field_instant(const Field *field, double time)
{
    FieldInstant now = {0};
    for (size_t i = 0; i < field->turn_count; i++) {
        const double angle = field->turning[i]->kind->azimuth(field->turning[i], time);
        now.turns[i] = (FieldTurn){maths_cos(angle), maths_sin(angle)};
    }
    return now;
}

Vec3 field_at(const Field *field, FieldInstant now, Vec3 at)
{
    return field_acceleration(&field->model, field->tables, now, at);
}

double field_point_cost(const Field *field)
{
    double cost = 20.0;
    for (size_t i = 0; i < field->potential.count; i++) {
        const ComponentKind *kind = field->potential.parts[i].kind;
        cost += kind->shape == SHAPE_CAUSTIC ? 200.0 : kind->tabulator ? 80.0 : kind->shape == SHAPE_NONE ? 0.0 : 30.0;
    }
    return cost;
}

static bool same_tables(const Potential *a, const Potential *b)
{
    for (size_t i = 0; i < a->count && i < b->count; i++) {
        const Component *first = &a->parts[i], *second = &b->parts[i];
        if (first->kind->tabulator != second->kind->tabulator ||
            (first->kind->tabulator && aspect_of(first) != aspect_of(second)))
            return false;
    }
    return a->count == b->count;
}

/* The entry that has this potential's tables, or FIELD_CACHE_SIZE. */
static size_t cache_find(const FieldCache *cache, const Potential *potential)
{
    size_t i = 0;
    while (i < FIELD_CACHE_SIZE && !(cache->recent[i] && same_tables(&cache->recent[i]->potential, potential)))
        i++;
    return i;
}

Field *field_cache_get(FieldCache *cache, const Potential *potential, Status *status)
{
    size_t found = cache_find(cache, potential);
    Field *field = found < FIELD_CACHE_SIZE ? cache->recent[found] : field_new(potential, status);
    if (!field)
        return NULL;
    if (found == FIELD_CACHE_SIZE)
        field_free(cache->recent[--found]);
    for (; found > 0; found--)
        cache->recent[found] = cache->recent[found - 1];
    cache->recent[0] = field;
    adopt(field, potential);
    return field;
}

void field_cache_clear(FieldCache *cache)
{
    for (size_t i = 0; i < FIELD_CACHE_SIZE; i++)
        field_free(cache->recent[i]);
    *cache = (FieldCache){0};
}

double field_cache_cost(const FieldCache *cache, const Potential *potential)
{
    double cost = 0.0;
    if (cache_find(cache, potential) < FIELD_CACHE_SIZE)
        return cost;
    for (const Component *part = potential->parts; part < potential->parts + potential->count; part++)
        if (part->kind->tabulator)
            cost += part->kind->tabulator->entry_cost * (double)table_size(part);
    return cost;
}
