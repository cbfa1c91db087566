#include "nbody/field/field.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "kernels/nbody/field/field.h"
#include "nbody/field/tabulator.h"

_Static_assert(FIELD_PARTS == SLOT_COUNT, "the model has a part for each slot");

static double aspect_of(const Component *component)
{
    if (component->kind->shape == SHAPE_FREEMAN)
        return 0.0;
    return component->value[PARAMETER_SCALE_HEIGHT] / component->value[PARAMETER_SCALE_LENGTH];
}

static size_t table_size(const Component *component)
{
    return component->kind->tabulator ? component->kind->tabulator->size(aspect_of(component)) : 0;
}

/* Sets all but the tables, and where each part's share of them starts. */
static void adopt(Field *field, const Potential *checked)
{
    field->potential = *checked;
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        const Component *component = &checked->parts[slot];
        FieldPart *part = &field->model.parts[slot];
        *part = (FieldPart){.shape = component->kind->shape,
                            .table = part->table,
                            .mass = component->value[PARAMETER_MASS],
                            .length = component->value[PARAMETER_SCALE_LENGTH],
                            .height = component->value[PARAMETER_SCALE_HEIGHT],
                            .cutoff = component->value[PARAMETER_LAMBDA],
                            .gamma = component->value[PARAMETER_GAMMA]};
        if (component->kind->prepare)
            component->kind->prepare(component, part);
    }
}

Field *field_new(const Potential *potential, Status *status)
{
    Potential checked = *potential;
    Field *field = potential_check(&checked, status) ? array_new(1, sizeof *field, "fields", status) : NULL;
    if (!field)
        return NULL;

    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        field->model.parts[slot].table = (int32_t)field->table_count;
        field->table_count += table_size(&checked.parts[slot]);
    }
    field->table_count = size_max(field->table_count, 1);
    field->tables = array_new(field->table_count, sizeof *field->tables, "entries of the disks' tables", status);
    if (!field->tables) {
        free(field);
        return NULL;
    }
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        const Component *component = &checked.parts[slot];
        if (component->kind->tabulator)
            component->kind->tabulator->fill(aspect_of(component), field->tables + field->model.parts[slot].table);
    }
    adopt(field, &checked);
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
    if (!field || !potential_has_bar(&field->potential))
        return (FieldInstant){1.0, 0.0};
    const double *bar = field->potential.parts[SLOT_DISK2].value;
    const double angle = bar[PARAMETER_START_ANGLE] - bar[PARAMETER_PATTERN_SPEED] * time;
    return (FieldInstant){maths_cos(angle), maths_sin(angle)};
}

Vec3 field_at(const Field *field, FieldInstant now, Vec3 at)
{
    return field_acceleration(&field->model, field->tables, now, at);
}

double field_density_at(const Field *field, FieldInstant now, Vec3 at)
{
    return field_sample(&field->model, field->tables, now, at).density;
}

double field_point_cost(const Field *field)
{
    double cost = 20.0;
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        const ComponentKind *kind = field->potential.parts[slot].kind;
        cost += kind->shape == SHAPE_CAUSTIC ? 200.0 : kind->tabulator ? 80.0 : kind->shape == SHAPE_NONE ? 0.0 : 30.0;
    }
    return cost;
}

static bool same_tables(const Potential *a, const Potential *b)
{
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        const Component *first = &a->parts[slot], *second = &b->parts[slot];
        if (first->kind->tabulator != second->kind->tabulator ||
            (first->kind->tabulator && aspect_of(first) != aspect_of(second)))
            return false;
    }
    return true;
}

/* The entry that has this potential's tables, or FIELD_CACHE_SIZE. */
static size_t cache_find(const FieldCache *cache, const Potential *potential)
{
    size_t i = 0;
    while (i < FIELD_CACHE_SIZE && !(cache->recent[i] && same_tables(&cache->recent[i]->potential, potential)))
        i++;
    return i;
}

const Field *field_cache_get(FieldCache *cache, const Potential *potential, Status *status)
{
    Potential checked = *potential;
    if (!potential_check(&checked, status))
        return NULL;
    size_t found = cache_find(cache, &checked);
    Field *field = found < FIELD_CACHE_SIZE ? cache->recent[found] : field_new(&checked, status);
    if (!field)
        return NULL;
    if (found == FIELD_CACHE_SIZE)
        field_free(cache->recent[--found]);
    for (; found > 0; found--)
        cache->recent[found] = cache->recent[found - 1];
    cache->recent[0] = field;
    adopt(field, &checked);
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
    double cost = 300.0;
    if (cache_find(cache, potential) < FIELD_CACHE_SIZE)
        return cost;
    Potential checked = *potential;
    Status refusal = {0};
    if (!potential_check(&checked, &refusal))
        return cost;
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        const Component *component = &checked.parts[slot];
        if (component->kind->tabulator)
            cost += component->kind->tabulator->entry_cost * (double)table_size(component);
    }
    return cost;
}
